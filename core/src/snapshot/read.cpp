#include "snapshot/restore.hpp"
#include "snapshot/slot_fields.hpp"

#include <instep/core/fields.hpp>

#include <limits>

namespace instep {
namespace physics {
namespace {

constexpr std::uint32_t any_word = std::numeric_limits<std::uint32_t>::max();

/// Reads what `CompactWriter` wrote.
struct CompactReader {
    Reader* reader;

    void operator()(std::string_view /*name*/, Fixed& value) const {
        value = Fixed::from_raw(static_cast<std::int32_t>(unzigzag(reader->number(any_word))));
    }
    void operator()(std::string_view name, Vec2& value) const {
        (*this)(name, value.x);
        (*this)(name, value.y);
    }
    void operator()(std::string_view /*name*/, std::uint64_t& value) const {
        value = bits_of(unzigzag(reader->number()));
    }
    template <class T>
    void operator()(std::string_view name, T& value) const {
        (*reader)(name, value);
    }
};

std::uint32_t read_word(Reader& reader) {
    return static_cast<std::uint32_t>(reader.number(any_word));
}

std::uint32_t read_index(Reader& reader) {
    return read_word(reader) - 1;
}

void read_body(Reader& reader, std::uint32_t index, BodySlot& body) {
    if (!body.alive) {
        return;
    }
    CompactReader compact{&reader};
    body_fields(body, compact);
    if (!reader.read<bool>()) {
        body.awake = unplaced;
        return;
    }
    reader("center", body.rest.center);
    reader("angle", body.rest.angle);
    body.island = read_index(reader);
    if (body.island == index) {
        Island island;
        reader("island", island.bodies);
        reader("contacts", island.contacts);
        body.members = std::make_shared<const Island>(std::move(island));
    }
}

void read_shape(Reader& reader, std::uint32_t /*index*/, ShapeSlot& shape) {
    shape.body.index = read_word(reader);
    shape.body.generation = read_word(reader);
    if (shape.alive) {
        CompactReader compact{&reader};
        shape_fields(shape, compact);
        for (Vec2& vertex : std::span(shape.hull.vertices).first(saved_vertices(shape.hull))) {
            compact("vertices", vertex);
        }
    }
}

void read_joint(Reader& reader, std::uint32_t /*index*/, JointSlot& joint) {
    if (!joint.alive) {
        return;
    }
    joint.bodies[0] = read_index(reader);
    joint.bodies[1] = read_index(reader);
    CompactReader compact{&reader};
    JointSetup::fields(joint.setup, compact);
    if (reader.read<bool>()) {
        reader("impulses", joint.impulses);
    } else {
        joint.awake = unplaced;
    }
}

template <class Slot, class Id>
void read_slots(Reader& reader, std::string_view name, Slots<Slot, Id>& slots, std::uint32_t limit,
                void (*read_content)(Reader&, std::uint32_t, Slot&)) {
    if (!reader.ok()) {
        return;
    }
    slots.first_free = read_index(reader);
    const std::size_t count = reader.count(limit, /*least_bytes_each=*/3);
    if (reader.enter_list(count, sizeof(Slot))) {
        for (std::uint32_t index = 0; index < count && reader.ok(); ++index) {
            Slot& slot = slots.append();
            slot.generation = read_word(reader);
            reader("alive", slot.alive);
            slot.next_free = slot.alive ? none : read_index(reader);
            slots.living += slot.alive ? 1 : 0;
            read_content(reader, index, slot);
            if (!reader.ok()) {
                reader.blame(index);
            }
        }
        reader.leave_list();
    }
    if (!reader.ok()) {
        reader.blame(name);
    }
}

void read_state(Reader& reader, Engine& engine) {
    WorldDef settings{.rules = read_word(reader)};
    if (settings.rules > newest_rules) {
        reader.fail("the world has rules " + std::to_string(settings.rules) +
                    ", from a newer release; this one knows up to " + std::to_string(newest_rules));
    }
    settings_fields(settings, reader);
    if (const Status sound = check(settings); !sound) {
        reader.fail(sound.error().message);
        return;
    }
    configure(engine, settings);
    reader("tick", engine.tick);
    read_slots(reader, "bodies", engine.bodies, limits::max_bodies, read_body);
    read_slots(reader, "shapes", engine.shapes, limits::max_shapes, read_shape);
    read_slots(reader, "joints", engine.joints, limits::max_joints, read_joint);
    reader("awake", engine.awake);
    engine.awake.insert(engine.awake.begin(), AwakeBody{});
    reader("awake_joints", engine.awake_joints);
    reader("contacts", engine.contacts);
    reader("overlaps", engine.overlaps);
    reader("events", engine.events);
    reader("arrivals", engine.arrivals);
    reader("removed_shapes", engine.removed_shapes);
    reader("statics_edited", engine.statics_edited);
}

}  // namespace
}  // namespace physics

void Codec<World>::read(Reader& reader, World& world) {
    World loaded;
    loaded.set_kernel(world.kernel());
    physics::Engine& engine = physics::Access::engine(loaded);
    physics::read_state(reader, engine);
    if (!reader.ok()) {
        return;
    }
    if (const Status sound = physics::restore(engine); !sound) {
        reader.fail(sound.error().message);
        return;
    }
    world = std::move(loaded);
}

}  // namespace instep
