// The calls of World that make, change, destroy and read joints.
#include "base/checks.hpp"
#include "step/engine.hpp"
#include "world/joint_edit.hpp"
#include "world/validation.hpp"

namespace instep {

using namespace physics;

namespace {

Status check_bodies(const Model& model, const JointDef& def) {
    if (def.body_a && !model.bodies.holds(def.body_a)) {
        return refusal({"body_a: ", stale_handle(def.body_a).message});
    }
    if (!model.bodies.holds(def.body_b)) {
        return refusal({"body_b: ", stale_handle(def.body_b).message});
    }
    if (def.body_a == def.body_b) {
        return Error{"bodies of a joint are one and the same"};
    }
    if (def.body_a && def.type == JointType::target) {
        return Error{"body_a is given, but a target joint pulls body_b alone"};
    }
    if (!model.bodies[def.body_b.index].is_dynamic() &&
        !(def.body_a && model.bodies[def.body_a.index].is_dynamic())) {
        return Error{"bodies of a joint are both static or kinematic; one must be dynamic"};
    }
    return {};
}

Status check_geometry(const JointDef& def, bool slides) {
    if (def.type == JointType::distance && !def.anchor_b) {
        return Error{"anchor_b is missing, but a distance joint needs two anchors"};
    }
    if (def.axis && (!slides || *def.axis == Vec2{})) {
        return refusal(
            {"axis is ", to_string(*def.axis),
             slides ? ", which has no direction" : ", but only prismatic and wheel joints have one"});
    }
    const Vec2 anchor_b = def.anchor_b.value_or(def.anchor);
    return first_failure(
        {check_range("anchor", def.anchor, limits::max_coordinate),
         check_range("anchor_b", anchor_b, limits::max_coordinate),
         check_range("anchor_b from anchor", distance(def.anchor, anchor_b), 0, limits::max_joint_length)});
}

/// A point of the world in a body's frame, if the body may have an anchor there.
Result<Vec2> local_anchor(const Model& model, BodyId id, std::string_view name, Vec2 point) {
    if (!id) {
        return point;
    }
    const BodySlot& body = model.bodies[id.index];
    const Point away = to<20>(to<32>(point) - model.bodies.origin_of(body));
    const Direction axis = axis_of(model.bodies.rotation_of(body));
    const WideVec2 local{to_wide(to<16>(along_far(axis, away))),
                         to_wide(to<16>(along_far(left_perp(axis), away)))};
    const Status near_enough = check_anchor(name, local, body.type);
    return near_enough ? Result<Vec2>(local.to_vec2()) : near_enough.error();
}

Result<JointSetup> make_setup(const Model& model, const JointDef& def) {
    JointSetup setup{.type = def.type,
                     .limits = def.limits,
                     .motor = def.motor,
                     .spring = def.type == JointType::target ? def.spring.value_or(Spring{}) : def.spring,
                     .max_force = def.max_force,
                     .break_force = def.break_force,
                     .break_torque = def.break_torque,
                     .collide = def.collide,
                     .tag = def.tag};
    if (const Status status = first_failure({check_bodies(model, def), check_geometry(def, setup.slides())});
        !status) {
        return status.error();
    }
    const Vec2 point_b = def.anchor_b.value_or(def.anchor);
    const Result<Vec2> anchor_a = local_anchor(model, def.body_a, "anchor", def.anchor);
    const Result<Vec2> anchor_b =
        local_anchor(model, def.body_b, def.anchor_b ? "anchor_b" : "anchor", point_b);
    if (!anchor_a || !anchor_b) {
        return anchor_a ? anchor_b.error() : anchor_a.error();
    }
    setup.anchor_a = *anchor_a;
    setup.anchor_b = *anchor_b;
    setup.rest = def.rest.value_or(def.type == JointType::distance ? distance(def.anchor, point_b) : 0);
    const Frame a = def.body_a ? model.bodies.frame_of(model.bodies[def.body_a.index]) : Frame{};
    setup.reference = model.bodies.frame_of(model.bodies[def.body_b.index]).angle - a.angle;
    if (setup.slides()) {
        const Vec2 axis = def.axis.value_or(def.type == JointType::wheel ? Vec2{0, 1} : Vec2{1, 0});
        setup.axis = pack(unrotated<30>(a.rotation, polar(exact(axis)).direction));
    }
    const Status status = model.config.rules->joints->check(setup);
    return status ? Result<JointSetup>(setup) : status.error();
}

/// Changes a joint's setup. Setting what it already has wakes nothing.
template <class Change>
Status change_joint(Model& model, JointId id, const Change& change) {
    if (!model.joints.holds(id)) {
        return stale_handle(id);
    }
    const JointSetup before = model.joints[id.index].setup;
    JointSetup setup = before;
    change(setup);
    if (Status status = model.config.rules->joints->check(setup); !status || setup == before) {
        return status;
    }
    replace_joint_setup(model, id.index, setup);
    return {};
}

}  // namespace

Result<JointId> World::create_joint(const JointDef& def) {
    Model& model = model_of(*this);
    const Status room = check_range("count of joints", model.joints.living + 1, 0, limits::max_joints);
    const Result<JointSetup> setup = room ? make_setup(model, def) : room.error();
    if (!setup) {
        return setup.error();
    }
    return add_joint(model,
                     {.bodies = {def.body_a ? def.body_a.index : none, def.body_b.index}, .setup = *setup});
}

Status World::destroy_joint(JointId id) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    remove_joint(model_of(*this), id.index);
    return {};
}

Result<JointState> World::joint(JointId id) const {
    const Model& model = model_of(*this);
    if (!contains(id)) {
        return stale_handle(id);
    }
    const JointSlot& joint = model.joints[id.index];
    const JointSetup& setup = joint.setup;
    const JointPose pose = pose_of(model.config, model.bodies, joint);
    const Reaction reaction =
        model.config.rules->joints->reaction(sim_of(model.config, model.bodies, joint),
                                             model.joints.solver_state(joint), pose, model.config.timing);
    return JointState{.type = setup.type,
                      .body_a = model.bodies.id(joint.bodies[0]),
                      .body_b = model.bodies.id(joint.bodies[1]),
                      .anchor_a = to_position(pose.anchor_a),
                      .anchor_b = to_position(pose.anchor_b),
                      .axis = to_vec2(pose.axis),
                      .coordinate = to_fixed(model.config.rules->joints->coordinate(
                          setup, pose, model.joints.solver_state(joint))),
                      .rest = setup.rest,
                      .limits = setup.limits,
                      .motor = setup.motor,
                      .spring = setup.spring,
                      .max_force = setup.max_force,
                      .break_force = setup.break_force,
                      .break_torque = setup.break_torque,
                      .force = reaction.force,
                      .torque = reaction.torque,
                      .collide = setup.collide,
                      .tag = setup.tag};
}

std::vector<JointId> World::joints() const {
    return model_of(*this).joints.ids();
}

std::vector<JointId> World::joints(BodyId body) const {
    return contains(body) ? model_of(*this).joints.ids(model_of(*this).joints_of(body.index))
                          : std::vector<JointId>{};
}

Status World::set_limits(JointId id, const std::optional<JointLimits>& limits) {
    return change_joint(model_of(*this), id, [&](JointSetup& setup) { setup.limits = limits; });
}

Status World::set_motor(JointId id, const std::optional<Motor>& motor) {
    return change_joint(model_of(*this), id, [&](JointSetup& setup) { setup.motor = motor; });
}

Status World::set_spring(JointId id, const std::optional<Spring>& spring) {
    return change_joint(model_of(*this), id, [&](JointSetup& setup) { setup.spring = spring; });
}

Status World::set_rest(JointId id, Fixed rest) {
    return change_joint(model_of(*this), id, [&](JointSetup& setup) { setup.rest = rest; });
}

Status World::set_breaking(JointId id, std::optional<Wide> force, std::optional<Wide> torque) {
    return change_joint(model_of(*this), id, [&](JointSetup& setup) {
        setup.break_force = force;
        setup.break_torque = torque;
    });
}

Status World::set_target(JointId id, Vec2 target) {
    if (!contains(id)) {
        return stale_handle(id);
    }
    Model& model = model_of(*this);
    const JointSlot& joint = model.joints[id.index];
    if (joint.setup.type != JointType::target) {
        return Error{"target is given, but the joint is not a target joint"};
    }
    const Status status = first_failure(
        {check_range("target", target, limits::max_coordinate),
         check_range("target from its anchor",
                     distance(target, to_position(pose_of(model.config, model.bodies, joint).anchor_b)), 0,
                     limits::max_joint_length)});
    return status ? change_joint(model, id, [&](JointSetup& setup) { setup.anchor_a = target; }) : status;
}

}  // namespace instep
