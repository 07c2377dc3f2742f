#pragma once

#include "base/inline.hpp"
#include "collision/broad_phase.hpp"
#include "world/joint_set.hpp"

// What two shapes are to each other.
namespace instep::physics {

/// A shape, which must be alive, with its body and its motion through a tick.
struct SweptShape {
    std::uint32_t index;
    const ShapeSlot* shape;
    const BodySlot* body;
    Sweep sweep;

    static SweptShape at_rest(const BodySet& bodies, std::uint32_t index) {
        const ShapeSlot& shape = bodies.shapes[index];
        const BodySlot& body = bodies[shape.body.index];
        return {index, &shape, &body, bodies.sweep_of(shape, body)};
    }

    /// Asks for the memory that `at_rest` will read. GCC drops a call that only prefetches, unless it must be
    /// inlined.
    INSTEP_INLINE static void prefetch(const BodySet& bodies, std::uint32_t index,
                                       std::uint32_t awake_index) {
        const ShapeSlot& shape = bodies.shapes[index];
        INSTEP_PREFETCH(&shape);
        INSTEP_PREFETCH(&shape.hull.vertices[2]);
        INSTEP_PREFETCH(&shape.hull.normals[2]);
        if (awake_index != 0) {
            INSTEP_PREFETCH(&bodies[bodies.awake[awake_index].slot]);
            INSTEP_PREFETCH(&bodies.sims[awake_index]);
        }
    }
};

/// Two shapes in the roles that a contact gives them: A is dynamic, and if both are, it has the lower index.
struct SweptPair {
    SweptShape a;
    SweptShape b;

    /// Their bodies' poses at a time within the tick. A static body counts as at the origin, unturned.
    [[nodiscard]] RelativePose pose_at(TickFraction fraction) const;
};

/// The change of pose that two bodies' displacements add up to.
inline PoseDelta delta_of(const Displacement& a, const Displacement& b) {
    return {a.translation - b.translation, radians_of(a.turn), radians_of(b.turn)};
}

inline bool filters_pass(const Filter& one, const Filter& other) {
    return (one.group == 0 || one.group != other.group) && (one.category & other.mask) != 0 &&
           (other.category & one.mask) != 0;
}

/// Whether two shapes, alive or not, collide, sense or ignore each other, wherever they are.
Relation relation_of(const BodySet& bodies, const JointSet& joints, std::uint32_t one, std::uint32_t other);

/// The sim of a pair's contact, all but its lane.
ContactSim sim_of(const SweptPair& pair, const ContactState& contact);

}  // namespace instep::physics
