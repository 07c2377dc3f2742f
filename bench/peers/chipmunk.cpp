#include <chipmunk/chipmunk.h>
#include <instep/core/convert.hpp>

#include <cmath>

#include "engine.hpp"

namespace bench {
namespace {

class Chipmunk final : public Engine {
public:
    explicit Chipmunk(const Scene& scene) : space_(cpSpaceNew()) {
        cpSpaceSetGravity(space_, convert({0, scene.gravity}));
        // It has no substeps, so it gets two passes for each. Its defaults suit pixels, not metres.
        cpSpaceSetIterations(space_, 2 * substeps);
        cpSpaceSetCollisionSlop(space_, 0.005);
        if (scene.sleep) {
            cpSpaceSetSleepTimeThreshold(space_, 0.5);
        }
        for (const Body& body : scene.bodies) {
            add_body(body);
        }
        for (const Joint& joint : scene.joints) {
            add_joint(cpPivotJointNew(bodies_[joint.a], bodies_[joint.b], convert(joint.anchor)));
            if (joint.swing) {
                const double swing = to_double(*joint.swing);
                add_joint(cpRotaryLimitJointNew(bodies_[joint.a], bodies_[joint.b], -swing, swing));
            }
        }
    }

    Chipmunk(const Chipmunk&) = delete;
    Chipmunk& operator=(const Chipmunk&) = delete;

    ~Chipmunk() override {
        cpSpaceFree(space_);
        for (cpConstraint* joint : joints_) {
            cpConstraintFree(joint);
        }
        for (cpShape* shape : shapes_) {
            cpShapeFree(shape);
        }
        for (cpBody* body : bodies_) {
            cpBodyFree(body);
        }
    }

    void step() override { cpSpaceStep(space_, 1.0 / tick_rate); }

    void set_velocity(std::size_t body, Vec2 velocity) override {
        cpBodySetVelocity(bodies_[body], convert(velocity));
    }

    Pose pose(std::size_t body) override {
        const cpVect position = cpBodyGetPosition(bodies_[body]);
        return {position.x, position.y, cpBodyGetAngle(bodies_[body])};
    }

    double cast(const Ray& ray) override {
        cpSegmentQueryInfo hit{};
        cpSpaceSegmentQueryFirst(space_, convert(ray.from), convert(ray.to), 0, CP_SHAPE_FILTER_ALL, &hit);
        return hit.alpha;
    }

private:
    static cpVect convert(Vec2 v) { return {to_double(v.x), to_double(v.y)}; }

    void add_body(const Body& body) {
        cpBody* made = cpBodyNew(0, 0);
        if (body.motion != Motion::dynamic) {
            cpBodySetType(made, body.motion == Motion::still ? CP_BODY_TYPE_STATIC : CP_BODY_TYPE_KINEMATIC);
        }
        cpBodySetPosition(made, convert(body.position));
        cpBodySetAngularVelocity(made, to_double(body.spin));
        bodies_.push_back(cpSpaceAddBody(space_, made));
        for (const Shape& shape : body.shapes) {
            std::vector<cpVect> points;
            for (const Vec2 point : shape.points) {
                points.push_back(convert(point));
            }
            const double radius = to_double(shape.radius);
            if (shape.form == Form::circle) {
                add_shape(cpCircleShapeNew(made, radius, cpvzero), body);
            } else if (shape.form == Form::polygon) {
                add_shape(cpPolyShapeNewRaw(made, static_cast<int>(points.size()), points.data(), 0), body);
            } else {
                for (std::size_t i = 1; i < points.size(); ++i) {
                    add_shape(cpSegmentShapeNew(made, points[i - 1], points[i], radius), body);
                }
            }
        }
    }

    void add_shape(cpShape* shape, const Body& body) {
        // It multiplies the two frictions, where the others take their geometric mean.
        cpShapeSetFriction(shape, std::sqrt(to_double(friction)));
        cpShapeSetFilter(shape, body.collides ? CP_SHAPE_FILTER_ALL : CP_SHAPE_FILTER_NONE);
        shapes_.push_back(cpSpaceAddShape(space_, shape));
        if (body.motion == Motion::dynamic) {
            cpShapeSetDensity(shape, 1);
        }
    }

    void add_joint(cpConstraint* joint) {
        cpConstraintSetCollideBodies(joint, cpFalse);
        joints_.push_back(cpSpaceAddConstraint(space_, joint));
    }

    cpSpace* space_;
    std::vector<cpBody*> bodies_;
    std::vector<cpShape*> shapes_;
    std::vector<cpConstraint*> joints_;
};

}  // namespace

std::unique_ptr<Engine> load_chipmunk(const Scene& scene) {
    return std::make_unique<Chipmunk>(scene);
}

}  // namespace bench
