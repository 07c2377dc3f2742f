#include "world/shape_editor.hpp"

#include "jobs/spin_wait.hpp"
#include "world/awake_bodies.hpp"
#include "world/body_edit.hpp"
#include "world/mass.hpp"
#include "world/proxies.hpp"

namespace instep::physics {

std::vector<ShapeId> ShapeEditor::add(Model& model, std::uint32_t body, std::span<const ShapeSlot> shapes) {
    std::vector<ShapeId> ids;
    ids.reserve(shapes.size());
    if (!open(model, body)) {
        ShapeEdit edit(model, body);
        for (const ShapeSlot& shape : shapes) {
            ids.push_back(edit.add(shape));
        }
        return ids;
    }
    for (const ShapeSlot& shape : shapes) {
        const std::uint32_t index = insert_shape(model.bodies, body, shape);
        enter_shape(model, index);
        ids.push_back(model.bodies.shapes.id(index));
    }
    follow_spin(model);
    return ids;
}

void ShapeEditor::replace(Model& model, std::uint32_t index, const ShapeSlot& shape) {
    if (const std::uint32_t body = model.bodies.shapes[index].body.index; !open(model, body)) {
        ShapeEdit(model, body).replace(index, shape);
        return;
    }
    withdraw_shape(model, index);
    overwrite_shape(model.bodies, index, shape);
    enter_shape(model, index);
    follow_spin(model);
}

void ShapeEditor::remove(Model& model, std::uint32_t index) {
    if (const std::uint32_t body = model.bodies.shapes[index].body.index; !open(model, body)) {
        ShapeEdit(model, body).remove(index);
        return;
    }
    withdraw_shape(model, index);
    discard_shape(model, index);
    follow_spin(model);
}

std::optional<Wide> ShapeEditor::known_mass(std::uint32_t body) const {
    return is_open() && body == body_ && mass_ != Wide::max() ? std::optional{mass_} : std::nullopt;
}

bool ShapeEditor::open(Model& model, std::uint32_t body) {
    if (is_open()) {
        if (body == body_) {
            return true;
        }
        close(model);
    }
    BodySet& bodies = model.bodies;
    if (bodies[body].is_static() || bodies[body].shape_count < min_shapes) {
        return false;
    }
    // This leaves every proxy listed as moved, and the slot in a page of this world's own, so that closing
    // need not allocate.
    mark_edited(model, body);
    const BodySlot& slot = bodies.edit(body);
    body_ = body;
    mass_ = 0;
    bodies.for_each_shape(slot, [&](std::uint32_t, const ShapeSlot& shape) {
        mass_ += model.config.rules->mass->of_shape(shape);
    });
    for (std::uint32_t proxy = bodies.sims[slot.awake].first_proxy; proxy != none;
         proxy = model.broad.proxies[proxy].next) {
        proxies_.emplace(model.broad.proxies[proxy].shape, proxy);
    }
    state_.store(State::open, std::memory_order_relaxed);
    return true;
}

void ShapeEditor::close(Model& model) {
    if (State expected = State::open;
        !state_.compare_exchange_strong(expected, State::closing, std::memory_order_acquire)) {
        for (SpinWait wait; is_open();) {
            wait.pause();
        }
        return;
    }
    update_mass_data(model, body_);
    if (const std::uint32_t awake_index = model.bodies[body_].awake; awake_index != 0) {
        refresh_sim(model.config, model.bodies, awake_index);
        std::uint32_t first = none;
        for (const auto& [shape, proxy] : proxies_) {
            refresh_proxy(model.bodies, model.broad, proxy, std::exchange(first, proxy));
        }
        model.bodies.sims[awake_index].first_proxy = first;
    }
    proxies_.clear();
    state_.store(State::closed, std::memory_order_release);
}

void ShapeEditor::enter_shape(Model& model, std::uint32_t index) {
    mass_ += model.config.rules->mass->of_shape(model.bodies.shapes[index]);
    if (model.bodies[body_].awake != 0) {
        proxies_.emplace(index, add_proxy(model.bodies, model.broad, index));
    }
}

void ShapeEditor::withdraw_shape(Model& model, std::uint32_t index) {
    if (mass_ != Wide::max()) {
        mass_ -= model.config.rules->mass->of_shape(model.bodies.shapes[index]);
    }
    if (const auto entry = proxies_.extract(index)) {
        model.broad.remove(entry.mapped());
    }
}

/// The shifts of a centre of mass add up exactly, so the last tells all. But each changes the velocity of a
/// body that spins by a rounded amount, so such a body needs every one.
void ShapeEditor::follow_spin(Model& model) const {
    if (const BodySlot& body = model.bodies[body_];
        body.is_dynamic() && !body.own_mass && model.bodies.motion_of(body).angular_velocity != 0) {
        update_mass_data(model, body_);
    }
}

}  // namespace instep::physics
