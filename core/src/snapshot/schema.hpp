#pragma once

#include "snapshot/slot_array.hpp"
#include "world/world_state.hpp"

// The state of a world: the one list from which its bytes, its hash and its description all come.
// snapshot/visitors.hpp says what a list may hold, and docs/world-format.md gives the resulting bytes.
//
// What a release has listed is final, names included, since those are the paths of diffs. A new field goes
// under `if (f.since(N))`, with N the rules that bring it, and at the end of its struct.
namespace instep::physics {

template <>
struct Schema<WorldDef> : IsSchema {
    static void fields(auto& settings, auto& f) {
        f("gravity", settings.gravity);
        f("tick_rate", settings.tick_rate);
        f("substeps", settings.substeps);
        f("sleep", settings.sleep);
        f("hit_speed", settings.hit_speed);
        f("bounce_speed", settings.bounce_speed);
    }
};

template <>
struct Schema<RelativePose> : IsSchema {
    static void fields(auto& pose, auto& f) {
        f("offset", pose.offset);
        f("angle_a", pose.angle_a);
        f("angle_b", pose.angle_b);
    }
};

template <>
struct Schema<ContactState> : IsSchema {
    static void fields(auto& contact, auto& f) {
        f("shape_a", contact.shape_a);
        f("shape_b", contact.shape_b);
        f("stance", contact.relative_pose);
        f("normal", contact.normal);
        f("points", contact.points);
        f("gaps", contact.gaps);
        f("impulses", contact.impulses);
        f("friction_impulse", contact.friction_impulse);
        f("total", contact.total_impulse);
        f("count", contact.count);
        f("colour", contact.colour);
        f("touching", contact.touching);
        f("leeway", contact.reuse_distance);
        if (f.since(2)) {
            f("rolling_impulse", contact.rolling_impulse);
            f("overloaded", contact.overloaded);
        }
    }
};

template <>
struct Schema<FloorImpulse> : IsSchema {
    static void fields(auto& impulse, auto& f) {
        f("body", impulse.body);
        f("linear", impulse.linear);
        f("spin", impulse.spin);
    }
};

template <>
struct Schema<Island> : IsSchema {
    static void fields(auto& island, auto& f) {
        // Each body describes which island it is in.
        f.stored("members", island.bodies);
        f("island_contacts", ByPair{island.contacts});
    }
};

/// It is described within its body's slot, which shows the motion.
template <>
struct Schema<AwakeBody> : IsSchema {
    static void fields(auto& body, auto& f) {
        f.stored("center", body.motion.center);
        f.stored("angle", body.motion.angle);
        f.stored("velocity", body.motion.velocity);
        f.stored("angular_velocity", body.motion.angular_velocity);
        f("push", body.force_dv);
        f("twist", body.torque_dw);
        f.stored("slot", body.slot);
        f("still_ticks", body.still_ticks);
        f("edited", body.edited);
        f("at_edge", body.at_edge);
    }
};

void header_fields(auto& slot, auto& f) {
    f("generation", Compact{slot.generation});
    // A description shows this by what follows.
    f.stored("alive", slot.alive);
    if (!slot.alive) {
        f("next_free", SlotIndex{slot.next_free});
    }
}

template <>
struct Schema<BodySlot> {
    static constexpr std::uint32_t limit = limits::max_bodies;
    static const auto& awake(const Model& model) { return model.bodies.awake; }
    /// The position depends on the centroids of its shapes.
    static void borrowed(Writer& writer, const BodySlot& body, const Model& /*model*/) {
        writer.value(body.mass_data.center);
    }

    template <class F>
    static void fields(auto& body, F& f, std::uint32_t index, const Model& model) {
        header_fields(body, f);
        if (!body.alive) {
            return;
        }
        if constexpr (describes<F>) {
            const Motion& motion = model.bodies.motion_of(body);
            f("position", to_position(model.bodies.origin_of(body)));
            f("angle", motion.angle.radians());
            f("velocity", motion.velocity);
            f("angular_velocity", motion.angular_velocity);
            f("center", motion.center);
            f("turns", motion.angle);
        }
        f("type", body.type);
        f("fixed_rotation", body.fixed_rotation);
        f("bullet", body.bullet);
        f("can_sleep", body.can_sleep);
        f("linear_damping", Compact{body.linear_damping});
        f("angular_damping", Compact{body.angular_damping});
        f("gravity_scale", Compact{body.gravity_scale});
        f("longest_arm", Compact{body.longest_arm});
        f("tag", Compact{body.tag});
        f("own_mass", body.own_mass);
        if (f.since(2)) {
            f("character", body.character);
            f("dropping", body.dropping);
            f("lock_x", body.lock_x);
            f("lock_y", body.lock_y);
            f("floor_friction", Compact{body.floor_friction});
            f("excluded", body.excluded);
            f("enabled", body.enabled);
            if (!body.enabled) {
                f.stored("velocity", body.rest.velocity);
                f.stored("angular_velocity", body.rest.angular_velocity);
            }
        }

        f.stored("at_rest", AtRest{body.awake, 0});
        if (body.awake == 0) {
            f.stored("center", body.rest.center);
            f.stored("angle", body.rest.angle);
            f.stored("island", SlotIndex{body.island});
        }
        if constexpr (describes<F>) {
            f("awake", body.awake != 0);
            if (body.awake != 0) {
                f("awake_place", body.awake);
                Schema<AwakeBody>::fields(model.bodies.awake[body.awake], f);
            } else if (body.island != none) {
                f("island", body.island);
            }
        }
        if (body.island == index) {
            f("island", SharedBlock{body.island_data});
        }
    }
};

template <>
struct Schema<ShapeSlot> {
    static constexpr std::uint32_t limit = limits::max_shapes;

    template <class F>
    static void fields(auto& shape, F& f, std::uint32_t /*index*/, const Model& /*model*/) {
        header_fields(shape, f);
        f.stored("body", Compact{shape.body.index});
        f.stored("body", Compact{shape.body.generation});
        if (!shape.alive) {
            return;
        }
        if constexpr (describes<F>) {
            f("body", shape.body);
        }
        f("sensor", shape.sensor);
        f("one_way", Compact{shape.one_way});
        f("category", Compact{shape.filter.category});
        f("mask", Compact{shape.filter.mask});
        f("group", Compact{shape.filter.group});
        f("density", Compact{shape.density});
        f("friction", Compact{shape.friction});
        f("restitution", Compact{shape.restitution});
        f("surface_speed", Compact{shape.surface_speed});
        f("tag", Compact{shape.tag});
        f("form", shape.hull.form);
        f("count", shape.hull.count);
        f("radius", Compact{shape.hull.radius});
        f("offset", Compact{shape.hull.origin});
        f("vertices", Vertices{shape.hull});
        if (f.since(2)) {
            f("stop_on_hit", shape.stop_on_hit);
            f("rolling_resistance", Compact{shape.rolling_resistance});
        }
    }
};

template <>
struct Schema<StoredImpulses> : IsSchema {
    static void fields(auto& impulses, auto& f) {
        f("x", impulses.x);
        f("y", impulses.y);
        f("angle", impulses.angle);
        f("spring", impulses.spring);
        f("motor", impulses.motor);
        f("lower", impulses.lower);
        f("upper", impulses.upper);
    }
};

template <>
struct Schema<JointSolverState> : IsSchema {
    static void fields(auto& state, auto& f) {
        f("impulses", state.impulses);
        if (f.since(2)) {
            f("impulse_exponent", state.exponent);
            f("winding", state.winding);
        }
    }
};

/// It is described within its joint's slot.
template <>
struct Schema<AwakeJoint> : IsSchema {
    static void fields(auto& joint, auto& f) {
        f.stored("slot", joint.slot);
        Schema<JointSolverState>::fields(joint.solver, f);
    }
};

template <>
struct Schema<JointSlot> {
    static constexpr std::uint32_t limit = limits::max_joints;
    static const auto& awake(const Model& model) { return model.joints.awake; }
    /// Its bodies are shown with their generations.
    static void borrowed(Writer& writer, const JointSlot& joint, const Model& model) {
        writer.value(model.bodies.id(joint.bodies[0]));
        writer.value(model.bodies.id(joint.bodies[1]));
    }

    template <class F>
    static void fields(auto& joint, F& f, std::uint32_t /*index*/, const Model& model) {
        header_fields(joint, f);
        if (!joint.alive) {
            return;
        }
        f.stored("body_a", SlotIndex{joint.bodies[0]});
        f.stored("body_b", SlotIndex{joint.bodies[1]});
        if constexpr (describes<F>) {
            f("body_a", model.bodies.id(joint.bodies[0]));
            f("body_b", model.bodies.id(joint.bodies[1]));
        }
        auto& setup = joint.setup;
        f("type", setup.type);
        f("anchor_a", Compact{setup.anchor_a});
        f("anchor_b", Compact{setup.anchor_b});
        f("axis", setup.axis);
        f("reference", setup.reference);
        f("rest", Compact{setup.rest});
        f("limits", setup.limits);
        f("motor", setup.motor);
        f("spring", setup.spring);
        f("max_force", setup.max_force);
        f("break_force", setup.break_force);
        f("break_torque", setup.break_torque);
        f("collide", setup.collide);
        f("tag", Compact{setup.tag});

        f.stored("at_rest", AtRest{joint.awake, none});
        if (joint.awake == none) {
            Schema<JointSolverState>::fields(joint.solver, f);
        } else if constexpr (describes<F>) {
            Schema<AwakeJoint>::fields(model.joints.awake[joint.awake], f);
            f("awake_place", joint.awake);
        }
    }
};

// The public `fields` of these two are for games that keep them, and so cannot depend on the rules.

template <>
struct Schema<HitEvent> : IsSchema {
    static void fields(auto& hit, auto& f) {
        f("pair", hit.pair);
        f("point", hit.point);
        f("normal", hit.normal);
        f("speed", hit.speed);
        if (f.since(2)) {
            f("position_a", hit.position_a);
            f("angle_a", hit.angle_a);
            f("position_b", hit.position_b);
            f("angle_b", hit.angle_b);
        }
    }
};

template <>
struct Schema<Events> : IsSchema {
    static void fields(auto& events, auto& f) {
        f("contact_begin", events.contact_begin);
        f("contact_end", events.contact_end);
        f("hits", events.hits);
        f("sensor_enter", events.sensor_enter);
        f("sensor_leave", events.sensor_leave);
        f("joints_broken", events.joints_broken);
        f("out_of_range", events.out_of_range);
        if (f.since(2)) {
            f("crowded", events.crowded);
            f("fell_asleep", events.fell_asleep);
        }
    }
};

/// All that follows the rules number, which selects the version of this list.
template <class F>
void world_fields(auto& world, F& f) {
    auto& model = world.model;
    Schema<WorldDef>::fields(model.config.settings, f);
    f("tick", world.tick);
    f("bodies", SlotArray{model.bodies, model});
    f("shapes", SlotArray{model.bodies.shapes, model});
    f("joints", SlotArray{model.joints, model});
    f.stored("awake", AfterGround{model.bodies.awake});
    f.stored("awake_joints", model.joints.awake);
    f("contacts", ByPair{world.contacts.states});
    f("overlaps", AsOneList{world.overlaps});
    f("events", world.events);
    if constexpr (describes<F>) {
        f("first_free_body", model.bodies.first_free);
        f("first_free_shape", model.bodies.shapes.first_free);
        f("first_free_joint", model.joints.first_free);
        f("awake_places", model.bodies.awake_size() - 1);
    }
    f("arrivals", model.pending.woken_contacts);
    f("removed_shapes", model.pending.removed_shapes);
    f("statics_edited", model.pending.statics_edited);
    if (f.since(2)) {
        f("edited_statics", model.pending.edited_statics);
        f("floor_impulses", world.contacts.floor_impulses);
    }
}

}  // namespace instep::physics
