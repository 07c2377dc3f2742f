// The calls of World that read contacts.
#include "step/engine.hpp"
#include "world/shape_pair.hpp"

#include <algorithm>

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
    ContactList(const Model& model, BodyId body) : model_(&model), body_(body) {
        if (body) {
            const std::vector<std::uint32_t> shapes = model.bodies.shapes_of(body.index);
            first_shape_ = shapes.empty() ? none : shapes.front();
            shape_span_ = shapes.empty() ? 0 : shapes.back() - shapes.front();
        }
    }

    void add(const std::vector<ContactState>& contacts) {
        for (const ContactState& contact : contacts) {
            if (std::min(contact.shape_a - first_shape_, contact.shape_b - first_shape_) > shape_span_) {
                continue;
            }
            const ShapeSlot& a = model_->bodies.shapes[contact.shape_a];
            const ShapeSlot& b = model_->bodies.shapes[contact.shape_b];
            if (a.alive && b.alive && (!body_ || a.body == body_ || b.body == body_)) {
                found_.push_back(&contact);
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
    const Model* model_;
    BodyId body_;
    /// The range of indices in which the body's shapes lie.
    std::uint32_t first_shape_ = 0;
    std::uint32_t shape_span_ = none;
    std::vector<const ContactState*> found_;
};

std::vector<Contact> gather_contacts(const WorldState& world, BodyId id) {
    const Model& model = world.model;
    ContactList list(model, id);
    const BodySlot* body = id ? &model.bodies[id.index] : nullptr;
    if (body != nullptr && body->island != none) {
        list.add(model.bodies[body->island].island_data->contacts);
        return list.sorted();
    }
    list.add(world.contacts.states);
    list.add(model.pending.woken_contacts);
    for (std::uint32_t index = 0; (body == nullptr || body->is_static()) && index < model.bodies.size();
         ++index) {
        if (model.bodies[index].island_data) {
            list.add(model.bodies[index].island_data->contacts);
        }
    }
    return list.sorted();
}

}  // namespace

std::vector<Contact> World::contacts() const {
    return gather_contacts(state_of(*this), {});
}

std::vector<Contact> World::contacts(BodyId body) const {
    return contains(body) ? gather_contacts(state_of(*this), body) : std::vector<Contact>{};
}

}  // namespace instep
