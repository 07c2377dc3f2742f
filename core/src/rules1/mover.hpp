#pragma once

#include <instep/core/character.hpp>
#include <instep/core/queries.hpp>

namespace instep::physics::rules1::walking {

/// A character's capsule, grown by a margin.
Geometry capsule_of(const CharacterDef& def, Fixed margin);

/// From a character's middle to the centre of its lower end.
inline Vec2 foot_offset(const CharacterDef& def) {
    return {0, def.radius - def.height / 2};
}

/// The solid shapes that a character meets.
inline QueryFilter filter_of(const CharacterDef& def, BodyId own) {
    return {
        .mask = def.filter.mask, .category = def.filter.category, .group = def.filter.group, .ignore = own};
}

/// Carries a character's capsule and skin through a world as it stands. Every move is swept, so none can end
/// in a shape or beyond one.
class Mover {
public:
    Mover(World& world, const CharacterDef& def, BodyId own, Vec2 start);

    /// Goes along with the ground's body.
    void follow_platform(Vec2 displacement, BodyId platform);
    /// Gets out of static and kinematic shapes. Returns whether it did.
    bool depenetrate();
    /// Goes a distance to the right along the ground, which it may leave. Changes `velocity.x` when blocked.
    void walk(Fixed distance, Vec2& velocity);
    /// Goes through the air, and on along the ground if it lands. `carried` is whether the velocity is
    /// relative to moving ground.
    void move_in_air(Vec2& velocity, bool carried);
    /// Takes as its ground a kinematic body that the next step will lift through its feet, where a one-way
    /// platform would lose it. `own_rise` is its own or its ground's speed up. Returns its height above the
    /// body.
    Fixed board_rising_ground(Fixed own_rise);
    /// Whether a one-way shape would hold it if it were not dropping.
    [[nodiscard]] bool touches_one_way() const;

    Vec2 position;
    std::optional<CharacterContact> ground;
    std::optional<CharacterContact> wall;
    std::optional<CharacterContact> ceiling;
    /// Whether one-way shapes let it through.
    bool dropping = false;

private:
    template <class Accept>
    [[nodiscard]] std::optional<CastHit> sweep(Vec2 from, Vec2 displacement, const Accept& accept) const;
    [[nodiscard]] std::optional<CastHit> sweep(Vec2 from, Vec2 displacement) const;
    template <class Accept>
    void slide(Vec2 displacement, const Accept& accept);
    void stop_at(const CastHit& hit);
    void stand_on(const CastHit& hit, Vec2 normal);
    void record_contact(const CastHit& hit);

    [[nodiscard]] bool drops_through(ShapeId shape) const;
    [[nodiscard]] std::optional<Proximity> deepest(Vec2 target, const QueryFilter& filter) const;
    bool find_free_position();

    [[nodiscard]] bool walkable(Vec2 normal) const;
    [[nodiscard]] std::optional<Vec2> ground_normal(const CastHit& hit) const;
    bool land(const CastHit& hit);
    void snap_to_ground();
    bool step_up(Fixed distance);
    Vec2 deflect(const CastHit& hit, Vec2 displacement, Vec2& velocity);
    Fixed push(const CastHit& hit, Vec2 direction, Fixed speed);

    World* world_;
    const CharacterDef* def_;
    QueryFilter filter_;
    /// Its position is set for each query.
    mutable Probe probe_;
    Fixed min_ground_cosine_;
    std::uint32_t tick_rate_;
};

}  // namespace instep::physics::rules1::walking
