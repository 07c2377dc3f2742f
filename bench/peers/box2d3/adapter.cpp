#include <box2d/box2d.h>
#include <instep/core/convert.hpp>

#include <array>
#include <cmath>
#include <cstdlib>

#include "engine.hpp"
#include "mover.hpp"

namespace bench {
namespace {

b2Vec2 convert(Vec2 v) {
    return {to_float(v.x), to_float(v.y)};
}

// Box2D's chains are floors from right to left, and the first and last edges of an open one do not collide.
void attach_chain(b2BodyId body, const std::vector<b2Vec2>& points, bool is_loop, float grip) {
    std::vector<b2Vec2> reversed(points.rbegin(), points.rend());
    if (!is_loop) {
        reversed.insert(reversed.begin(), points.back() + b2Vec2{1, 0});
        reversed.push_back(points.front() - b2Vec2{1, 0});
    }
    b2SurfaceMaterial material = b2DefaultSurfaceMaterial();
    material.friction = grip;
    b2ChainDef def = b2DefaultChainDef();
    def.points = reversed.data();
    def.count = static_cast<int>(reversed.size());
    def.materials = &material;
    def.materialCount = 1;
    def.isLoop = is_loop;
    b2CreateChain(body, &def);
}

// The shape that it made, unless that is a chain or too thin a polygon for Box2D.
b2ShapeId attach(b2BodyId body, const Shape& shape, const Body& owner) {
    b2ShapeDef def = b2DefaultShapeDef();
    def.updateBodyMass = owner.motion != Motion::still;
    def.density = to_float(owner.density);
    def.material.restitution = to_float(owner.restitution);
    def.material.friction = to_float(owner.friction);
    def.filter.maskBits = owner.collides ? def.filter.maskBits : 0;
    def.filter.groupIndex = -owner.group;
    if (owner.motion == Motion::character) {
        def.filter.categoryBits = character_category;
    }
    std::vector<b2Vec2> points;
    for (const Vec2 point : shape.points) {
        points.push_back(convert(point));
    }
    const float radius = to_float(shape.radius);
    if (shape.form == Form::circle) {
        const b2Circle circle{{0, 0}, radius};
        return b2CreateCircleShape(body, &def, &circle);
    }
    if (shape.form == Form::capsule) {
        const b2Capsule capsule{points[0], points[1], radius};
        return b2CreateCapsuleShape(body, &def, &capsule);
    }
    if (shape.form == Form::polygon) {
        const b2Hull hull = b2ComputeHull(points.data(), static_cast<int>(points.size()));
        if (hull.count == 0) {
            return {};
        }
        const b2Polygon polygon = b2MakePolygon(&hull, 0);
        return b2CreatePolygonShape(body, &def, &polygon);
    }
    attach_chain(body, points, shape.form == Form::loop, def.material.friction);
    return {};
}

class Box2d3 final : public FullEngine {
public:
    explicit Box2d3(const Scene& scene) {
        // It warns of crowded shapes, which would fall inside a table.
        b2SetLogFcn([](const char*) {});
        b2WorldDef world = b2DefaultWorldDef();
        world.gravity = convert({0, scene.gravity});
        world.enableSleep = scene.sleep;
        world.workerCount = static_cast<int>(scene.threads);
        world_ = b2CreateWorld(&world);
        for (const Body& body : scene.bodies) {
            b2BodyDef def = b2DefaultBodyDef();
            constexpr std::array types{b2_staticBody, b2_kinematicBody, b2_dynamicBody, b2_kinematicBody};
            def.type = types[static_cast<int>(body.motion)];
            def.position = convert(body.position);
            def.linearVelocity = convert(body.velocity);
            def.angularVelocity = to_float(body.spin);
            bodies_.push_back(b2CreateBody(world_, &def));
            for (const Shape& shape : body.shapes) {
                const b2ShapeId made = attach(bodies_.back(), shape, body);
                if (body.motion == Motion::character) {
                    movers_.resize(bodies_.size());
                    movers_.back() = {bodies_.back(), b2Shape_GetCapsule(made)};
                } else if (bodies_.size() == 1) {
                    pieces_.push_back(made);
                }
            }
        }
        for (const Joint& joint : scene.joints) {
            add_joint(joint, scene.bodies[joint.a].position, scene.bodies[joint.b].position);
        }
    }

    Box2d3(const Box2d3&) = delete;
    Box2d3& operator=(const Box2d3&) = delete;
    ~Box2d3() override { b2DestroyWorld(world_); }

    void step() override { b2World_Step(world_, 1.0F / tick_rate, substeps); }

    void set_velocity(std::size_t body, Vec2 velocity) override {
        b2Body_SetLinearVelocity(bodies_[body], convert(velocity));
    }

    Pose pose(std::size_t body) override {
        const auto transform = b2Body_GetTransform(bodies_[body]);
        return {transform.p.x, transform.p.y, std::atan2(transform.q.s, transform.q.c)};
    }

    double cast(const Ray& ray) override {
        const b2RayResult result = b2World_CastRayClosest(world_, convert(ray.from),
                                                          convert(ray.to - ray.from), b2DefaultQueryFilter());
        return result.hit ? result.fraction : 1;
    }

    void set_motor_speed(std::size_t joint, Fixed speed) override {
        b2RevoluteJoint_SetMotorSpeed(joints_[joint], to_float(speed));
    }

    void carve(const Crater& crater) override {
        for (const std::size_t piece : crater.removed) {
            if (B2_IS_NON_NULL(pieces_[piece])) {
                b2DestroyShape(pieces_[piece], false);
            }
        }
        for (const Shape& piece : crater.added) {
            pieces_.push_back(attach(bodies_.front(), piece, {.motion = Motion::still}));
        }
    }

    void walk(std::size_t body, Vec2 wish) override { movers_[body].walk(convert(wish)); }

    // The buffer is kept and oversized, so that a save is nearly always one call.
    void save(std::size_t slot) override {
        std::vector<std::uint8_t>& image = images_[slot];
        sizes_[slot] = b2World_Snapshot(world_, image.data(), static_cast<int>(image.size()));
        if (static_cast<std::size_t>(sizes_[slot]) > image.size()) {
            image.resize(2 * static_cast<std::size_t>(sizes_[slot]));
            save(slot);
        }
    }

    void restore(std::size_t slot) override {
        if (!b2World_Restore(world_, images_[slot].data(), sizes_[slot])) {
            std::abort();
        }
    }

    void hash() override {}

    std::size_t snapshot_bytes() override {
        return static_cast<std::size_t>(b2World_Snapshot(world_, nullptr, 0));
    }

private:
    void add_joint(const Joint& joint, Vec2 position_a, Vec2 position_b) {
        const auto between_bodies = [&](auto def, Vec2 anchor_b) {
            def.base.bodyIdA = bodies_[joint.a];
            def.base.bodyIdB = bodies_[joint.b];
            def.base.localFrameA.p = convert(joint.anchor - position_a);
            def.base.localFrameB.p = convert(anchor_b - position_b);
            return def;
        };
        if (joint.link == Link::hinge) {
            b2RevoluteJointDef def = between_bodies(b2DefaultRevoluteJointDef(), joint.anchor);
            def.enableLimit = joint.swing.has_value();
            def.upperAngle = to_float(joint.swing.value_or(0));
            def.lowerAngle = -def.upperAngle;
            if (joint.motor) {
                def.enableMotor = true;
                def.motorSpeed = to_float(joint.motor->speed);
                def.maxMotorTorque = static_cast<float>(to_double(joint.motor->max_torque));
            }
            joints_.push_back(b2CreateRevoluteJoint(world_, &def));
        } else if (joint.link == Link::weld) {
            const b2WeldJointDef def = between_bodies(b2DefaultWeldJointDef(), joint.anchor);
            joints_.push_back(b2CreateWeldJoint(world_, &def));
        } else {
            b2DistanceJointDef def = between_bodies(b2DefaultDistanceJointDef(), position_b);
            def.length = to_float(distance(joint.anchor, position_b));
            def.enableSpring = joint.hertz.has_value();
            def.hertz = to_float(joint.hertz.value_or(0));
            def.dampingRatio = 0;
            joints_.push_back(b2CreateDistanceJoint(world_, &def));
        }
    }

    b2WorldId world_{};
    std::vector<b2BodyId> bodies_;
    std::vector<b2JointId> joints_;
    std::vector<b2ShapeId> pieces_;  ///< Of the first body.
    std::vector<Mover> movers_;      ///< By body.
    std::array<std::vector<std::uint8_t>, slots> images_;
    std::array<int, slots> sizes_{};
};

}  // namespace

std::unique_ptr<Engine> load_box2d3(const Scene& scene) {
    return std::make_unique<Box2d3>(scene);
}

}  // namespace bench
