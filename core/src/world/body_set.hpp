#pragma once

#include "collision/sweep.hpp"
#include "world/records.hpp"

#include <instep/core/events.hpp>

namespace instep::physics {

/// The bodies of a world, with their shapes. Each has a slot. An awake body also has an *awake index* into
/// two flat arrays, which are all that most of a step looks at.
struct BodySet : Slots<BodySlot, BodyId> {
    Slots<ShapeSlot, ShapeId> shapes;
    /// Entry 0 is the ground, which stands for every body that is not awake.
    std::vector<AwakeBody> awake{1};
    /// Derived. The sims lie beside `awake`.
    std::vector<BodySim> sims{1};
    /// The entries of `awake` that are neither the ground nor gaps.
    std::uint32_t awake_count = 0;
    std::uint32_t sensor_count = 0;
    std::uint32_t rebounding_count = 0;

    [[nodiscard]] std::uint32_t awake_size() const { return static_cast<std::uint32_t>(awake.size()); }

    /// The body of a shape, which must be alive.
    [[nodiscard]] const BodySlot& owner_of(std::uint32_t shape) const {
        return (*this)[shapes[shape].body.index];
    }

    [[nodiscard]] const Motion& motion_of(const BodySlot& body) const {
        return body.awake != 0 ? awake[body.awake].motion : body.rest;
    }
    [[nodiscard]] Motion& edit_motion(std::uint32_t body) {
        const std::uint32_t index = (*this)[body].awake;
        return index != 0 ? awake[index].motion : edit(body).rest;
    }
    [[nodiscard]] Rotation rotation_of(const BodySlot& body) const {
        return body.awake != 0 ? sims[body.awake].rotation : body.rest_rotation;
    }
    [[nodiscard]] Frame frame_of(const BodySlot& body) const {
        const Motion& motion = motion_of(body);
        return {to<20>(motion.center), rotation_of(body), motion.angle};
    }

    /// The body's origin, exactly.
    [[nodiscard]] Vector<32> origin_of(const BodySlot& body) const {
        return motion_of(body).center - rotated<32>(rotation_of(body), exact(body.mass_data.center));
    }

    /// A shape, which must be alive, standing still where it is.
    [[nodiscard]] Sweep sweep_of(const ShapeSlot& shape, const BodySlot& body) const {
        const Frame frame = frame_of(body);
        return {
            &shape.hull, frame.center, frame.angle, frame.rotation, shape.hull.origin - body.mass_data.center,
            {}};
    }
    [[nodiscard]] PlacedHull placed(const ShapeSlot& shape) const {
        return sweep_of(shape, (*this)[shape.body.index]).start();
    }

    /// The handles that events give for a contact.
    [[nodiscard]] ShapePair pair_of(const ContactState& contact) const;

    /// The indices of a body's shapes, ascending.
    [[nodiscard]] std::vector<std::uint32_t> shapes_of(std::uint32_t body) const;

    /// Calls `visit(index, slot)` for each of a body's shapes, in no stated order.
    template <class Visit>
    void for_each_shape(const BodySlot& body, const Visit& visit) const {
        for (std::uint32_t index = body.first_shape; index != none; index = shapes[index].siblings.next) {
            visit(index, shapes[index]);
        }
    }

    /// Enters a shape into the list of its body, or takes it out. Neither updates mass or the broad phase.
    void attach_shape(std::uint32_t shape);
    void detach_shape(std::uint32_t shape);
};

/// How far the core of a shape reaches from its body's centre of mass. Turning moves no other part of it.
inline Length max_extent_of(const Sweep& sweep) {
    const Length arm = sweep.arm == Vec2{} ? Length{} : rough_length(to<20>(sweep.arm));
    return arm + to<20>(sweep.hull->reach - sweep.hull->radius);
}

}  // namespace instep::physics
