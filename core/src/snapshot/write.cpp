#include "snapshot/slot_fields.hpp"

#include <instep/core/fields.hpp>

namespace instep {
namespace physics {
namespace {

/// Writes the members of slots, most of which are zero or small, in few bytes.
struct CompactWriter {
    Writer* writer;

    void operator()(std::string_view /*name*/, Fixed value) const { writer->count(zigzag(value.raw())); }
    void operator()(std::string_view name, Vec2 value) const {
        (*this)(name, value.x);
        (*this)(name, value.y);
    }
    void operator()(std::string_view /*name*/, std::uint64_t value) const {
        writer->count(zigzag(static_cast<std::int64_t>(value)));
    }
    template <class T>
    void operator()(std::string_view /*name*/, const T& value) const {
        writer->value(value);
    }
};

/// `none` takes one byte, as 0.
void write_index(Writer& writer, std::uint32_t index) {
    writer.count(std::uint32_t{index + 1});
}

void write_body(Writer& writer, const BodySlot& body) {
    if (!body.alive) {
        return;
    }
    CompactWriter compact{&writer};
    body_fields(body, compact);
    writer.value(body.awake == 0);
    if (body.awake == 0) {
        writer.value(body.rest.center);
        writer.value(body.rest.angle);
        write_index(writer, body.island);
    }
    if (const Island* island = body.members.get()) {
        writer.block(island->digest, [&](Writer& inner) {
            inner.value(island->bodies);
            inner.value(island->contacts);
        });
    }
}

void write_shape(Writer& writer, const ShapeSlot& shape) {
    writer.count(shape.body.index);
    writer.count(shape.body.generation);
    if (shape.alive) {
        CompactWriter compact{&writer};
        shape_fields(shape, compact);
        for (const Vec2 vertex : std::span(shape.hull.vertices).first(saved_vertices(shape.hull))) {
            compact({}, vertex);
        }
    }
}

void write_joint(Writer& writer, const JointSlot& joint) {
    if (!joint.alive) {
        return;
    }
    write_index(writer, joint.bodies[0]);
    write_index(writer, joint.bodies[1]);
    CompactWriter compact{&writer};
    JointSetup::fields(joint.setup, compact);
    writer.value(joint.awake == none);
    if (joint.awake == none) {
        writer.value(joint.impulses);
    }
}

void write_header(Writer& writer, const Tenancy& slot) {
    writer.count(slot.generation);
    writer.value(slot.alive);
    if (!slot.alive) {
        write_index(writer, slot.next_free);
    }
}

template <class Slot, class Id>
void write_slots(Writer& writer, const Slots<Slot, Id>& slots) {
    write_index(writer, slots.first_free);
    slots.write(writer, [](Writer& inner, const Slot& slot) { write_slot(inner, slot); });
}

}  // namespace

void write_slot(Writer& writer, const BodySlot& slot) {
    write_header(writer, slot);
    write_body(writer, slot);
}

void write_slot(Writer& writer, const ShapeSlot& slot) {
    write_header(writer, slot);
    write_shape(writer, slot);
}

void write_slot(Writer& writer, const JointSlot& slot) {
    write_header(writer, slot);
    write_joint(writer, slot);
}

}  // namespace physics

void Codec<World>::write(Writer& writer, const World& world) {
    const physics::State& state = physics::Access::engine(world);
    writer.count(state.settings.rules);
    physics::settings_fields(state.settings, writer);
    writer.value(state.tick);
    physics::write_slots(writer, state.bodies);
    physics::write_slots(writer, state.shapes);
    physics::write_slots(writer, state.joints);
    writer.list(std::span(state.awake).subspan(1));
    writer.value(state.awake_joints);
    writer.value(state.contacts);
    writer.value(state.overlaps);
    writer.value(state.events);
    writer.value(state.arrivals);
    writer.value(state.removed_shapes);
    writer.value(state.statics_edited);
}

}  // namespace instep
