// The calls of World that make, destroy, read and reshape bodies.
#include "geometry/checks.hpp"
#include "world/build.hpp"
#include "world/joint_list.hpp"
#include "world/residence.hpp"
#include "world/shape_list.hpp"

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

/// Changes members of a body's slot that concern no contact.
template <class Change>
Status change_traits(Engine& engine, BodyId id, const Change& change) {
    if (!engine.bodies.holds(id)) {
        return stale(id);
    }
    BodySlot changed = engine.bodies[id.index];
    change(changed);
    Status sound = check_traits(changed);
    if (sound) {
        change(engine.bodies.edit(id.index));
        if (!changed.is_static()) {
            wake(engine, id.index);
            refresh_cache(engine, engine.bodies[id.index].awake);
        }
    }
    return sound;
}

/// Changes members of a body's slot on which its build depends.
template <class Change>
void change_build(Engine& engine, std::uint32_t body, const Change& change) {
    if (engine.bodies[body].is_static()) {
        change(engine.bodies.edit(body));
        return;
    }
    begin_edit(engine, body);
    change(engine.bodies.edit(body));
    rebuild(engine, body);
    end_edit(engine, body);
}

Status place_body(Engine& engine, BodyId id, Vec2 position, Angle angle) {
    const Vector<32> origin = to<32>(position);
    const Rotation rotation = Rotation::from(angle);
    Status sound = check_range("position", position, limits::max_coordinate);
    if (const BodySlot& body = engine.bodies[id.index]; body.is_static()) {
        for (const std::uint32_t shape : engine.shapes_of(id.index)) {
            sound = sound ? check_place(engine.shapes[shape], origin, rotation) : sound;
        }
    }
    if (const BodySlot& body = engine.bodies[id.index];
        !sound || (to_place(engine.origin_of(body)) == position && engine.motion_of(body).angle == angle)) {
        return sound;
    }
    begin_edit(engine, id.index);
    if (const BodySlot& body = engine.bodies[id.index]; body.is_static()) {
        BodySlot& slot = engine.bodies.edit(id.index);
        slot.rest = {origin, angle};
        slot.rest_rotation = rotation;
    } else {
        Motion& motion = engine.awake[body.awake].motion;
        motion.center = origin + turned<32>(rotation, exact(body.build.center));
        motion.angle = angle;
    }
    end_edit(engine, id.index);
    return {};
}

/// Whether a body's shapes and joints allow it to be of a type.
Status check_type(const Engine& engine, std::uint32_t index, BodyType type) {
    BodySlot body = engine.bodies[index];
    body.type = type;
    Status sound = check_traits(body);
    for (const std::uint32_t shape : engine.shapes_of(index)) {
        sound = sound ? check_fit(engine.shapes[shape], type) : sound;
    }
    for (const std::uint32_t joint : engine.joints_of(index)) {
        const JointSlot& slot = engine.joints[joint];
        sound = sound
                    ? check_anchor("anchor",
                                   slot.end_of(index) == 0 ? slot.setup.anchor_a : slot.setup.anchor_b, type)
                    : sound;
    }
    return sound ? check_shapes(engine, body, {}, {}, {}) : sound;
}

}  // namespace

Result<BodyId> World::create_body(const BodyDef& def) {
    Engine& engine = *engine_;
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
                        .rest_rotation = Rotation::from(angle)};
    std::vector<ShapeSlot> shapes;
    for (const ShapeDef& shape : def.shapes) {
        const Result<ShapeSlot> made = make_shape(shape);
        if (!made) {
            return made.error();
        }
        shapes.push_back(*made);
    }
    const bool moving = def.velocity != Vec2{} || def.angular_velocity != 0;
    const Status sound =
        first_failure({check_range("count of bodies", engine.bodies.living + 1, 0, limits::max_bodies),
                       check_traits(body), check_range("position", def.position, limits::max_coordinate),
                       check_velocity(body, def.velocity, def.angular_velocity),
                       moving && !def.awake ? Error{"awake is false, but the body has a velocity"} : Status{},
                       check_shapes(engine, body, body.rest.center, body.rest_rotation, shapes)});
    if (!sound) {
        return sound.error();
    }

    const BodyId id = engine.bodies.id(engine.bodies.insert(body));
    for (const ShapeSlot& shape : shapes) {
        insert_shape(engine, id, shape);
    }
    rebuild(engine, id.index);
    if (!body.is_static()) {
        enter_awake(engine, id.index);
        Motion& motion = engine.awake.back().motion;
        motion.velocity = def.velocity;
        motion.angular_velocity = def.angular_velocity;
    }
    if (body.is_static() || def.awake || !engine.settings.sleep || !def.can_sleep) {
        end_edit(engine, id.index);
    } else {
        put_to_sleep(engine, {.bodies = {id.index}});
        engine.awake.pop_back();
        engine.cached.pop_back();
        tidy_resting(engine, /*thorough=*/false);
    }
    return id;
}

Status World::destroy_body(BodyId id) {
    Engine& engine = *engine_;
    if (!contains(id)) {
        return stale(id);
    }
    for (const std::uint32_t joint : engine.joints_of(id.index)) {
        remove_joint(engine, joint);
    }
    begin_edit(engine, id.index);
    for (const std::uint32_t shape : engine.shapes_of(id.index)) {
        discard_shape(engine, shape);
    }
    if (engine.bodies[id.index].awake != 0) {
        leave_awake(engine, id.index);
    }
    engine.bodies.kill(id.index);
    engine.bodies.release(id.index);
    return {};
}

Result<BodyState> World::body(BodyId id) const {
    if (!contains(id)) {
        return stale(id);
    }
    const BodySlot& body = engine_->bodies[id.index];
    const Motion& motion = engine_->motion_of(body);
    return BodyState{.type = body.type,
                     .position = to_place(engine_->origin_of(body)),
                     .angle = motion.angle.radians(),
                     .rotation = engine_->rotation_of(body),
                     .center = to_place(motion.center),
                     .velocity = motion.velocity,
                     .angular_velocity = motion.angular_velocity,
                     .linear_damping = body.linear_damping,
                     .angular_damping = body.angular_damping,
                     .gravity_scale = body.gravity_scale,
                     .fixed_rotation = body.fixed_rotation,
                     .bullet = body.bullet,
                     .can_sleep = body.can_sleep,
                     .awake = body.awake != 0,
                     .tag = body.tag};
}

std::vector<BodyId> World::bodies() const {
    return engine_->bodies.ids();
}

std::size_t World::body_count() const {
    return engine_->bodies.living;
}

std::size_t World::awake_count() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(engine_->awake, [](const AwakeBody& body) { return body.slot != none; }));
}

Status World::set_position(BodyId id, Vec2 position) {
    return contains(id)
               ? place_body(*engine_, id, position, engine_->motion_of(engine_->bodies[id.index]).angle)
               : stale(id);
}

Status World::set_transform(BodyId id, Vec2 position, Fixed angle) {
    return contains(id) ? place_body(*engine_, id, position, Angle::from_radians(angle)) : stale(id);
}

Status World::set_type(BodyId id, BodyType type) {
    Engine& engine = *engine_;
    if (!contains(id)) {
        return stale(id);
    }
    const BodyType before = engine.bodies[id.index].type;
    if (Status sound = before == type ? Status{} : check_type(engine, id.index, type);
        !sound || before == type) {
        return sound;
    }
    begin_edit(engine, id.index);
    engine.bodies.edit(id.index).type = type;
    if (type == BodyType::static_body) {
        leave_awake(engine, id.index);
    }
    rebuild(engine, id.index);
    if (before == BodyType::static_body) {
        enter_awake(engine, id.index);
    }
    engine.statics_edited = true;
    for (const std::uint32_t joint : engine.joints_of(id.index)) {
        sync_joint(engine, joint);
        mark_edited(engine, engine.joints[joint].other_than(id.index));
        if (const JointSlot& slot = engine.joints[joint]; slot.awake != none) {
            engine.joint_links.edit(slot.awake) = link_of(engine, slot);
        }
    }
    end_edit(engine, id.index);
    return {};
}

Status World::set_damping(BodyId id, Fixed linear, Fixed angular) {
    return change_traits(*engine_, id, [&](BodySlot& body) {
        body.linear_damping = linear;
        body.angular_damping = angular;
    });
}

Status World::set_gravity_scale(BodyId id, Fixed scale) {
    return change_traits(*engine_, id, [&](BodySlot& body) { body.gravity_scale = scale; });
}

Status World::set_bullet(BodyId id, bool bullet) {
    return change_traits(*engine_, id, [&](BodySlot& body) { body.bullet = bullet; });
}

Status World::set_can_sleep(BodyId id, bool can_sleep) {
    return change_traits(*engine_, id, [&](BodySlot& body) { body.can_sleep = can_sleep; });
}

Status World::set_fixed_rotation(BodyId id, bool fixed_rotation) {
    if (!contains(id)) {
        return stale(id);
    }
    change_build(*engine_, id.index, [&](BodySlot& body) {
        body.fixed_rotation = fixed_rotation;
        if (fixed_rotation) {
            engine_->awake[body.awake].motion.angular_velocity = 0;
            engine_->awake[body.awake].twist = {};
        }
    });
    return {};
}

Status World::set_tag(BodyId id, std::uint64_t tag) {
    if (!contains(id)) {
        return stale(id);
    }
    engine_->bodies.edit(id.index).tag = tag;
    return {};
}

Status World::wake(BodyId id) {
    if (!contains(id)) {
        return stale(id);
    }
    physics::wake(*engine_, id.index);
    return {};
}

Result<Mass> World::mass(BodyId id) const {
    if (!contains(id)) {
        return stale(id);
    }
    const BodySlot& body = engine_->bodies[id.index];
    if (body.own_mass && body.is_dynamic()) {
        return *body.own_mass;
    }
    return Mass{body.build.mass, body.build.mass * body.build.gyration, body.build.center};
}

Status World::set_mass(BodyId id, const std::optional<Mass>& mass) {
    if (!contains(id)) {
        return stale(id);
    }
    BodySlot changed = engine_->bodies[id.index];
    changed.own_mass = mass;
    Status sound = mass ? check_mass(*mass) : check_shapes(*engine_, changed, {}, {}, {});
    if (sound) {
        change_build(*engine_, id.index, [&](BodySlot& body) { body.own_mass = mass; });
    }
    return sound;
}

}  // namespace instep
