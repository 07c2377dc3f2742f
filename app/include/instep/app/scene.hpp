#pragma once
#include <instep/core/detail/push_macros.hpp>

// Scene files: a world, and what is done to it on which tick, written in TOML. docs/scenes.md lists the keys.

#include <instep/core/explosion.hpp>
#include <instep/core/fields.hpp>
#include <instep/core/world.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace instep {

/// The newest version of the scene format.
inline constexpr std::uint32_t scene_format = 1;
/// The most bytes in a scene file.
inline constexpr std::size_t max_scene_bytes = std::size_t{16} << 20;
/// The deepest that brackets nest in a scene file, and the most parts of a dotted key.
inline constexpr int max_scene_nesting = 16;

/// A body of a scene.
struct SceneBody {
    /// Empty if the file gives none.
    std::string name;
    BodyId id;
};

/// An edit of a body, a joint or the world. Each member that is set stands for the `World` call of that name,
/// in that call's units, and they are made in this order.
struct SceneAction {
    /// It is done just before the step that leads to this tick, 1 or more.
    std::uint32_t tick = 1;
    /// What it concerns: at most one of the two.
    BodyId body;
    JointId joint;

    std::optional<Vec2> gravity;
    std::optional<BodyType> type;
    std::optional<Vec2> position;
    std::optional<Fixed> angle;
    std::optional<Vec2> velocity;
    std::optional<Fixed> angular_velocity;
    std::optional<WideVec2> impulse;
    std::optional<WideVec2> force;
    /// Where in the world `impulse` and `force` act; by default at the centre of mass.
    std::optional<Vec2> point;
    std::optional<Wide> angular_impulse;
    std::optional<Wide> torque;
    std::optional<Motor> motor;
    std::optional<Vec2> target;
    bool destroy = false;
    /// These three come before `destroy`. With `drive`, `position` and `angle` stand for `drive_to`.
    bool drive = false;
    std::optional<bool> enabled;
    std::optional<Explosion> explosion;

    /// `drive`, `enabled` and `explosion` are listed only if one of them is set.
    static void fields(auto& self, auto& f) {
        f("tick", self.tick);
        f("body", self.body);
        f("joint", self.joint);
        f("gravity", self.gravity);
        f("type", self.type);
        f("position", self.position);
        f("angle", self.angle);
        f("velocity", self.velocity);
        f("angular_velocity", self.angular_velocity);
        f("impulse", self.impulse);
        f("force", self.force);
        f("point", self.point);
        f("angular_impulse", self.angular_impulse);
        f("torque", self.torque);
        f("motor", self.motor);
        f("target", self.target);
        if constexpr (std::same_as<decltype(f), Writer&>) {
            write_flags(self, f);
        } else if constexpr (std::same_as<decltype(f), Reader&>) {
            read_flags(self, f);
        } else {
            f("destroy", self.destroy);
            if (is_extended(self)) {
                extended_fields(self, f);
            }
        }
    }

private:
    static bool is_extended(const SceneAction& action);
    static void write_flags(const SceneAction& action, Writer& writer);
    static void read_flags(SceneAction& action, Reader& reader);
    static void extended_fields(auto& self, auto& f) {
        f("drive", self.drive);
        f("enabled", self.enabled);
        f("explosion", self.explosion);
    }
};

/// Does those of the actions, which are ordered by tick, that are due before the world's next step. One whose
/// body or joint is gone does nothing.
void apply_actions(World& world, std::span<const SceneAction> actions);

/// What a scene file holds.
struct Scene {
    World world;
    /// In the order of the file.
    std::vector<SceneBody> bodies;
    /// Ordered by tick, then as in the file.
    std::vector<SceneAction> actions;
    /// Where a game may put its players, m.
    std::vector<Vec2> spawns;

    /// The body of that name, or a handle that names nothing. It searches the whole list.
    [[nodiscard]] BodyId find(std::string_view name) const;
};

/// Reads a scene from UTF-8 text. An error names `source`, the line, the key and the value.
Result<Scene> parse_scene(std::string_view text, std::string_view source = "scene");

/// Reads a scene file.
Result<Scene> load_scene(const std::filesystem::path& path);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
