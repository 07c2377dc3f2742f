// The calls of World that make, destroy, read and reshape bodies.
#include "base/checks.hpp"
#include "step/engine.hpp"
#include "world/awake_bodies.hpp"
#include "world/body_edit.hpp"
#include "world/islands.hpp"
#include "world/joint_edit.hpp"
#include "world/validation.hpp"

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

/// Changes members of a body's slot that concern no contact.
template <class Change>
Status change_settings(Model& model, BodyId id, const Change& change) {
    if (!model.bodies.holds(id)) {
        return stale_handle(id);
    }
    BodySlot changed = model.bodies[id.index];
    change(changed);
    Status status = check_body_settings(*model.config.rules, changed);
    if (status) {
        change(model.bodies.edit(id.index));
        if (changed.is_simulated()) {
            wake(model, id.index);
            refresh_sim(model.config, model.bodies, model.bodies[id.index].awake);
        }
    }
    return status;
}

Status move_body(Model& model, BodyId id, Vec2 position, Angle angle) {
    const Vector<32> origin = to<32>(position);
    const Rotation rotation = Rotation::from(angle);
    Status status = check_range("position", position, limits::max_coordinate);
    if (const BodySlot& body = model.bodies[id.index]; body.is_static()) {
        for (const std::uint32_t shape : model.bodies.shapes_of(id.index)) {
            status = status ? check_static_position(model.bodies.shapes[shape], origin, rotation) : status;
        }
    }
    if (const BodySlot& body = model.bodies[id.index];
        !status || (to_position(model.bodies.origin_of(body)) == position &&
                    model.bodies.motion_of(body).angle == angle)) {
        return status;
    }
    const BodyEdit edit(model, id.index, BodyEdit::Changes::pose);
    Motion& motion = model.bodies.edit_motion(id.index);
    motion.center = origin + rotated<32>(rotation, exact(model.bodies[id.index].mass_data.center));
    motion.angle = angle;
    if (model.bodies[id.index].awake == 0) {
        edit.slot().rest_rotation = rotation;
    }
    return {};
}

/// Whether a body's shapes and joints allow it to be of a type.
Status check_type(const Model& model, std::uint32_t index, BodyType type) {
    BodySlot body = model.bodies[index];
    body.type = type;
    Status status = check_body_settings(*model.config.rules, body);
    for (const std::uint32_t shape : model.bodies.shapes_of(index)) {
        status = status ? check_shape_on(model.bodies.shapes[shape], type) : status;
    }
    for (const std::uint32_t joint : model.joints_of(index)) {
        const JointSlot& slot = model.joints[joint];
        status = status
                     ? check_anchor("anchor",
                                    slot.end_of(index) == 0 ? slot.setup.anchor_a : slot.setup.anchor_b, type)
                     : status;
    }
    return status ? check_shapes(model, body, {}, {}, {}) : status;
}

}  // namespace

Result<BodyId> World::create_body(const BodyDef& def) {
    Model& model = model_of(*this);
    const Angle angle = Angle::from_radians(def.angle);
    const BodySlot body{.type = def.type,
                        .fixed_rotation = def.fixed_rotation,
                        .bullet = def.bullet,
                        .can_sleep = def.can_sleep,
                        .linear_damping = def.linear_damping,
                        .angular_damping = def.angular_damping,
                        .gravity_scale = def.gravity_scale,
                        .tag = def.tag,
                        .rest = {to<32>(def.position), angle},
                        .rest_rotation = Rotation::from(angle),
                        .lock_x = def.lock_x,
                        .lock_y = def.lock_y,
                        .enabled = def.enabled,
                        .floor_friction = def.floor_friction};
    std::vector<ShapeSlot> shapes;
    for (const ShapeDef& shape : def.shapes) {
        const Result<ShapeSlot> made = make_shape(shape);
        if (!made) {
            return made.error();
        }
        shapes.push_back(*made);
    }
    const bool moving = def.velocity != Vec2{} || def.angular_velocity != 0;
    const Status status =
        first_failure({check_range("count of bodies", model.bodies.living + 1, 0, limits::max_bodies),
                       check_body_settings(*model.config.rules, body),
                       check_range("position", def.position, limits::max_coordinate),
                       check_velocity(body, def.velocity, def.angular_velocity),
                       moving && !def.awake ? Error{"awake is false, but the body has a velocity"} : Status{},
                       check_shapes(model, body, body.rest.center, body.rest_rotation, shapes)});
    if (!status) {
        return status.error();
    }

    return add_body(model, body, shapes, def);
}

Status World::destroy_body(BodyId id) {
    Model& model = model_of(*this);
    if (!contains(id)) {
        return stale_handle(id);
    }
    for (const std::uint32_t joint : model.joints_of(id.index)) {
        remove_joint(model, joint);
    }
    remove_body(model, id.index);
    return {};
}

Result<BodyState> World::body(BodyId id) const {
    if (!contains(id)) {
        return stale_handle(id);
    }
    const BodySet& bodies = model_of(*this).bodies;
    const BodySlot& body = bodies[id.index];
    const Motion& motion = bodies.motion_of(body);
    return BodyState{.type = body.type,
                     .position = to_position(bodies.origin_of(body)),
                     .angle = motion.angle.radians(),
                     .rotation = bodies.rotation_of(body),
                     .center = to_position(motion.center),
                     .velocity = motion.velocity,
                     .angular_velocity = motion.angular_velocity,
                     .linear_damping = body.linear_damping,
                     .angular_damping = body.angular_damping,
                     .gravity_scale = body.gravity_scale,
                     .fixed_rotation = body.fixed_rotation,
                     .bullet = body.bullet,
                     .can_sleep = body.can_sleep,
                     .awake = body.awake != 0,
                     .tag = body.tag,
                     .floor_friction = body.floor_friction,
                     .lock_x = body.lock_x,
                     .lock_y = body.lock_y,
                     .enabled = body.enabled};
}

std::vector<BodyId> World::bodies() const {
    return model_of(*this).bodies.ids();
}

std::size_t World::body_count() const {
    return model_of(*this).bodies.living;
}

std::size_t World::awake_count() const {
    return model_of(*this).bodies.awake_count;
}

std::vector<BodyId> World::moved_bodies() const {
    const BodySet& bodies = model_of(*this).bodies;
    std::vector<std::uint32_t> slots;
    for (const AwakeBody& body : bodies.awake) {
        if (body.slot != none) {
            slots.push_back(body.slot);
        }
    }
    for (const BodyId id : events().fell_asleep) {
        if (contains(id) && bodies[id.index].awake == 0) {
            slots.push_back(id.index);
        }
    }
    std::ranges::sort(slots);
    return bodies.ids(slots);
}

Status World::set_position(BodyId id, Vec2 position) {
    Model& model = model_of(*this);
    return contains(id) ? move_body(model, id, position, model.bodies.motion_of(model.bodies[id.index]).angle)
                        : stale_handle(id);
}

Status World::set_transform(BodyId id, Vec2 position, Fixed angle) {
    return contains(id) ? move_body(model_of(*this), id, position, Angle::from_radians(angle))
                        : stale_handle(id);
}

Status World::set_type(BodyId id, BodyType type) {
    Model& model = model_of(*this);
    if (!contains(id)) {
        return stale_handle(id);
    }
    const BodyType before = model.bodies[id.index].type;
    if (Status status = before == type ? Status{} : check_type(model, id.index, type);
        !status || before == type) {
        return status;
    }
    const BodyEdit edit(model, id.index, BodyEdit::Changes::type);
    edit.slot().type = type;
    return {};
}

Status World::set_damping(BodyId id, Fixed linear, Fixed angular) {
    return change_settings(model_of(*this), id, [&](BodySlot& body) {
        body.linear_damping = linear;
        body.angular_damping = angular;
    });
}

Status World::set_gravity_scale(BodyId id, Fixed scale) {
    return change_settings(model_of(*this), id, [&](BodySlot& body) { body.gravity_scale = scale; });
}

Status World::set_bullet(BodyId id, bool bullet) {
    return change_settings(model_of(*this), id, [&](BodySlot& body) { body.bullet = bullet; });
}

Status World::set_can_sleep(BodyId id, bool can_sleep) {
    return change_settings(model_of(*this), id, [&](BodySlot& body) { body.can_sleep = can_sleep; });
}

Status World::set_fixed_rotation(BodyId id, bool fixed_rotation) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    Model& model = model_of(*this);
    const BodyEdit edit(model, id.index, BodyEdit::Changes::mass);
    edit.slot().fixed_rotation = fixed_rotation;
    if (fixed_rotation) {
        model.bodies.edit_motion(id.index).angular_velocity = 0;
        model.bodies.awake[edit.slot().awake].torque_dw = {};
    }
    return {};
}

Status World::set_floor_friction(BodyId id, Fixed floor_friction) {
    // A game may set it in every tick from the ground below, which must not keep the body awake.
    if (contains(id) && model_of(*this).bodies[id.index].floor_friction == floor_friction) {
        return {};
    }
    return change_settings(model_of(*this), id,
                           [&](BodySlot& body) { body.floor_friction = floor_friction; });
}

Status World::set_axis_locks(BodyId id, bool lock_x, bool lock_y) {
    Model& model = model_of(*this);
    Status status = change_settings(model, id, [&](BodySlot& body) {
        body.lock_x = lock_x;
        body.lock_y = lock_y;
    });
    if (status) {
        Vec2& velocity = model.bodies.edit_motion(id.index).velocity;
        const BodySlot& body = model.bodies[id.index];
        PackedVector<20>& force_dv = model.bodies.awake[body.awake].force_dv;
        velocity = along_free_axes(body, velocity);
        force_dv = along_free_axes(body, force_dv);
    }
    return status;
}

Status World::set_enabled(BodyId id, bool enabled) {
    Model& model = model_of(*this);
    Status status = contains(id) ? check_body_option(*model.config.rules, "enabled is false, which", !enabled)
                                 : stale_handle(id);
    if (status && model.bodies[id.index].enabled != enabled) {
        const BodyEdit edit(model, id.index, BodyEdit::Changes::type);
        edit.slot().enabled = enabled;
    }
    return status;
}

Status World::set_excluded(BodyId one, BodyId other, bool excluded) {
    Model& model = model_of(*this);
    if (!contains(one) || !contains(other)) {
        return stale_handle(contains(one) ? other : one);
    }
    if (one == other) {
        return Error{"bodies of an exclusion are one and the same"};
    }
    if (model.bodies[one.index].excludes(other.index) == excluded) {
        return {};
    }
    const std::size_t most =
        std::max(model.bodies[one.index].excluded.size(), model.bodies[other.index].excluded.size());
    Status status = first_failure(
        {check_body_option(*model.config.rules, "an exclusion", excluded),
         check_range("count of a body's exclusions", most + (excluded ? 1 : 0), 0, limits::max_exclusions)});
    if (status) {
        set_exclusion(model, one.index, other.index, excluded);
    }
    return status;
}

std::vector<BodyId> World::excluded(BodyId body) const {
    const BodySet& bodies = model_of(*this).bodies;
    return contains(body) ? bodies.ids(bodies[body.index].excluded) : std::vector<BodyId>{};
}

Status World::set_tag(BodyId id, std::uint64_t tag) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    model_of(*this).bodies.edit(id.index).tag = tag;
    return {};
}

Status World::wake(BodyId id) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    physics::wake(model_of(*this), id.index);
    return {};
}

Result<Mass> World::mass(BodyId id) const {
    if (!contains(id)) {
        return stale_handle(id);
    }
    const BodySlot& body = model_of(*this).bodies[id.index];
    if (body.own_mass && body.is_dynamic()) {
        return *body.own_mass;
    }
    return Mass{body.mass_data.mass, body.mass_data.mass * body.mass_data.gyration, body.mass_data.center};
}

Status World::set_mass(BodyId id, const std::optional<Mass>& mass) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    BodySlot changed = model_of(*this).bodies[id.index];
    changed.own_mass = mass;
    Status status = mass ? check_mass(*mass) : check_shapes(model_of(*this), changed, {}, {}, {});
    if (status) {
        const BodyEdit edit(model_of(*this), id.index, BodyEdit::Changes::mass);
        edit.slot().own_mass = mass;
    }
    return status;
}

}  // namespace instep
