#include "geometry/checks.hpp"
#include "solver/dispatch.hpp"
#include "step/stages.hpp"
#include "world/residence.hpp"

namespace instep {

using physics::Engine;

World::World() : engine_(std::make_unique<Engine>()) {
    physics::configure(*engine_, {});
    set_kernel(best_kernel());
}

Result<World> World::create(const WorldDef& def) {
    if (const Status sound = physics::check(def); !sound) {
        return sound.error();
    }
    World world;
    physics::configure(*world.engine_, def);
    return world;
}

World::World(const World& other) : engine_(std::make_unique<Engine>()) {
    *this = other;
}

World::World(World&& other) noexcept : World() {
    engine_.swap(other.engine_);
}

World& World::operator=(const World& other) {
    if (this != &other) {
        static_cast<physics::State&>(*engine_) = static_cast<const physics::State&>(*other.engine_);
        static_cast<physics::Caches&>(*engine_) = static_cast<const physics::Caches&>(*other.engine_);
    }
    return *this;
}

World& World::operator=(World&& other) noexcept {
    engine_.swap(other.engine_);
    return *this;
}

World::~World() = default;

void World::step() {
    physics::step(*engine_);
}

std::uint64_t World::tick() const {
    return engine_->tick;
}

const Events& World::events() const {
    return engine_->events;
}

const WorldDef& World::settings() const {
    return engine_->settings;
}

Status World::set_gravity(Vec2 gravity) {
    Status sound = physics::check_range("gravity", gravity, limits::max_gravity);
    if (sound && gravity != engine_->settings.gravity) {
        engine_->settings.gravity = gravity;
        for (const BodyId id : bodies()) {
            if (!engine_->bodies[id.index].is_static()) {
                physics::wake(*engine_, id.index);
                physics::refresh_cache(*engine_, engine_->bodies[id.index].awake);
            }
        }
    }
    return sound;
}

Kernel World::kernel() const {
    return engine_->kernel;
}

Status World::set_kernel(Kernel kernel) {
    const physics::Kernels* kernels = physics::find_kernels(kernel);
    if (kernels == nullptr) {
        return physics::refusal(
            {"kernel ", to_string(kernel), " is not available on this machine or in this build"});
    }
    engine_->kernel = kernel;
    engine_->kernels = kernels;
    return {};
}

bool World::contains(BodyId id) const {
    return engine_->bodies.holds(id);
}

bool World::contains(ShapeId id) const {
    return engine_->shapes.holds(id);
}

bool World::contains(JointId id) const {
    return engine_->joints.holds(id);
}

}  // namespace instep
