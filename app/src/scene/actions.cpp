#include "scene/parts.hpp"

#include <instep/replay/text.hpp>

#include <algorithm>
#include <array>

namespace instep {
namespace app {
namespace {

/// Makes an action's calls, and gives each one's key and status to `outcome`.
void perform(World& world, const SceneAction& action, const auto& outcome) {
    const BodyId body = action.body;
    if (action.gravity) {
        outcome("gravity", world.set_gravity(*action.gravity));
    }
    if (action.type) {
        outcome("type", world.set_type(body, *action.type));
    }
    if (action.drive && world.contains(body)) {
        const BodyState now = *world.body(body);
        outcome("drive", world.drive_to(body, action.position.value_or(now.position),
                                        action.angle.value_or(now.angle)));
    } else if (action.angle && world.contains(body)) {
        const Vec2 position = action.position.value_or(world.body(body)->position);
        outcome("angle", world.set_transform(body, position, *action.angle));
    } else if (action.position) {
        outcome("position", world.set_position(body, *action.position));
    }
    if (action.velocity) {
        outcome("velocity", world.set_velocity(body, *action.velocity));
    }
    if (action.angular_velocity) {
        outcome("angular_velocity", world.set_angular_velocity(body, *action.angular_velocity));
    }
    if (action.impulse) {
        outcome("impulse", action.point ? world.apply_impulse(body, *action.impulse, *action.point)
                                        : world.apply_impulse(body, *action.impulse));
    }
    if (action.force) {
        outcome("force", action.point ? world.apply_force(body, *action.force, *action.point)
                                      : world.apply_force(body, *action.force));
    }
    if (action.angular_impulse) {
        outcome("angular_impulse", world.apply_angular_impulse(body, *action.angular_impulse));
    }
    if (action.torque) {
        outcome("torque", world.apply_torque(body, *action.torque));
    }
    if (action.motor) {
        outcome("motor", world.set_motor(action.joint, action.motor));
    }
    if (action.target) {
        outcome("target", world.set_target(action.joint, *action.target));
    }
    if (action.enabled) {
        outcome("enabled", world.set_enabled(body, *action.enabled));
    }
    if (action.explosion) {
        const auto hits = explode(world, *action.explosion);
        outcome("explosion", hits ? Status{} : hits.error());
    }
    if (action.destroy) {
        outcome("destroy", body ? world.destroy_body(body) : world.destroy_joint(action.joint));
    }
}

constexpr std::array<std::string_view, 12> body_action_keys{
    "type",  "position",        "angle",  "velocity", "angular_velocity", "impulse",
    "force", "angular_impulse", "torque", "drive",    "enabled",          "destroy"};
constexpr std::array<std::string_view, 3> joint_action_keys{"motor", "target", "destroy"};

void require_any_of(const Table& table, std::string_view subject, std::span<const std::string_view> keys) {
    if (std::none_of(keys.begin(), keys.end(), [&](std::string_view key) { return table.has(key); })) {
        table.fail(subject, "the action does nothing to it; add a key such as " + std::string(keys[1]));
    }
}

std::optional<Explosion> read_explosion(const Table& action) {
    const std::optional<Table> table = action.table("explosion", "an explosion");
    if (!table) {
        return std::nullopt;
    }
    table->allow({"position", "radius", "falloff", "impulse_per_length"});
    Explosion explosion;
    explosion.position = table->required<Vec2>("position");
    explosion.radius = table->required<Fixed>("radius");
    table->read("falloff", explosion.falloff);
    explosion.impulse_per_length = table->required<Wide>("impulse_per_length");
    return explosion;
}

SceneAction read_action(const Table& table, const Names<BodyId>& bodies, const Names<JointId>& joints) {
    SceneAction action;
    if (table.has("joint")) {
        table.allow({"tick", "joint"}, joint_action_keys);
        require_any_of(table, "joint", joint_action_keys);
        const auto name = table.required<std::string>("joint");
        if (!joints.contains(name)) {
            table.fail("joint", "no joint is named " + in_quotes(name));
        }
        action.joint = joints.at(name);
    } else if ((table.has("gravity") || table.has("explosion")) && !table.has("body")) {
        table.allow({"tick", "gravity", "explosion"});
    } else {
        table.allow({"tick", "body", "point"}, body_action_keys);
        action.body = named_body(table, "body", table.required<std::string>("body"), bodies);
        require_any_of(table, "body", body_action_keys);
    }
    action.tick = table.required<std::uint32_t>("tick");
    if (action.tick == 0) {
        table.fail("tick", "the first step leads to tick 1");
    }
    if (table.has("type")) {
        action.type = read_body_type(table);
    }
    table.read("gravity", action.gravity);
    table.read("position", action.position);
    table.read("angle", action.angle);
    table.read("velocity", action.velocity);
    table.read("angular_velocity", action.angular_velocity);
    table.read("impulse", action.impulse);
    table.read("force", action.force);
    table.read("point", action.point);
    table.read("angular_impulse", action.angular_impulse);
    table.read("torque", action.torque);
    action.motor = read_motor(table);
    table.read("target", action.target);
    table.read("destroy", action.destroy);
    table.read("drive", action.drive);
    table.read("enabled", action.enabled);
    action.explosion = read_explosion(table);
    if (action.point && !action.impulse && !action.force) {
        table.fail("point", "it is where an impulse or a force acts, and the action has neither");
    }
    return action;
}

}  // namespace

std::vector<SceneAction> read_actions(std::span<const Table> tables, const Names<BodyId>& bodies,
                                      const Names<JointId>& joints, World world) {
    std::multimap<std::uint32_t, std::pair<SceneAction, const Table*>> by_tick;
    for (const Table& table : tables) {
        const SceneAction action = read_action(table, bodies, joints);
        by_tick.emplace(action.tick, std::pair(action, &table));
    }
    std::vector<SceneAction> actions;
    for (const auto& entry : by_tick) {
        const SceneAction& action = entry.second.first;
        const Table& table = *entry.second.second;
        if ((action.body && !world.contains(action.body)) ||
            (action.joint && !world.contains(action.joint))) {
            table.fail(action.body ? "body" : "joint", "an earlier action has destroyed it");
        }
        perform(world, action, [&](std::string_view key, const Status& status) { table.check(status, key); });
        actions.push_back(action);
    }
    return actions;
}

}  // namespace app

void apply_actions(World& world, std::span<const SceneAction> actions) {
    const std::uint64_t next = world.tick() + 1;
    auto due = std::partition_point(actions.begin(), actions.end(),
                                    [&](const SceneAction& action) { return action.tick < next; });
    for (; due != actions.end() && due->tick == next; ++due) {
        app::perform(world, *due, [](std::string_view /*key*/, const Status& /*status*/) {});
    }
}

}  // namespace instep
