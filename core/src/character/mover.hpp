#pragma once

#include "character/body_marks.hpp"
#include "character/capsule.hpp"
#include "character/forecast.hpp"
#include "query/local_queries.hpp"

#include <algorithm>

namespace instep::physics::character {

/// The gap left beyond the skin after a hit. It is more than rounding takes, so flush seams are never met.
inline constexpr Fixed clearance = Fixed::from_raw(8);
/// The most surfaces that one stretch of a move slides along.
inline constexpr int max_slides = 32;
/// The most overlaps that are undone one after another.
inline constexpr int max_recoveries = 8;
/// Two hits this near to each other are of one corner, m.
inline constexpr Fixed corner_size = 0.01_fx;
/// A surface whose normal points down by more than this sine is a ceiling.
inline constexpr Fixed ceiling_sine = 0.5_fx;
/// A dynamic body that has sunk this far into the capsule is wedged, and gives way no further.
inline constexpr Fixed wedged_depth = 0.02_fx;

/// Where a sweep of the capsule ends.
struct Hit {
    CharacterContact contact;
    /// The contact's normal in the character's frame.
    Vec2 normal;
    /// Of the middle.
    Vec2 position;
    Fixed distance;
    /// The share of the displacement that is left.
    Wide rest;
};

/// The vector less the part of it that leads into a surface.
Vec2 clip_to_surface(Vec2 vector, Vec2 normal);

/// Carries a character's capsule and skin through a world as it stands. Every move is swept, so none can end
/// in a shape or beyond one. Positions and contacts are in the world; displacements and velocities are in the
/// character's frame.
class Mover {
public:
    Mover(World& world, const CharacterDef& def, BodyId own, Vec2 start);

    [[nodiscard]] Vec2 to_local(Vec2 vector) const { return unrotate(frame_, vector); }
    [[nodiscard]] Vec2 to_world(Vec2 vector) const { return rotate(frame_, vector); }
    /// The centre of the capsule's lower end; and the normal of the ground, which there must be.
    [[nodiscard]] Vec2 foot() const { return position + to_world(foot_offset(*def_)); }
    [[nodiscard]] Vec2 ground_normal() const { return to_local(ground->normal); }

    /// Gets out of the static and kinematic shapes that reach deeper than a tolerance into its skin. Returns
    /// false if it is crushed.
    bool depenetrate(Fixed tolerance);
    /// Whether the straight way to here, from a place that it has left, leads through a shape.
    [[nodiscard]] bool cuts_corner(Vec2 from) const;
    /// Whether it is still so high in a one-way shape that this, or one beside it, could hold it.
    [[nodiscard]] bool is_passing_one_way() const;
    /// Whether it is in, or within a distance of, a one-way shape that lets it through, and stands on none.
    [[nodiscard]] bool is_behind_one_way(Fixed reach) const;

    /// Goes a distance to the right along the ground, which it may leave. Changes `velocity.x` when blocked.
    void walk(Fixed distance, Vec2& velocity);
    /// Makes a velocity that was meant along the ground into one that jumps off it, or drops through it.
    void jump(Vec2& velocity) const;
    void drop(Vec2& velocity) const;

    /// Goes through the air, and on along the ground if it lands. `carried` is whether the velocity is
    /// relative to moving ground.
    void fly(Vec2& velocity, bool carried);

    /// Goes along with the body that it stands on, or has just left. `ahead` is whether that is through the
    /// step to come, so that other moving bodies will not be where they stand.
    void ride(Vec2 displacement, const CharacterContact& platform, bool ahead);
    /// Gets out of the way of the bodies that the next step would bring into it, or takes them as its ground.
    /// `from` is where it was before it rode.
    void make_way(Vec2 from);

    Vec2 position;
    std::optional<CharacterContact> ground;
    std::optional<CharacterContact> wall;
    std::optional<CharacterContact> ceiling;
    /// Whether one-way shapes let it through.
    bool dropping = false;

private:
    // mover.cpp
    template <class Accept>
    [[nodiscard]] std::optional<Hit> sweep(Vec2 from, Vec2 displacement, const Accept& accept) const;
    [[nodiscard]] std::optional<Hit> sweep(Vec2 from, Vec2 displacement) const;
    template <class Accept>
    std::optional<Hit> slide(Vec2 displacement, const Accept& accept);
    [[nodiscard]] Vec2 offset(Vec2 from, Vec2 displacement) const;
    [[nodiscard]] Vec2 end_of_sweep(Vec2 from, Vec2 displacement) const;
    [[nodiscard]] Hit hit_of(const CastHit& hit) const;
    [[nodiscard]] bool ignores(ShapeId shape, BodyId body) const;
    [[nodiscard]] bool carries(const Hit& hit) const;
    [[nodiscard]] bool has_passed(ShapeId shape) const;
    [[nodiscard]] bool is_one_way(ShapeId shape) const;
    [[nodiscard]] Wide gap_to(ShapeId shape) const;
    [[nodiscard]] std::optional<Proximity> deepest(Vec2 place, const QueryFilter& filter) const;
    bool find_free_position();
    void record_contact(const Hit& hit);
    Fixed push(const Hit& hit, Vec2 direction, Fixed speed);

    // walking.cpp
    [[nodiscard]] bool walkable(Vec2 normal) const;
    [[nodiscard]] std::optional<Vec2> top_normal(const Hit& hit) const;
    [[nodiscard]] std::optional<Vec2> standing_normal(const Hit& hit) const;
    void stand_on(const Hit& hit, Vec2 normal);
    bool land(const Hit& hit);
    void snap_to_ground();
    void follow_crest(Vec2 from, Fixed stride);
    bool step_up(Fixed& distance);
    bool meet_obstacle(const Hit& hit, Fixed& distance, Vec2& velocity);

    // flying.cpp
    bool land_from_air(const Hit& hit, Vec2 velocity);
    [[nodiscard]] Vec2 along_surface(Vec2 vector, Vec2 normal) const;
    [[nodiscard]] Vec2 deflect(const Hit& hit, Vec2 velocity);
    [[nodiscard]] bool has_crossed_corner(Vec2 heading, Vec2 slid) const;
    void stop_in_corner(const Hit& one, const Hit& other, Vec2& velocity);

    // riding.cpp
    [[nodiscard]] bool blocks_ride(const Hit& hit, Vec2 displacement, const CharacterContact& platform,
                                   bool ahead) const;
    [[nodiscard]] std::optional<Hit> swept_intrusion(BodyId id, const Forecast& forecast, Vec2 from,
                                                     bool passed) const;
    [[nodiscard]] std::optional<Hit> turned_intrusion(BodyId id, const Forecast& forecast) const;
    [[nodiscard]] std::optional<Hit> intrusion(BodyId id, const BodyState& body, Vec2 from) const;
    void yield_to(const Hit& intrusion);

    World* world_;
    const CharacterDef* def_;
    Rotation frame_;
    QueryFilter filter_;
    mutable LocalQueries queries_;
    /// Where its body is.
    Vec2 origin_;
    Fixed min_ground_cosine_;
    std::uint32_t tick_rate_;
    /// The bodies that exclusions and its joints keep it from meeting.
    std::vector<BodyId> ignored_;
    /// The shapes that it went into because they will have drawn away, and where it was before.
    std::vector<ShapeId> passed_;
    Vec2 takeoff_;
    /// The bodies that it has pushed, each with the speed that this gave.
    std::vector<std::pair<BodyId, Fixed>> pushed_;
};

/// The first hit that `accept(hit)` lets count.
template <class Accept>
std::optional<Hit> Mover::sweep(Vec2 from, Vec2 displacement, const Accept& accept) const {
    const auto counts = [&](const Hit& hit) {
        return !ignores(hit.contact.shape, hit.contact.body) && !carries(hit) && accept(hit);
    };
    const Vec2 start = within_range(from);
    const Vec2 goal = offset(from, displacement);
    const std::optional<CastHit> first = queries_.cast(start, goal);
    if (!first) {
        return std::nullopt;
    }
    if (const Hit hit = hit_of(*first); counts(hit)) {
        return hit;
    }
    const std::vector<CastHit> all = queries_.cast_all(start, goal);
    for (std::size_t i = 1; i < all.size(); ++i) {
        if (const Hit hit = hit_of(all[i]); counts(hit)) {
            return hit;
        }
    }
    return std::nullopt;
}

/// Is moved by something else, along what is in the way. Returns the last ground that was.
template <class Accept>
std::optional<Hit> Mover::slide(Vec2 displacement, const Accept& accept) {
    const Vec2 wanted = displacement;
    std::optional<Hit> floor;
    for (int pass = 0; pass < max_recoveries && dot(displacement, wanted) > 0; ++pass) {
        const std::optional<Hit> hit = sweep(position, displacement, accept);
        if (!hit) {
            position = offset(position, displacement);
            break;
        }
        floor = walkable(hit->normal) ? hit : floor;
        position = offset(hit->position, hit->normal * clearance);
        displacement = clip_to_surface((displacement * hit->rest).to_vec2(), hit->normal);
    }
    return floor;
}

}  // namespace instep::physics::character
