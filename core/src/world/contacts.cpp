// The calls of World that read contacts.
#include "step/encounter.hpp"

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

Contact public_contact(const Engine& engine, const ContactState& state) {
    const Party a = Party::standing(engine, state.shape_a);
    const Party b = Party::standing(engine, state.shape_b);
    const ContactLink link = link_between(a, b, state);
    const Departure departure = Departure::between(state.stance, stance_at(a, b, {}));
    const Wide mass = reduced_mass(a.body->build.mass, b.body->build.mass);
    Contact contact{.pair = engine.pair_of(state),
                    .normal = to_vec2(state.normal),
                    .point_count = state.count,
                    .friction = link.friction,
                    .restitution = link.restitution,
                    .touching = state.touching != 0,
                    .normal_impulse = to_wide(state.total * total_scale) * mass,
                    .friction_impulse = to_wide(state.friction_impulse * engine.timing.substeps) * mass};
    for (std::size_t point = 0; point < state.count; ++point) {
        contact.points[point] = {
            to_place(a.path.center + state.points[point]),
            to_fixed(-(state.gaps[point] + link.opening(state.normal, point, departure)))};
    }
    return contact;
}

/// Gathers the contacts of one body, or of all, between shapes that still exist.
class ContactList {
public:
    ContactList(const Engine& engine, BodyId body) : engine_(&engine), body_(body) {
        if (body) {
            const std::vector<std::uint32_t> shapes = engine.shapes_of(body.index);
            first_shape_ = shapes.empty() ? none : shapes.front();
            shape_span_ = shapes.empty() ? 0 : shapes.back() - shapes.front();
        }
    }

    void add(const std::vector<ContactState>& contacts) {
        for (const ContactState& contact : contacts) {
            if (std::min(contact.shape_a - first_shape_, contact.shape_b - first_shape_) > shape_span_) {
                continue;
            }
            const ShapeSlot& a = engine_->shapes[contact.shape_a];
            const ShapeSlot& b = engine_->shapes[contact.shape_b];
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
            contacts.push_back(public_contact(*engine_, *contact));
        }
        return contacts;
    }

private:
    const Engine* engine_;
    BodyId body_;
    /// The range of indices in which the body's shapes lie.
    std::uint32_t first_shape_ = 0;
    std::uint32_t shape_span_ = none;
    std::vector<const ContactState*> found_;
};

std::vector<Contact> gather_contacts(const Engine& engine, BodyId id) {
    ContactList list(engine, id);
    const BodySlot* body = id ? &engine.bodies[id.index] : nullptr;
    if (body != nullptr && body->island != none) {
        list.add(engine.bodies[body->island].members->contacts);
        return list.sorted();
    }
    list.add(engine.contacts);
    list.add(engine.arrivals);
    for (std::uint32_t index = 0; (body == nullptr || body->is_static()) && index < engine.bodies.size();
         ++index) {
        if (engine.bodies[index].members) {
            list.add(engine.bodies[index].members->contacts);
        }
    }
    return list.sorted();
}

}  // namespace

std::vector<Contact> World::contacts() const {
    return gather_contacts(*engine_, {});
}

std::vector<Contact> World::contacts(BodyId body) const {
    return contains(body) ? gather_contacts(*engine_, body) : std::vector<Contact>{};
}

}  // namespace instep
