#pragma once

#include "arithmetic/inline.hpp"
#include "world/residence.hpp"

// Whether two shapes have a contact, and which. All of it follows from the state alone.
namespace instep::physics {

/// A shape, which must be alive, with its body and its way through the tick.
struct Party {
    std::uint32_t index;
    const ShapeSlot* shape;
    const BodySlot* body;
    Path path;

    static Party standing(const Engine& engine, std::uint32_t index) {
        const ShapeSlot& shape = engine.shapes[index];
        const BodySlot& body = engine.bodies[shape.body.index];
        return {index, &shape, &body, engine.path_of(shape, body)};
    }

    static Party moving(const Engine& engine, std::uint32_t index) {
        Party party = standing(engine, index);
        party.path.stride = engine.scratch.strides[party.body->awake];
        return party;
    }

    /// Asks for the memory that making a party of a shape, whose body has this place, will read. GCC
    /// drops a call that only prefetches, unless it must be inlined.
    INSTEP_INLINE static void prefetch(const Engine& engine, std::uint32_t index, std::uint32_t place) {
        const ShapeSlot& shape = engine.shapes[index];
        INSTEP_PREFETCH(&shape);
        INSTEP_PREFETCH(&shape.hull.vertices[2]);
        INSTEP_PREFETCH(&shape.hull.normals[2]);
        if (place != 0) {
            INSTEP_PREFETCH(&engine.bodies[engine.awake[place].slot]);
            INSTEP_PREFETCH(&engine.cached[place]);
        }
    }

    /// All the places that it passes, with the margin.
    [[nodiscard]] Extent swept() const {
        return body->awake == 0 ? resting_extent(path.start())
                                : swept_extent(path.start().extent(), path.stride, body->build.swing);
    }

    static Extent swept_extent(const Extent& tight, const Stride& stride, Length swing) {
        return tight.swept(extent_margin + stride.swing(swing), stride.travel);
    }
};

/// Two shapes in their roles: A is dynamic, and if both are, it has the lower index.
struct Encounter {
    Party a;
    Party b;

    static Encounter of(const Engine& engine, std::uint32_t one, std::uint32_t other) {
        const auto dynamic = [&](std::uint32_t shape) {
            return engine.bodies[engine.shapes[shape].body.index].is_dynamic();
        };
        const std::uint32_t low = std::min(one, other);
        const std::uint32_t high = std::max(one, other);
        const bool in_order = dynamic(low);
        return {Party::moving(engine, in_order ? low : high), Party::moving(engine, in_order ? high : low)};
    }
};

/// What two shapes, alive or not, are to each other, wherever they are.
Relation relation_of(const Engine& engine, std::uint32_t one, std::uint32_t other);

/// How two parties stand at a moment of the tick.
Stance stance_at(const Party& a, const Party& b, Moment moment);

/// The link of a contact, all but its lane.
ContactLink link_between(const Party& a, const Party& b, const ContactState& contact);

/// What two shapes need for the way that they are expected to go.
struct Foresight {
    /// How they stand when the tick begins.
    Separation axis;
    /// Without impulses. It has points only if the shapes come within `contact_margin` of each other.
    ContactState contact;
};

/// `held` says whether the shapes had a contact.
Foresight foresee(const Engine& engine, const Encounter& encounter, bool held);

/// The contact of shapes that a sweep has brought together at a moment, unless they may pass each other.
std::optional<ContactState> contact_at(const Engine& engine, const Encounter& encounter, Moment moment);

/// Whether the shapes of a contact close faster than its rows could stop them.
bool too_fast(const Engine& engine, const ContactState& contact, const ContactLink& link, const Stride& a,
              const Stride& b);

/// Hands a contact's history to the one that replaces it. Impulses are kept unless the normal has turned.
void inherit(ContactState& contact, const ContactState& old);

}  // namespace instep::physics
