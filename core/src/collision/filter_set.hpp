#pragma once

#include <instep/core/shape.hpp>

namespace instep::physics {

/// A search of a tree that has come to so many leaves may be in a crowd. Only then is it worth the time to
/// read which filters lie below each node.
inline constexpr std::uint32_t crowd_size = 16;

/// What one shape may meet, as its filter and its kind say; or the same for any of several.
struct FilterSet {
    /// The kinds of shape.
    static constexpr std::uint8_t dynamic_solid = 1;
    static constexpr std::uint8_t other_solid = 2;
    static constexpr std::uint8_t sensor = 4;
    /// No shape is of this kind. A search for what may shove a character is, and meets the solids that are
    /// `shoving`.
    static constexpr std::uint8_t shoved = 8;

    /// The unions of their bits, and the group if they all have the same. The default is the empty set.
    std::uint64_t category = 0;
    std::uint64_t mask = 0;
    std::uint64_t group = 0;
    std::uint8_t kinds = 0;
    std::uint8_t kinds_met = 0;

    friend constexpr bool operator==(const FilterSet&, const FilterSet&) = default;

    static constexpr FilterSet of(const Filter& filter, bool is_sensor, bool is_dynamic,
                                  bool shoving = false) {
        constexpr std::uint8_t all = dynamic_solid | other_solid | sensor;
        const std::uint8_t kind = is_sensor ? sensor : (is_dynamic ? dynamic_solid : other_solid);
        return {filter.category, filter.mask, filter.group, kind,
                static_cast<std::uint8_t>((kind == dynamic_solid ? all : all - kind) |
                                          (shoving && !is_sensor ? shoved : 0))};
    }

    /// False only if no shape of the one set meets any of the other.
    [[nodiscard]] constexpr bool may_meet(const FilterSet& other) const {
        const auto bit = [](bool condition) { return condition ? 1U : 0U; };
        return (bit((category & other.mask) != 0) & bit((mask & other.category) != 0) &
                (bit(group == 0) | bit(group != other.group)) & bit((kinds_met & other.kinds) != 0)) != 0;
    }

    [[nodiscard]] constexpr FilterSet merged(const FilterSet& other) const {
        if (kinds == 0 || other.kinds == 0) {
            return kinds == 0 ? other : *this;
        }
        return {category | other.category, mask | other.mask, group == other.group ? group : 0,
                static_cast<std::uint8_t>(kinds | other.kinds),
                static_cast<std::uint8_t>(kinds_met | other.kinds_met)};
    }
};

}  // namespace instep::physics
