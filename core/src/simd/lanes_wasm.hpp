#pragma once

#include "simd/lanes.hpp"

// WebAssembly cannot ask for SIMD at run time, so a build has these lanes if it is compiled with -msimd128.
#ifdef __wasm_simd128__

#include <wasm_simd128.h>

namespace instep::physics {

/// Four lanes. The same four serve as the parts of one velocity.
struct WasmLanes {
    static constexpr std::size_t width = 4;
    using Body = WasmLanes;

    v128_t lanes;

    static WasmLanes all(std::int32_t raw) { return {wasm_i32x4_splat(raw)}; }
    static WasmLanes load(const std::int32_t* from) { return {wasm_v128_load(from)}; }
    static WasmLanes load(const Velocity& from) { return {wasm_v128_load(&from)}; }
    void store(std::int32_t* into) const { wasm_v128_store(into, lanes); }
    void store(Velocity& into) const { wasm_v128_store(&into, lanes); }

    void add_to(std::array<Speed, 4>& sum) const {
        wasm_v128_store(&sum[0], wasm_i64x2_add(wasm_v128_load(&sum[0]), wasm_i64x2_extend_low_i32x4(lanes)));
        wasm_v128_store(&sum[2],
                        wasm_i64x2_add(wasm_v128_load(&sum[2]), wasm_i64x2_extend_high_i32x4(lanes)));
    }

    /// The columns of four rows.
    INSTEP_INLINE static std::array<WasmLanes, 4> transpose(WasmLanes a, WasmLanes b, WasmLanes c,
                                                            WasmLanes d) {
        const v128_t ab_low = wasm_i32x4_shuffle(a.lanes, b.lanes, 0, 4, 1, 5);
        const v128_t cd_low = wasm_i32x4_shuffle(c.lanes, d.lanes, 0, 4, 1, 5);
        const v128_t ab_high = wasm_i32x4_shuffle(a.lanes, b.lanes, 2, 6, 3, 7);
        const v128_t cd_high = wasm_i32x4_shuffle(c.lanes, d.lanes, 2, 6, 3, 7);
        return {{{wasm_i64x2_shuffle(ab_low, cd_low, 0, 2)},
                 {wasm_i64x2_shuffle(ab_low, cd_low, 1, 3)},
                 {wasm_i64x2_shuffle(ab_high, cd_high, 0, 2)},
                 {wasm_i64x2_shuffle(ab_high, cd_high, 1, 3)}}};
    }

    INSTEP_INLINE static LaneBodies<WasmLanes> gather(const Velocity* velocities,
                                                      const std::uint32_t* index) {
        const auto parts = transpose(load(velocities[index[0]]), load(velocities[index[1]]),
                                     load(velocities[index[2]]), load(velocities[index[3]]));
        return {parts[0], parts[1], parts[2]};
    }

    INSTEP_INLINE static void scatter(Velocity* velocities, const std::uint32_t* index,
                                      const LaneBodies<WasmLanes>& bodies) {
        const auto rows = transpose(bodies.x, bodies.y, bodies.spin, all(0));
        Velocity spare;
        for (std::size_t lane = 0; lane < width; ++lane) {
            rows[lane].store(scatter_target(velocities, index[lane], spare));
        }
    }

    struct Product {
        v128_t low;
        v128_t high;

        template <int Bits>
        [[nodiscard]] WasmLanes rounded() const {
            if constexpr (Bits == 0) {
                return {wasm_i32x4_shuffle(low, high, 0, 2, 4, 6)};
            } else {
                // Only 32 bits of each result are kept, so the shift need not extend the sign.
                static_assert(Bits <= 32);
                const v128_t half = wasm_i64x2_splat(std::int64_t{1} << (Bits - 1));
                return Product{wasm_u64x2_shr(wasm_i64x2_add(low, half), Bits),
                               wasm_u64x2_shr(wasm_i64x2_add(high, half), Bits)}
                    .rounded<0>();
            }
        }

        friend Product operator+(Product a, Product b) {
            return {wasm_i64x2_add(a.low, b.low), wasm_i64x2_add(a.high, b.high)};
        }
        friend Product operator-(Product a, Product b) {
            return {wasm_i64x2_sub(a.low, b.low), wasm_i64x2_sub(a.high, b.high)};
        }
    };

    friend WasmLanes operator+(WasmLanes a, WasmLanes b) { return {wasm_i32x4_add(a.lanes, b.lanes)}; }
    friend WasmLanes operator-(WasmLanes a, WasmLanes b) { return {wasm_i32x4_sub(a.lanes, b.lanes)}; }
    friend Product operator*(WasmLanes a, WasmLanes b) {
        return {wasm_i64x2_extmul_low_i32x4(a.lanes, b.lanes),
                wasm_i64x2_extmul_high_i32x4(a.lanes, b.lanes)};
    }

    friend WasmLanes scale(WasmLanes factor, WasmLanes a) { return (factor * a).rounded<31>(); }
    friend WasmLanes invert(WasmLanes a) {
        std::array<std::int32_t, width> parts{};
        a.store(parts.data());
        for (std::int32_t& part : parts) {
            part = wrap(reciprocal<30>(Q<determinant_bits>{part})).raw;
        }
        return load(parts.data());
    }
    friend WasmLanes sixteenth(WasmLanes a) { return {wasm_i32x4_shr(a.lanes, 4)}; }
    friend WasmLanes min(WasmLanes a, WasmLanes b) { return {wasm_i32x4_min(a.lanes, b.lanes)}; }
    friend WasmLanes max(WasmLanes a, WasmLanes b) { return {wasm_i32x4_max(a.lanes, b.lanes)}; }
    friend WasmLanes pick(WasmLanes sign, WasmLanes a, WasmLanes b) {
        return {wasm_v128_bitselect(a.lanes, b.lanes, wasm_i32x4_gt(sign.lanes, all(0).lanes))};
    }
};

}  // namespace instep::physics

#endif
