#include <box2d/box2d.h>
#include <instep/core/convert.hpp>

#include <algorithm>
#include <array>

#include "engine.hpp"

namespace bench {
namespace {

b2Vec2 convert(Vec2 v) {
    return {to_float(v.x), to_float(v.y)};
}

void attach(b2Body& body, const Shape& shape, bool collides) {
    const auto add = [&](const b2Shape& part) {
        b2FixtureDef def;
        def.shape = &part;
        def.density = 1;
        def.friction = to_float(friction);
        def.filter.maskBits = collides ? def.filter.maskBits : 0;
        body.CreateFixture(&def);
    };
    std::vector<b2Vec2> points;
    for (const Vec2 point : shape.points) {
        points.push_back(convert(point));
    }
    b2CircleShape circle;
    circle.m_radius = to_float(shape.radius);
    b2PolygonShape polygon;
    if (shape.form == Form::circle) {
        add(circle);
    } else if (shape.form == Form::capsule) {
        // This version has no capsule. One octagon is far quicker there than a box and two circles.
        b2Vec2 axis = points[1] - points[0];
        axis *= circle.m_radius / axis.Length();
        std::array<b2Vec2, 8> corners;
        for (std::size_t i = 0; i < 4; ++i) {
            const b2Vec2 spoke = b2Mul(b2Rot(b2_pi * (static_cast<float>(i) / 3 - 0.5F)), axis);
            corners[i] = points[1] + spoke;
            corners[i + 4] = points[0] - spoke;
        }
        polygon.Set(corners.data(), static_cast<int>(corners.size()));
        add(polygon);
    } else if (shape.form == Form::polygon) {
        polygon.Set(points.data(), static_cast<int>(points.size()));
        add(polygon);
    } else {
        std::reverse(points.begin(), points.end());
        b2ChainShape chain;
        chain.CreateChain(points.data(), static_cast<int>(points.size()), points.front() + b2Vec2(1, 0),
                          points.back() - b2Vec2(1, 0));
        add(chain);
    }
}

struct Nearest final : b2RayCastCallback {
    float share = 1;

    float ReportFixture(b2Fixture*, const b2Vec2&, const b2Vec2&, float fraction) override {
        share = fraction;
        return fraction;
    }
};

class Box2d2 final : public Engine {
public:
    explicit Box2d2(const Scene& scene) : world_(convert({0, scene.gravity})) {
        world_.SetAllowSleeping(scene.sleep);
        // Its continuous collision takes most of the time in the drum and among the ragdolls.
        world_.SetContinuousPhysics(false);
        for (const Body& body : scene.bodies) {
            b2BodyDef def;
            def.type =
                std::array{b2_staticBody, b2_kinematicBody, b2_dynamicBody}[static_cast<int>(body.motion)];
            def.position = convert(body.position);
            def.angularVelocity = to_float(body.spin);
            bodies_.push_back(world_.CreateBody(&def));
            for (const Shape& shape : body.shapes) {
                attach(*bodies_.back(), shape, body.collides);
            }
        }
        for (const Joint& joint : scene.joints) {
            b2RevoluteJointDef def;
            def.Initialize(bodies_[joint.a], bodies_[joint.b], convert(joint.anchor));
            def.enableLimit = joint.swing.has_value();
            def.upperAngle = to_float(joint.swing.value_or(0));
            def.lowerAngle = -def.upperAngle;
            world_.CreateJoint(&def);
        }
    }

    // It has no substeps. Two passes for each is also the 8 and 3 iterations that its manual suggests.
    void step() override { world_.Step(1.0F / tick_rate, 2 * substeps, 3); }

    void set_velocity(std::size_t body, Vec2 velocity) override {
        bodies_[body]->SetLinearVelocity(convert(velocity));
    }

    Pose pose(std::size_t body) override {
        const b2Body& found = *bodies_[body];
        return {found.GetPosition().x, found.GetPosition().y, found.GetAngle()};
    }

    double cast(const Ray& ray) override {
        Nearest nearest;
        world_.RayCast(&nearest, convert(ray.from), convert(ray.to));
        return nearest.share;
    }

private:
    b2World world_;
    std::vector<b2Body*> bodies_;
};

}  // namespace

std::unique_ptr<Engine> load_box2d2(const Scene& scene) {
    return std::make_unique<Box2d2>(scene);
}

}  // namespace bench
