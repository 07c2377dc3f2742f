#include "world/body_edit.hpp"

#include "base/inline.hpp"
#include "world/awake_bodies.hpp"
#include "world/islands.hpp"
#include "world/mass.hpp"
#include "world/proxies.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

void unindex_static_shape(Model& model, std::uint32_t shape) {
    wake_around(model, model.bodies.placed(model.bodies.shapes[shape]).aabb());
    unindex_resting(model, shape);
    model.config.rules->note_static_edit(model, {&shape, 1});
}

void index_static_shape(Model& model, std::uint32_t shape) {
    wake_around(model, model.bodies.placed(model.bodies.shapes[shape]).aabb());
    index_resting(model, shape);
}

void unindex_body(Model& model, std::uint32_t body) {
    if (!model.bodies[body].enabled) {
        return;
    }
    if (!model.bodies[body].is_static()) {
        // The edit ends by reading its shapes. In a large world they are seldom in the cache.
        if (const std::uint32_t first = model.bodies[body].first_shape; first != none) {
            const ShapeSlot& shape = model.bodies.shapes[first];
            INSTEP_PREFETCH(&shape);
            INSTEP_PREFETCH(&shape.hull.half);
            INSTEP_PREFETCH(&shape.filter);
            INSTEP_PREFETCH(&shape.siblings);
        }
        wake(model, body);
        remove_proxies(model.bodies, model.broad, model.bodies[body].awake);
        model.pending.bodies_edited = true;
        return;
    }
    for (const std::uint32_t shape : model.bodies.shapes_of(body)) {
        unindex_static_shape(model, shape);
    }
    for (const std::uint32_t joint : model.joints_of(body)) {
        mark_edited(model, model.joints[joint].other_than(body));
    }
}

void index_body(Model& model, std::uint32_t body) {
    if (!model.bodies[body].enabled) {
        return;
    }
    if (const std::uint32_t index = model.bodies[body].awake; index != 0) {
        model.bodies.awake[index].edited = 1;
        model.pending.bodies_edited = true;
        refresh_sim(model.config, model.bodies, index);
        add_proxies(model.bodies, model.broad, index);
        return;
    }
    for (const std::uint32_t shape : model.bodies.shapes_of(body)) {
        index_static_shape(model, shape);
    }
}

void list_exclusion(BodySet& bodies, std::uint32_t owner, std::uint32_t listed, bool excluded) {
    std::vector<std::uint32_t>& list = bodies.edit(owner).excluded;
    const auto place = std::lower_bound(list.begin(), list.end(), listed);
    if (excluded) {
        list.insert(place, listed);
    } else {
        list.erase(place);
    }
}

}  // namespace

/// The centre of mass shifts by some r, and its velocity by ω × r.
void update_mass_data(Model& model, std::uint32_t body) {
    const MassFormulas& formulas = *model.config.rules->mass;
    BodySlot& slot = model.bodies.edit(body);
    Motion& motion = model.bodies.edit_motion(body);
    const Rotation rotation = Rotation::from(motion.angle);
    const Vector<32> before = rotated<32>(rotation, exact(slot.mass_data.center));
    slot.mass_data = formulas.of_body(model.bodies, slot);
    slot.longest_arm = 0;
    if (!slot.is_static()) {
        model.joints.for_each_on(model.bodies, body, [&](std::uint32_t, const JointSlot& joint) {
            slot.longest_arm = max(slot.longest_arm, arm_length(joint, body, slot));
        });
        formulas.fit_inertia(slot.mass_data, slot);
    }
    const Vector<32> shift = rotated<32>(rotation, exact(slot.mass_data.center)) - before;
    motion.center = motion.center + shift;
    const Vector<16> velocity =
        exact(motion.velocity) + to<16>(left_perp(to<16>(shift)) * exact(motion.angular_velocity));
    motion.velocity = along_free_axes(slot, to_vec2(bound(velocity, exact(limits::max_speed))));
}

std::uint32_t insert_shape(BodySet& bodies, std::uint32_t body, const ShapeSlot& shape) {
    const std::uint32_t index = bodies.shapes.insert(shape);
    bodies.shapes.edit(index).body = bodies.id(body);
    bodies.attach_shape(index);
    return index;
}

void overwrite_shape(BodySet& bodies, std::uint32_t index, const ShapeSlot& shape) {
    ShapeSlot& slot = bodies.shapes.edit(index);
    ShapeSlot replacement = shape;
    static_cast<SlotHeader&>(replacement) = static_cast<const SlotHeader&>(slot);
    replacement.body = slot.body;
    replacement.siblings = slot.siblings;
    bodies.sensor_count += (shape.sensor ? 1 : 0) - (slot.sensor ? 1 : 0);
    bodies.rebounding_count += (shape.rebounds() ? 1 : 0) - (slot.rebounds() ? 1 : 0);
    slot = replacement;
}

void discard_shape(Model& model, std::uint32_t shape) {
    model.bodies.detach_shape(shape);
    model.bodies.shapes.kill(shape);
    model.pending.removed_shapes.push_back(shape);
}

BodyEdit::BodyEdit(Model& model, std::uint32_t body, Changes changes)
    : model_(&model), body_(body), changes_(changes), was_static_(model.bodies[body].is_static()) {
    // Nothing depends on the mass of a static body.
    if (changes_ != Changes::mass || !was_static_) {
        unindex_body(model, body);
    }
}

BodyEdit::~BodyEdit() noexcept(false) {
    if (changes_ == Changes::type) {
        follow_new_type();
    } else if (changes_ == Changes::mass) {
        if (was_static_) {
            return;
        }
        update_mass_data(*model_, body_);
    }
    index_body(*model_, body_);
}

void BodyEdit::follow_new_type() const {
    Model& model = *model_;
    if (const BodySlot& body = model.bodies[body_]; !body.is_simulated()) {
        const Motion motion = model.bodies.motion_of(body);
        const bool stops = body.is_static();
        if (body.awake != 0) {
            leave_awake(model, body_);
        }
        slot().rest = stops ? Motion{motion.center, motion.angle} : motion;
    }
    update_mass_data(model, body_);
    if (model.bodies[body_].is_simulated() && model.bodies[body_].awake == 0) {
        enter_awake(model, body_);
    }
    model.config.rules->note_static_edit(model, model.bodies.shapes_of(body_));
    for (const std::uint32_t joint : model.joints_of(body_)) {
        model.joints.follow_bodies(model.config, model.bodies, joint);
        mark_edited(model, model.joints[joint].other_than(body_));
        model.joints.refresh_sim(model.config, model.bodies, joint);
    }
}

ShapeEdit::ShapeEdit(Model& model, std::uint32_t body)
    : model_(&model),
      body_(body),
      edit_(model, body, BodyEdit::Changes::mass),
      indexed_static_(model.bodies[body].is_static() && model.bodies[body].enabled) {}

ShapeId ShapeEdit::add(const ShapeSlot& shape) {
    const std::uint32_t index = insert_shape(model_->bodies, body_, shape);
    if (indexed_static_) {
        index_static_shape(*model_, index);
    }
    return model_->bodies.shapes.id(index);
}

void ShapeEdit::replace(std::uint32_t index, const ShapeSlot& shape) {
    if (indexed_static_) {
        unindex_static_shape(*model_, index);
    }
    overwrite_shape(model_->bodies, index, shape);
    if (indexed_static_) {
        index_static_shape(*model_, index);
    }
}

void ShapeEdit::remove(std::uint32_t index) {
    if (indexed_static_) {
        unindex_static_shape(*model_, index);
    }
    discard_shape(*model_, index);
}

void mark_edited(Model& model, std::uint32_t body) {
    if (body != none && !model.bodies[body].is_static()) {
        const BodyEdit edit(model, body, BodyEdit::Changes::pose);
    }
}

BodyId add_body(Model& model, const BodySlot& body, std::span<const ShapeSlot> shapes, const BodyDef& def) {
    BodySet& bodies = model.bodies;
    const std::uint32_t index = bodies.insert(body);
    for (const ShapeSlot& shape : shapes) {
        insert_shape(bodies, index, shape);
    }
    update_mass_data(model, index);
    Motion& motion = bodies.edit_motion(index);
    motion.velocity = def.velocity;
    motion.angular_velocity = def.angular_velocity;
    if (body.is_simulated()) {
        enter_awake(model, index);
    }
    if (!body.is_simulated() || def.awake || !model.config.settings.sleep || !body.can_sleep) {
        index_body(model, index);
    } else {
        Island alone{.bodies = {index}};
        put_to_sleep(model, {&alone, 1});
        // Nothing refers to the gap that it left.
        bodies.awake.pop_back();
        bodies.sims.pop_back();
    }
    return bodies.id(index);
}

void set_exclusion(Model& model, std::uint32_t one, std::uint32_t other, bool excluded) {
    list_exclusion(model.bodies, one, other, excluded);
    list_exclusion(model.bodies, other, one, excluded);
    mark_edited(model, one);
    mark_edited(model, other);
}

void remove_body(Model& model, std::uint32_t body) {
    unindex_body(model, body);
    for (const std::uint32_t other : std::exchange(model.bodies.edit(body).excluded, {})) {
        list_exclusion(model.bodies, other, body, /*excluded=*/false);
    }
    for (const std::uint32_t shape : model.bodies.shapes_of(body)) {
        discard_shape(model, shape);
    }
    if (model.bodies[body].awake != 0) {
        leave_awake(model, body);
    }
    model.bodies.kill(body);
    model.bodies.release(body);
}

}  // namespace instep::physics
