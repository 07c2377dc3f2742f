#pragma once

#include <instep/core/world.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "scene.hpp"

namespace bench {

struct Pose {
    double x = 0;
    double y = 0;
    double angle = 0;
};

/// A scene loaded into one physics engine. Bodies are numbered as in the scene.
class Engine {
public:
    virtual ~Engine() = default;

    virtual void step() = 0;
    virtual void set_velocity(std::size_t body, Vec2 velocity) = 0;
    virtual Pose pose(std::size_t body) = 0;

    /// The share of the ray before its first hit, or 1.
    virtual double cast(const Ray& ray) = 0;
};

/// An engine that loads every scene, and can go back in time.
class FullEngine : public Engine {
public:
    /// One more than the ticks of a rollback frame.
    static constexpr std::size_t slots = 9;

    virtual void set_motor_speed(std::size_t joint, Fixed speed) = 0;
    virtual void carve(const Crater& crater) = 0;

    /// Moves a character for one tick, under gravity. On the ground it leaps up at `wish.y`.
    virtual void walk(std::size_t body, Vec2 wish) = 0;

    virtual void save(std::size_t slot) = 0;
    virtual void restore(std::size_t slot) = 0;

    /// Hashes the whole state, if the engine can.
    virtual void hash() = 0;

    /// The size of a snapshot that could be sent or stored.
    virtual std::size_t snapshot_bytes() = 0;
};

std::unique_ptr<Engine> load_instep(const Scene& scene, std::uint32_t rules, instep::Kernel kernel);
std::unique_ptr<Engine> load_box2d3(const Scene& scene);
[[gnu::visibility("default")]] std::unique_ptr<Engine> load_box2d2(const Scene& scene);
std::unique_ptr<Engine> load_chipmunk(const Scene& scene);

}  // namespace bench
