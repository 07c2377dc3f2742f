#include "step/rebounds.hpp"

namespace instep::physics {
namespace {

/// A body part of the way through a tick.
struct PoseInTick {
    Vector<32> center;
    Angle angle;
    Vec2 position;

    PoseInTick(const BodySet& bodies, const BodySlot& body, const Displacement& so_far)
        : center(bodies.motion_of(body).center + to<32>(so_far.translation)),
          angle(bodies.motion_of(body).angle + angle_of(so_far.turn)),
          position(
              to_position(body.mass_data.center == Vec2{}
                              ? center
                              : center - rotated<32>(Rotation::from(angle), exact(body.mass_data.center)))) {}
};

}  // namespace

HitEvent make_hit(const BodySet& bodies, const ContactState& contact, std::size_t point, Speed speed,
                  const Displacement& a, const Displacement& b) {
    const PoseInTick pose_a(bodies, bodies.owner_of(contact.shape_a), a);
    const PoseInTick pose_b(bodies, bodies.owner_of(contact.shape_b), b);
    return {.pair = bodies.pair_of(contact),
            .point = to_position(pose_a.center + to<32>(contact.points[point])),
            .normal = to_vec2(contact.normal),
            .speed = to_fixed(speed),
            .position_a = pose_a.position,
            .angle_a = pose_a.angle.radians(),
            .position_b = pose_b.position,
            .angle_b = pose_b.angle.radians()};
}

}  // namespace instep::physics
