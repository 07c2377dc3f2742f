#pragma once

#include "simd/lanes.hpp"

namespace instep::physics {

/// One lane in plain integers. The other kinds must give the same bits as this.
struct OneLane {
    static constexpr std::size_t width = 1;

    Packed<0> value;

    static OneLane all(std::int32_t raw) { return {{raw}}; }
    static OneLane load(const std::int32_t* from) { return {{*from}}; }
    void store(std::int32_t* into) const { *into = value.raw; }

    static LaneBodies<OneLane> gather(const Velocity* velocities, const std::uint32_t* index) {
        const Velocity& velocity = velocities[*index];
        return {all(velocity.x.raw), all(velocity.y.raw), all(velocity.spin.raw)};
    }

    static void scatter(Velocity* velocities, const std::uint32_t* index, const LaneBodies<OneLane>& body) {
        if (*index != 0) {
            body.x.store(&velocities[*index].x.raw);
            body.y.store(&velocities[*index].y.raw);
            body.spin.store(&velocities[*index].spin.raw);
        }
    }

    struct Product {
        Q<0> value;

        template <int Bits>
        [[nodiscard]] OneLane rounded() const {
            return {wrap(to<0>(Q<Bits>{value.raw}))};
        }

        friend Product operator+(Product a, Product b) { return {a.value + b.value}; }
        friend Product operator-(Product a, Product b) { return {a.value - b.value}; }
    };

    friend OneLane operator+(OneLane a, OneLane b) { return {wrap(a.value + b.value)}; }
    friend OneLane operator-(OneLane a, OneLane b) { return {wrap(a.value - b.value)}; }
    friend Product operator*(OneLane a, OneLane b) { return {a.value * b.value}; }
    friend OneLane scale(OneLane factor, OneLane a) {
        return {wrap(to<0>(Packed<31>{factor.value.raw} * a.value))};
    }
    friend OneLane invert(OneLane a) {
        return all(wrap(reciprocal<30>(Q<determinant_bits>{a.value.raw})).raw);
    }
    friend OneLane sixteenth(OneLane a) { return {wrap(scaled(a.value, -4))}; }
    friend OneLane min(OneLane a, OneLane b) { return b.value < a.value ? b : a; }
    friend OneLane max(OneLane a, OneLane b) { return a.value < b.value ? b : a; }
    friend OneLane pick(OneLane sign, OneLane a, OneLane b) { return sign.value.raw > 0 ? a : b; }

    struct Body;
};

struct OneLane::Body {
    OneLane x;
    OneLane y;
    OneLane spin;

    static Body load(const Velocity& from) { return {all(from.x.raw), all(from.y.raw), all(from.spin.raw)}; }
    void store(Velocity& into) const { into = {{x.value.raw}, {y.value.raw}, {spin.value.raw}, {}}; }

    void add_to(std::array<Speed, 4>& sum) const {
        sum[0] += Speed{x.value.raw};
        sum[1] += Speed{y.value.raw};
        sum[2] += Speed{spin.value.raw};
    }

    friend Body operator+(Body a, Body b) { return {a.x + b.x, a.y + b.y, a.spin + b.spin}; }
    friend Body operator-(Body a, Body b) { return {a.x - b.x, a.y - b.y, a.spin - b.spin}; }
    friend Body min(Body a, Body b) { return {min(a.x, b.x), min(a.y, b.y), min(a.spin, b.spin)}; }
    friend Body max(Body a, Body b) { return {max(a.x, b.x), max(a.y, b.y), max(a.spin, b.spin)}; }
};

}  // namespace instep::physics
