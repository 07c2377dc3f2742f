// The calls of World that concern it as a whole.
#include "base/checks.hpp"
#include "rules/known_rules.hpp"
#include "simd/dispatch.hpp"
#include "snapshot/snapshot.hpp"
#include "step/engine.hpp"
#include "world/awake_bodies.hpp"
#include "world/islands.hpp"
#include "world/validation.hpp"

namespace instep {

using namespace physics;

namespace {

void choose_settings(Engine& engine, const WorldDef& def) {
    engine.state.model.config.set(def, *known_rules[def.rules - 1]);
}

std::unique_ptr<Engine> default_engine() {
    auto engine = std::make_unique<Engine>();
    choose_settings(*engine, {});
    engine->state.model.config.kernel = best_kernel();
    return engine;
}

}  // namespace

const Engine& Access::empty_engine() {
    // It never changes, and is never destroyed, so that it outlasts every world.
    static const Engine* const empty = default_engine().release();
    return *empty;
}

Engine& Access::revive(World& world) {
    world.engine_ = default_engine();
    return *world.engine_;
}

World::World() : engine_(default_engine()) {}

Result<World> World::create(const WorldDef& def) {
    if (const Status status =
            first_failure({check_range("rules", def.rules, 1, newest_rules), check_world_settings(def)});
        !status) {
        return status.error();
    }
    World world;
    choose_settings(*world.engine_, def);
    return world;
}

World::World(const World& other) : engine_(std::make_unique<Engine>()) {
    engine_->state = state_of(other);
}

World::World(World&& other) noexcept = default;

World& World::operator=(const World& other) {
    if (this != &other) {
        Engine& engine = Access::engine(*this);
        engine.reset_contact_indices();
        engine.state = state_of(other);
    }
    return *this;
}

World& World::operator=(World&& other) noexcept {
    engine_.swap(other.engine_);
    return *this;
}

World::~World() = default;

void World::step() {
    profiled_step(nullptr);
}

void World::profiled_step(Profiler* profiler) {
    Engine& engine = Access::engine(*this);
    engine.reset_contact_indices();
    physics::step(engine.state, engine.memory, nullptr, profiler);
}

void World::parallel_step(JobSystem& jobs, Profiler* profiler) {
    Engine& engine = Access::engine(*this);
    engine.reset_contact_indices();
    physics::step(engine.state, engine.memory, &jobs, profiler);
}

std::uint64_t World::tick() const {
    return state_of(*this).tick;
}

const Events& World::events() const {
    return state_of(*this).events;
}

const WorldDef& World::settings() const {
    return model_of(*this).config.settings;
}

Status World::set_gravity(Vec2 gravity) {
    Model& model = model_of(*this);
    Status status = check_range("gravity", gravity, limits::max_gravity);
    if (status && gravity != model.config.settings.gravity) {
        model.config.settings.gravity = gravity;
        for (const BodyId id : bodies()) {
            if (model.bodies[id.index].is_simulated()) {
                physics::wake(model, id.index);
                refresh_sim(model.config, model.bodies, model.bodies[id.index].awake);
            }
        }
    }
    return status;
}

Kernel World::kernel() const {
    return model_of(*this).config.kernel;
}

Status World::set_kernel(Kernel kernel) {
    if (!is_available(kernel)) {
        return refusal({"kernel ", to_string(kernel), " is not available on this machine or in this build"});
    }
    model_of(*this).config.kernel = kernel;
    return {};
}

bool World::contains(BodyId id) const {
    return model_of(*this).bodies.holds(id);
}

bool World::contains(ShapeId id) const {
    return model_of(*this).bodies.shapes.holds(id);
}

bool World::contains(JointId id) const {
    return model_of(*this).joints.holds(id);
}

void Codec<World>::write(Writer& writer, const World& world) {
    write_world(writer, state_of(world));
}

void Codec<World>::read(Reader& reader, World& world) {
    World loaded;
    loaded.set_kernel(world.kernel());
    read_world(reader, state_of(loaded), known_rules);
    if (reader.ok()) {
        world = std::move(loaded);
    }
}

void Codec<World>::describe(Describer& describer, Label label, const World& world) {
    describe_world(describer, label, state_of(world));
}

}  // namespace instep
