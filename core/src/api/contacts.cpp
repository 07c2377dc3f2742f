// The calls of World that read contacts.
#include "step/engine.hpp"
#include "world/shape_pair.hpp"

#include <algorithm>
#include <functional>

namespace instep {

using namespace physics;

namespace {

Contact public_contact(const Model& model, const ContactState& state) {
    const SweptPair pair{SweptShape::at_rest(model.bodies, state.shape_a),
                         SweptShape::at_rest(model.bodies, state.shape_b)};
    const ContactSim sim = sim_of(pair, state);
    const PoseDelta delta = PoseDelta::between(state.relative_pose, pair.pose_at({}));
    const Wide mass = reduced_mass(pair.a.body->mass_data.mass, pair.b.body->mass_data.mass);
    Contact contact{
        .pair = model.bodies.pair_of(state),
        .normal = to_vec2(state.normal),
        .point_count = state.count,
        .friction = sim.friction,
        .restitution = sim.restitution,
        .touching = state.touching != 0,
        .normal_impulse = to_wide(state.total_impulse * total_scale) * mass,
        .friction_impulse = to_wide(state.friction_impulse * model.config.timing.substeps) * mass};
    for (std::size_t point = 0; point < state.count; ++point) {
        contact.points[point] = {to_position(pair.a.sweep.center + state.points[point]),
                                 to_fixed(-(state.gaps[point] + sim.gap_change(state.normal, point, delta)))};
    }
    return contact;
}

/// Gathers the contacts of one body, or of all, between shapes that still exist.
class ContactList {
public:
    ContactList(const Model& model, BodyId body) : model_(&model), body_(body) {}

    void add(const std::vector<ContactState>& contacts) {
        for (const ContactState& contact : contacts) {
            add_if_wanted(contact);
        }
    }

    /// The same, where only the contacts of these shapes can be the body's.
    void add(const std::vector<ContactState>& contacts, const ContactIndex& index,
             std::span<const std::uint32_t> shapes) {
        constexpr std::size_t worth_an_index = 16;
        if (contacts.size() < shapes.size() + worth_an_index || !index.try_update(contacts)) {
            add(contacts);
            return;
        }
        std::vector<std::uint32_t> positions;
        for (const std::uint32_t shape : shapes) {
            index.find(contacts, shape, positions);
        }
        std::ranges::sort(positions);
        drop_repeats(positions, std::identity{});
        for (const std::uint32_t position : positions) {
            add_if_wanted(contacts[position]);
        }
    }

    void add_island(std::uint32_t root, std::span<const std::uint32_t> shapes) {
        const Island& island = *model_->bodies[root].island_data;
        add(island.contacts, island.contact_index, shapes);
    }

    /// Adds the sleeping islands that rest on these static shapes.
    void add_islands_at(std::span<const std::uint32_t> shapes) {
        std::vector<std::pair<std::uint32_t, std::uint32_t>> roots_and_shapes;
        for (const std::uint32_t shape : shapes) {
            model_->islands_at.for_each(
                shape, [&](std::uint32_t root) { roots_and_shapes.emplace_back(root, shape); });
        }
        std::ranges::sort(roots_and_shapes);
        std::vector<std::uint32_t> touched;
        for (std::size_t i = 0; i < roots_and_shapes.size(); ++i) {
            const auto [root, shape] = roots_and_shapes[i];
            touched.push_back(shape);
            if (i + 1 == roots_and_shapes.size() || roots_and_shapes[i + 1].first != root) {
                add_island(root, touched);
                touched.clear();
            }
        }
    }

    std::vector<Contact> sorted() {
        std::ranges::stable_sort(found_, {}, [](const ContactState* contact) { return contact->key(); });
        std::vector<Contact> contacts;
        contacts.reserve(found_.size());
        for (const ContactState* contact : found_) {
            contacts.push_back(public_contact(*model_, *contact));
        }
        return contacts;
    }

private:
    void add_if_wanted(const ContactState& contact) {
        const ShapeSlot& a = model_->bodies.shapes[contact.shape_a];
        const ShapeSlot& b = model_->bodies.shapes[contact.shape_b];
        if (a.alive && b.alive && (!body_ || a.body == body_ || b.body == body_)) {
            found_.push_back(&contact);
        }
    }

    const Model* model_;
    BodyId body_;
    std::vector<const ContactState*> found_;
};

}  // namespace

std::vector<Contact> World::contacts() const {
    const WorldState& world = state_of(*this);
    const Model& model = world.model;
    ContactList list(model, {});
    list.add(world.contacts.states);
    list.add(model.pending.woken_contacts);
    for (std::uint32_t index = 0; index < model.bodies.size(); ++index) {
        if (model.bodies[index].island_data) {
            list.add(model.bodies[index].island_data->contacts);
        }
    }
    return list.sorted();
}

std::vector<Contact> World::contacts(BodyId body) const {
    if (!contains(body)) {
        return {};
    }
    const Engine& engine = Access::engine(*this);
    const Model& model = engine.state.model;
    const BodySlot& slot = model.bodies[body.index];
    const std::vector<std::uint32_t> shapes = model.bodies.shapes_of(body.index);
    ContactList list(model, body);
    if (slot.island != none) {
        list.add_island(slot.island, shapes);
        return list.sorted();
    }
    list.add(engine.state.contacts.states, engine.awake_contact_index, shapes);
    list.add(model.pending.woken_contacts, engine.woken_contact_index, shapes);
    if (slot.is_static()) {
        list.add_islands_at(shapes);
    }
    return list.sorted();
}

}  // namespace instep
