#pragma once

#include <instep/core/views.hpp>

#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace instep::physics::drawing {

/// How far back a rollback can be followed, in ticks.
inline constexpr std::uint32_t track_memory = 128;

/// A body's centre of mass and its angle, or a difference of two.
struct CenterPose {
    Vec2 center;
    Angle angle;
};

/// What is remembered of a body, whatever its handle is.
struct Track {
    /// 0 for no body.
    std::uint64_t id = 0;
    BodyId body;
    std::uint32_t created = 0;
    std::uint32_t destroyed = 0;
    std::uint32_t teleported = 0;

    /// As it was on the tick of its creation.
    std::uint64_t tag = 0;
    Wide mass;
    Vec2 first_position;
    Vec2 first_velocity;

    /// The last frame that showed it, where the simulation had it then, and what is added to that.
    std::uint64_t frame = 0;
    CenterPose shown;
    CenterPose error;

    /// The next frame shows it exactly where it is.
    void snap() {
        frame = 0;
        error = {};
    }
};

/// Follows bodies through ticks that are undone and repeated. One that is older than the rollback keeps its
/// handle. One that the repeated ticks create again has to be recognised.
class BodyTracks {
public:
    explicit BodyTracks(const ViewOptions& options) : options_(options) {}

    /// Takes the bodies of a world as those of a tick. The ticks before it have been given, or are skipped.
    void follow(const World& world, std::uint32_t tick);
    /// All bodies are destroyed on this tick.
    void destroy_all(std::uint32_t tick);
    void undo_from(std::uint32_t tick);
    void clear();

    /// The last tick given and not undone.
    [[nodiscard]] std::optional<std::uint32_t> tick() const { return tick_; }
    /// By the index of their bodies, with gaps.
    [[nodiscard]] std::span<Track> living() { return living_; }

private:
    // Bodies that may be the same lie together: by tag, mass, and place and tick of creation.
    using Key = std::tuple<std::uint64_t, Wide, Fixed, Fixed, std::uint32_t>;
    using Undone = std::multimap<Key, Track>;

    [[nodiscard]] bool has_unique_tag(const Track& track) const {
        return options_.unique_tags && track.tag != 0;
    }
    [[nodiscard]] Key key_of(const Track& track) const;
    [[nodiscard]] Undone::iterator find_undone(const Track& created);
    Track create(const World& world, BodyId body, std::uint32_t tick);
    void destroy(Track& track, std::uint32_t tick);

    ViewOptions options_;
    std::optional<std::uint32_t> tick_;
    std::uint64_t last_id_ = 0;
    std::vector<Track> living_;
    // In the order of their destruction.
    std::vector<Track> destroyed_;
    Undone undone_;
};

}  // namespace instep::physics::drawing
