// A world as its user thinks of it: each thing under its handle's index, wherever it is kept.
#include "snapshot/slot_fields.hpp"

#include <instep/core/fields.hpp>

namespace instep {
namespace physics {
namespace {

/// Describes the formats of the solver as numbers rather than as their raw bits.
struct Readable {
    Describer* describer;

    template <int Bits, class Raw>
    void operator()(Label label, Q<Bits, Raw> value) const {
        describer->fixed(label, value.raw, Bits);
    }

    /// In turns.
    void operator()(Label label, Angle angle) const { (*this)(label, turns_of(angle)); }

    template <class T, std::size_t Size>
    void operator()(Label label, const std::array<T, Size>& items) const {
        describer->begin(label);
        for (std::size_t i = 0; i < Size; ++i) {
            (*this)(Label::index(i), items[i]);
        }
        describer->end();
    }

    template <class T>
    void operator()(Label label, const T& value) const {
        if constexpr (requires { T::fields(value, *this); }) {
            describer->begin(label);
            T::fields(value, *this);
            describer->end();
        } else {
            (*describer)(label, value);
        }
    }
};

/// Contacts go by their pair, so that one more or less does not shift all the others.
void describe_contacts(Describer& describer, Label label, const std::vector<ContactState>& contacts) {
    describer.begin(label);
    for (const ContactState& contact : contacts) {
        const std::string pair = std::to_string(std::min(contact.shape_a, contact.shape_b))
                                     .append("-")
                                     .append(std::to_string(std::max(contact.shape_a, contact.shape_b)));
        Readable{&describer}(Label::key(pair), contact);
    }
    describer.end();
}

void describe_body(const Readable& f, const Engine& engine, const BodySlot& body) {
    const Motion& motion = engine.motion_of(body);
    f("position", to_place(engine.origin_of(body)));
    f("angle", motion.angle.radians());
    f("velocity", motion.velocity);
    f("angular_velocity", motion.angular_velocity);
    f("center", motion.center);
    f("turns", motion.angle);
    body_fields(body, f);
    f("awake", body.awake != 0);
    if (body.awake != 0) {
        const AwakeBody& awake = engine.awake[body.awake];
        f("awake_place", body.awake);
        f("push", awake.push);
        f("twist", awake.twist);
        f("still_ticks", awake.still);
        f("edited", awake.edited);
        f("at_edge", awake.at_edge);
    } else if (body.island != none) {
        f("island", body.island);
    }
    if (body.members) {
        describe_contacts(*f.describer, "island_contacts", body.members->contacts);
    }
}

void describe_shape(const Readable& f, const Engine& /*engine*/, const ShapeSlot& shape) {
    f("body", shape.body);
    shape_fields(shape, f);
    f.describer->list("vertices", std::span(shape.hull.vertices).first(saved_vertices(shape.hull)));
}

void describe_joint(const Readable& f, const Engine& engine, const JointSlot& joint) {
    f("body_a", engine.bodies.id(joint.bodies[0]));
    f("body_b", engine.bodies.id(joint.bodies[1]));
    JointSetup::fields(joint.setup, f);
    f("impulses", joint.awake == none ? joint.impulses : engine.awake_joints[joint.awake].impulses);
    if (joint.awake != none) {
        f("awake_place", joint.awake);
    }
}

/// Writes what the description of a slot at rest takes from other slots. A body's position depends on the
/// centroids of its shapes, and a joint names its bodies with their generations. Neither can change without
/// the slot being edited, so the hash may be cached with the slot's page.
void write_borrowed(Writer& writer, const Engine& /*engine*/, const BodySlot& body) {
    writer.value(body.build.center);
}

void write_borrowed(Writer& writer, const Engine& engine, const JointSlot& joint) {
    writer.value(engine.bodies.id(joint.bodies[0]));
    writer.value(engine.bodies.id(joint.bodies[1]));
}

/// The pages that hold something awake, ascending. Their slots lack the motion that the description shows.
template <class Awake>
std::vector<std::uint32_t> pages_of(const std::vector<Awake>& awake) {
    std::vector<std::uint32_t> pages;
    for (const Awake& item : awake) {
        if (item.slot != none) {
            pages.push_back(item.slot / SharedArray<BodySlot>::page_size);
        }
    }
    std::ranges::sort(pages);
    return pages;
}

/// Offers the table or page of `length` slots from `first` to the describer, unless it holds something awake.
template <class Slot>
bool wants_run(Describer& describer, const Engine& engine, const SharedArray<Slot>& slots,
               const std::vector<std::uint32_t>& awake_pages, std::uint32_t first, std::uint32_t length) {
    const auto awake = std::ranges::lower_bound(awake_pages, first / slots.page_size);
    if (awake != awake_pages.end() && *awake * slots.page_size < first + length) {
        return true;
    }
    const bool table = length == slots.per_table;
    const auto content = [&](Writer& writer) {
        const auto write = [](Writer& inner, const Slot& slot) { write_slot(inner, slot); };
        table ? slots.write_table(writer, first, write) : slots.write_page(writer, first, write);
        if constexpr (!std::is_same_v<Slot, ShapeSlot>) {
            for (std::uint32_t index = first; index < std::min(slots.size(), first + length); ++index) {
                write_borrowed(writer, engine, slots[index]);
            }
        }
    };
    return describer.wants_block(first, table ? slots.described_table(first) : slots.described_page(first),
                                 content);
}

template <class Slot, class Id>
void describe_slots(const Readable& f, Label label, const Engine& engine, const Slots<Slot, Id>& slots,
                    const std::vector<std::uint32_t>& awake_pages,
                    void (*describe_content)(const Readable&, const Engine&, const Slot&)) {
    f.describer->begin(label);
    for (std::uint32_t index = 0; index < slots.size();) {
        const auto skips = [&](std::uint32_t length) {
            const bool skip =
                index % length == 0 && !wants_run(*f.describer, engine, slots, awake_pages, index, length);
            index += skip ? length : 0;
            return skip;
        };
        if (skips(slots.per_table) || skips(slots.page_size)) {
            continue;
        }
        const Slot& slot = slots[index];
        f.describer->begin(Label::index(index++));
        f("generation", slot.generation);
        if (slot.alive) {
            describe_content(f, engine, slot);
        } else {
            f("next_free", slot.next_free);
        }
        f.describer->end();
    }
    f.describer->end();
}

}  // namespace
}  // namespace physics

void Codec<World>::describe(Describer& describer, Label label, const World& world) {
    const physics::Engine& engine = physics::Access::engine(world);
    const physics::Readable f{&describer};
    describer.begin(label);
    f("rules", engine.settings.rules);
    physics::settings_fields(engine.settings, f);
    f("tick", engine.tick);
    physics::describe_slots(f, "bodies", engine, engine.bodies, physics::pages_of(engine.awake),
                            physics::describe_body);
    physics::describe_slots(f, "shapes", engine, engine.shapes, {}, physics::describe_shape);
    physics::describe_slots(f, "joints", engine, engine.joints, physics::pages_of(engine.awake_joints),
                            physics::describe_joint);
    physics::describe_contacts(describer, "contacts", engine.contacts);
    f("overlaps", engine.overlaps);
    f("events", engine.events);
    f("first_free_body", engine.bodies.first_free);
    f("first_free_shape", engine.shapes.first_free);
    f("first_free_joint", engine.joints.first_free);
    f("awake_places", static_cast<std::uint32_t>(engine.awake.size() - 1));
    describer.begin("arrivals");
    for (std::size_t index = 0; index < engine.arrivals.size(); ++index) {
        f(Label::index(index), engine.arrivals[index]);
    }
    describer.end();
    f("removed_shapes", engine.removed_shapes);
    f("statics_edited", engine.statics_edited);
    describer.end();
}

}  // namespace instep
