#include "mover.hpp"

#include <instep/core/convert.hpp>

#include <array>
#include <cfloat>
#include <cmath>

#include "scene.hpp"

namespace bench {
namespace {

constexpr float tick = 1.0F / tick_rate;
constexpr int max_slides = 5;
constexpr float least_slide = 0.01F;

// What a capsule touches.
struct Planes {
    std::array<b2CollisionPlane, 8> planes;
    std::array<b2ShapeId, 8> shapes;
    std::array<b2Vec2, 8> points;
    int count = 0;

    static bool add(b2ShapeId shape, const b2PlaneResult* result, void* context) {
        Planes& self = *static_cast<Planes*>(context);
        self.planes[self.count] = {result->plane, FLT_MAX, 0, true};
        self.shapes[self.count] = shape;
        self.points[self.count] = result->point;
        return ++self.count < std::ssize(self.planes);
    }
};

}  // namespace

Mover::Mover(b2BodyId body, const b2Capsule& capsule)
    : body_(body), capsule_(capsule), position_(b2Body_GetPosition(body)) {}

void Mover::walk(b2Vec2 wish) {
    static const float least_up = std::cos(to_float(max_slope));
    const b2WorldId world = b2Body_GetWorld(body_);
    const b2QueryFilter filter{character_category, ~character_category};
    const bool stays_down = is_grounded_ && wish.y <= 0;
    velocity_ = {wish.x, is_grounded_ ? wish.y : velocity_.y + b2World_GetGravity(world).y * tick};

    const b2Vec2 target = position_ + tick * velocity_;
    Planes touched;
    b2Vec2 origin = position_;
    for (int slide = 0; slide < max_slides; ++slide) {
        touched.count = 0;
        origin = position_;
        b2World_CollideMover(world, origin, &capsule_, filter, Planes::add, &touched);
        const b2Vec2 wanted = b2SolvePlanes(target - origin, touched.planes.data(), touched.count).delta;
        const b2Vec2 moved = b2World_CastMover(world, origin, &capsule_, wanted, filter) * wanted;
        position_ += moved;
        if (b2LengthSquared(moved) < least_slide * least_slide) {
            break;
        }
    }

    is_grounded_ = false;
    for (int i = 0; i < touched.count; ++i) {
        const b2Vec2 normal = touched.planes[i].plane.normal;
        const b2BodyId other = b2Shape_GetBody(touched.shapes[i]);
        if (normal.y >= least_up) {
            is_grounded_ = velocity_.y <= 0;
        } else if (normal.x * wish.x < 0 && b2Body_GetType(other) == b2_dynamicBody) {
            b2Body_ApplyForce(other, -float{push_force} * normal, origin + touched.points[i], true);
        }
    }
    velocity_ = b2ClipVector(velocity_, touched.planes.data(), touched.count);
    if (stays_down && !is_grounded_) {
        const b2Vec2 drop{0, -to_float(snap_distance)};
        const float share = b2World_CastMover(world, position_, &capsule_, drop, filter);
        is_grounded_ = share < 1;
        position_ += is_grounded_ ? share * drop : b2Vec2{};
    }
    b2Body_SetTargetTransform(body_, {position_, b2Rot_identity}, tick, true);
}

}  // namespace bench
