#include <instep/core/character.hpp>
#include <instep/core/convert.hpp>
#include <instep/core/job_system.hpp>
#include <instep/core/outline.hpp>
#include <instep/core/queries.hpp>
#include <instep/replay/hash.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "engine.hpp"

namespace bench {
namespace {

// Timing a scene that was only partly built would mislead.
template <class Outcome>
Outcome must(Outcome outcome) {
    if (!outcome) {
        std::fprintf(stderr, "Instep refused the scene: %s\n", outcome.error().message.c_str());
        std::exit(EXIT_FAILURE);
    }
    return outcome;
}

instep::Geometry geometry_of(const Shape& shape) {
    switch (shape.form) {
        case Form::polygon:
            return instep::Polygon{shape.points};
        case Form::capsule:
            return instep::Capsule{shape.points[0], shape.points[1], shape.radius};
        default:
            return instep::Circle{shape.radius};
    }
}

bool is_chain(const Shape& shape) {
    return shape.form == Form::chain || shape.form == Form::loop;
}

class Instep final : public FullEngine {
public:
    Instep(const Scene& scene, std::uint32_t rules, instep::Kernel kernel)
        : world_(*must(instep::World::create({.gravity = {0, scene.gravity},
                                              .tick_rate = tick_rate,
                                              .substeps = substeps,
                                              .sleep = scene.sleep,
                                              .rules = rules}))) {
        must(world_.set_kernel(kernel));
        if (scene.threads > 1) {
            pool_ = *must(instep::create_thread_pool(scene.threads));
        }
        for (const Body& body : scene.bodies) {
            if (body.motion == Motion::character) {
                add_character(body);
            } else {
                add_body(body);
            }
        }
        for (const Joint& joint : scene.joints) {
            add_joint(joint, scene.bodies[joint.b].position);
        }
    }

    void step() override {
        if (pool_) {
            world_.parallel_step(*pool_);
        } else {
            world_.step();
        }
    }

    void set_velocity(std::size_t body, Vec2 velocity) override {
        must(world_.set_velocity(bodies_[body], velocity));
    }

    Pose pose(std::size_t body) override {
        const instep::BodyState state = *world_.body(bodies_[body]);
        return {to_double(state.position.x), to_double(state.position.y), to_double(state.rotation.angle())};
    }

    double cast(const Ray& ray) override {
        const auto hit = cast_ray(world_, ray.from, ray.to);
        return hit ? to_double(hit->fraction) : 1;
    }

    void set_motor_speed(std::size_t joint, Fixed speed) override {
        must(world_.set_motor(joints_[joint].id, instep::Motor{speed, joints_[joint].max_torque}));
    }

    void carve(const Crater& crater) override {
        static_cast<void>(must(
            instep::carve(world_, bodies_.front(), instep::Outline::circle(crater.centre, crater.radius))));
    }

    void walk(std::size_t body, Vec2 wish) override {
        instep::Character& character = characters_[body];
        const Fixed rise = character.ground() && wish.y > 0
                               ? wish.y
                               : character.velocity().y + world_.settings().gravity.y / tick_rate;
        must(character.move(world_, {wish.x, rise}));
    }

    void save(std::size_t slot) override { saves_[slot] = world_; }
    void restore(std::size_t slot) override { world_ = *saves_[slot]; }
    void hash() override { hash_ = instep::hash_of(world_); }
    std::size_t snapshot_bytes() override { return instep::to_bytes(world_).size(); }

private:
    struct MadeJoint {
        instep::JointId id;
        instep::Wide max_torque;
    };

    void add_character(const Body& body) {
        const Shape& shape = body.shapes.front();
        characters_.resize(bodies_.size());
        characters_.push_back(
            *must(instep::Character::create(world_, body.position,
                                            {.radius = shape.radius,
                                             .height = 2 * (shape.points[1].y + shape.radius),
                                             .max_slope = max_slope,
                                             .snap_distance = snap_distance,
                                             .push_force = push_force,
                                             .filter = {.group = static_cast<std::uint64_t>(body.group)}})));
        bodies_.push_back(characters_.back().body());
    }

    void add_joint(const Joint& joint, Vec2 position_b) {
        using instep::JointType;
        constexpr std::array types{JointType::revolute, JointType::weld, JointType::distance};
        instep::JointDef def{.type = types[static_cast<int>(joint.link)],
                             .body_a = bodies_[joint.a],
                             .body_b = bodies_[joint.b],
                             .anchor = joint.anchor};
        if (joint.link == Link::rod) {
            def.anchor_b = position_b;
        }
        if (joint.swing) {
            def.limits = {-*joint.swing, *joint.swing};
        }
        if (joint.motor) {
            def.motor = {joint.motor->speed, joint.motor->max_torque};
        }
        if (joint.hertz) {
            def.spring = {*joint.hertz, 0};
        }
        joints_.push_back({*must(world_.create_joint(def)), joint.motor.value_or(Motor{}).max_torque});
    }

    void add_body(const Body& body) {
        using instep::BodyType;
        constexpr std::array types{BodyType::static_body, BodyType::kinematic_body, BodyType::dynamic_body};
        instep::BodyDef def{.type = types[static_cast<int>(body.motion)],
                            .position = body.position,
                            .velocity = body.velocity,
                            .angular_velocity = body.spin};
        instep::ShapeDef material{
            .density = body.density, .friction = body.friction, .restitution = body.restitution};
        material.filter.group = static_cast<std::uint64_t>(body.group);
        material.filter.mask = body.collides ? material.filter.mask : 0;
        for (const Shape& shape : body.shapes) {
            if (!is_chain(shape)) {
                def.shapes.push_back(material);
                def.shapes.back().geometry = geometry_of(shape);
            }
        }
        bodies_.push_back(*must(world_.create_body(def)));
        for (const Shape& shape : body.shapes) {
            if (is_chain(shape)) {
                static_cast<void>(
                    must(world_.add_chain(bodies_.back(), shape.points, shape.form == Form::loop, material)));
            }
        }
    }

    instep::World world_;
    std::unique_ptr<instep::JobSystem> pool_;
    std::vector<instep::BodyId> bodies_;
    std::vector<MadeJoint> joints_;
    std::vector<instep::Character> characters_;  ///< By body.
    std::array<std::optional<instep::World>, slots> saves_;
    volatile std::uint64_t hash_ = 0;
};

}  // namespace

std::unique_ptr<Engine> load_instep(const Scene& scene, std::uint32_t rules, instep::Kernel kernel) {
    return std::make_unique<Instep>(scene, rules, kernel);
}

}  // namespace bench
