#include "world/shape_pair.hpp"

#include "solver/colours.hpp"

namespace instep::physics {

RelativePose SweptPair::pose_at(TickFraction fraction) const {
    const auto pose = [&](const SweptShape& shape) {
        const Displacement part = shape.sweep.displacement.until(fraction);
        return shape.body->is_static() ? Pose{}
                                       : Pose{wrap(shape.sweep.center + part.translation),
                                              shape.sweep.angle + angle_of(part.turn),
                                              {}};
    };
    return RelativePose::of(pose(a), pose(b));
}

Relation relation_of(const BodySet& bodies, const JointSet& joints, std::uint32_t one, std::uint32_t other) {
    const ShapeSlot& a = bodies.shapes[one];
    const ShapeSlot& b = bodies.shapes[other];
    if (!a.alive || !b.alive || a.body == b.body || (a.sensor && b.sensor) ||
        !filters_pass(a.filter, b.filter)) {
        return Relation::ignore;
    }
    const BodySlot& body_a = bodies[a.body.index];
    const BodySlot& body_b = bodies[b.body.index];
    if (!body_a.enabled || !body_b.enabled || body_a.excludes(b.body.index)) {
        return Relation::ignore;
    }
    if (a.sensor || b.sensor) {
        return body_a.is_static() && body_b.is_static() ? Relation::ignore : Relation::sensing;
    }
    if ((a.one_way != Vec2{} && body_b.dropping) || (b.one_way != Vec2{} && body_a.dropping)) {
        return Relation::ignore;
    }
    const bool joined = body_a.joint_count > 0 && body_b.joint_count > 0 &&
                        joints.prevent_collision(bodies, a.body.index, b.body.index);
    return (body_a.is_dynamic() || body_b.is_dynamic()) && !joined ? Relation::solid : Relation::ignore;
}

ContactSim sim_of(const SweptPair& pair, const ContactState& contact) {
    const auto& [a, b] = pair;
    const Fixed friction_a = a.shape->friction;
    const Fixed friction_b = b.shape->friction;
    ContactSim sim{
        .body_a = a.body->awake,
        .body_b = b.body->awake,
        .max_extent_a = pack(max_extent_of(a.sweep)),
        .max_extent_b = pack(b.body->is_static() ? Length{} : max_extent_of(b.sweep)),
        .share_b = wrap(share_of_b(a.body->mass_data.mass, b.body->mass_data.mass)),
        .friction = friction_a == friction_b ? friction_a : sqrt(Wide{friction_a} * friction_b).to_fixed(),
        .restitution = max(a.shape->restitution, b.shape->restitution),
        .surface_speed = a.shape->surface_speed + b.shape->surface_speed};
    if (const Fixed resistance = max(a.shape->rolling_resistance, b.shape->rolling_resistance);
        resistance != 0) {
        const Fixed radius = max(a.shape->hull.radius, b.body->is_dynamic() ? b.shape->hull.radius : 0);
        sim.rolling_arm = pack(to<20>(exact(resistance) * exact(radius)));
    }
    set_levers(sim, contact, a.body->mass_data.inertia, b.body->mass_data.inertia);
    return sim;
}

}  // namespace instep::physics
