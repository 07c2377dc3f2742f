#include "scene/parts.hpp"

#include <instep/replay/text.hpp>

#include <array>
#include <tuple>

namespace instep::app {
namespace {

JointType read_joint_type(const Table& table) {
    constexpr std::array<std::string_view, 6> words{"distance", "revolute", "prismatic",
                                                    "weld",     "wheel",    "target"};
    constexpr std::array types{JointType::distance, JointType::revolute, JointType::prismatic,
                               JointType::weld,     JointType::wheel,    JointType::target};
    return types[table.choice("type", words)];
}

void read_ends(const Table& table, const Names<BodyId>& bodies, JointDef& def) {
    const auto names = table.required<std::vector<std::string>>("bodies");
    if (names.size() > 2) {
        table.fail("bodies", "a joint holds two bodies, or one to the world");
    }
    if (names.size() == 2) {
        def.body_a = named_body(table, "bodies", names.front(), bodies);
    }
    def.body_b = named_body(table, "bodies", names.back(), bodies);

    if (def.type != JointType::distance && !table.has("anchors")) {
        def.anchor = table.required<Vec2>("anchor");
    } else if (table.has("anchor")) {
        table.fail("anchor", "this joint takes anchors = [[x, y], [x, y]] alone");
    } else {
        std::tie(def.anchor, def.anchor_b) = table.two_points("anchors");
    }
}

}  // namespace

BodyId named_body(const Table& table, std::string_view key, const std::string& name,
                  const Names<BodyId>& bodies) {
    const auto found = bodies.find(name);
    if (found == bodies.end()) {
        table.fail(key, "no body is named " + in_quotes(name));
    }
    return found->second;
}

std::optional<Motor> read_motor(const Table& table) {
    const std::optional<Table> motor = table.table("motor", "a motor");
    if (!motor) {
        return std::nullopt;
    }
    motor->allow({"speed", "max_force"});
    return Motor{motor->get("speed", Fixed{}), motor->required<Wide>("max_force")};
}

JointId read_joint(const Table& table, const Names<BodyId>& bodies, World& world) {
    table.allow({"name", "type", "bodies", "anchor", "anchors", "axis", "rest", "limits", "motor", "spring",
                 "max_force", "break_force", "break_torque", "collide", "tag"});
    JointDef def;
    def.type = read_joint_type(table);
    read_ends(table, bodies, def);
    table.read("axis", def.axis);
    table.read("rest", def.rest);
    if (table.has("limits")) {
        const auto range = table.required<Vec2>("limits");
        def.limits = JointLimits{range.x, range.y};
    }
    def.motor = read_motor(table);
    if (const std::optional<Table> spring = table.table("spring", "a spring")) {
        spring->allow({"hertz", "damping"});
        def.spring = Spring{spring->get("hertz", Spring{}.hertz), spring->get("damping", Spring{}.damping)};
    }
    table.read("max_force", def.max_force);
    table.read("break_force", def.break_force);
    table.read("break_torque", def.break_torque);
    table.read("collide", def.collide);
    def.tag = table.get("tag", Bits{}).value;

    const Result<JointId> joint = world.create_joint(def);
    if (!joint) {
        const std::string& message = joint.error().message;
        const char* fallback = message.starts_with("anchor") ? "anchors" : "type";
        table.fail_with(joint.error(), message.starts_with("bod") ? "bodies" : fallback);
    }
    return *joint;
}

}  // namespace instep::app
