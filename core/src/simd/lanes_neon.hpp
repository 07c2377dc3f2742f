#pragma once

#include "simd/lanes.hpp"

#if INSTEP_HAS_NEON

#include <arm_neon.h>

namespace instep::physics {

/// Four lanes. The same four serve as the parts of one velocity.
struct FourLanes {
    static constexpr std::size_t width = 4;
    using Body = FourLanes;

    int32x4_t lanes;

    static FourLanes all(std::int32_t raw) { return {vdupq_n_s32(raw)}; }
    static FourLanes load(const std::int32_t* from) { return {vld1q_s32(from)}; }
    static FourLanes load(const Velocity& from) { return load(reinterpret_cast<const std::int32_t*>(&from)); }
    void store(std::int32_t* into) const { vst1q_s32(into, lanes); }
    void store(Velocity& into) const { store(reinterpret_cast<std::int32_t*>(&into)); }

    void add_to(std::array<Speed, 4>& sum) const {
        auto* words = reinterpret_cast<std::int64_t*>(&sum);
        vst1q_s64(words, vaddw_s32(vld1q_s64(words), vget_low_s32(lanes)));
        vst1q_s64(words + 2, vaddw_high_s32(vld1q_s64(words + 2), lanes));
    }

    /// The columns of four rows.
    INSTEP_INLINE static std::array<FourLanes, 4> transpose(FourLanes a, FourLanes b, FourLanes c,
                                                            FourLanes d) {
        const int32x4x2_t upper = vzipq_s32(a.lanes, c.lanes);
        const int32x4x2_t lower = vzipq_s32(b.lanes, d.lanes);
        const int32x4x2_t left = vzipq_s32(upper.val[0], lower.val[0]);
        const int32x4x2_t right = vzipq_s32(upper.val[1], lower.val[1]);
        return {{{left.val[0]}, {left.val[1]}, {right.val[0]}, {right.val[1]}}};
    }

    INSTEP_INLINE static LaneBodies<FourLanes> gather(const Velocity* velocities,
                                                      const std::uint32_t* index) {
        const auto parts = transpose(load(velocities[index[0]]), load(velocities[index[1]]),
                                     load(velocities[index[2]]), load(velocities[index[3]]));
        return {parts[0], parts[1], parts[2]};
    }

    INSTEP_INLINE static void scatter(Velocity* velocities, const std::uint32_t* index,
                                      const LaneBodies<FourLanes>& bodies) {
        const auto rows = transpose(bodies.x, bodies.y, bodies.spin, all(0));
        Velocity spare;
        for (std::size_t lane = 0; lane < width; ++lane) {
            rows[lane].store(scatter_target(velocities, index[lane], spare));
        }
    }

    // Compilers take signed vector sums not to overflow, so sums are made unsigned.
    struct Product {
        uint64x2_t low;
        uint64x2_t high;

        template <int Bits>
        [[nodiscard]] FourLanes rounded() const {
            if constexpr (Bits == 0) {
                return {vreinterpretq_s32_u32(vmovn_high_u64(vmovn_u64(low), high))};
            } else {
                return {vreinterpretq_s32_u32(vrshrn_high_n_u64(vrshrn_n_u64(low, Bits), high, Bits))};
            }
        }

        friend Product operator+(Product a, Product b) {
            return {vaddq_u64(a.low, b.low), vaddq_u64(a.high, b.high)};
        }
        friend Product operator-(Product a, Product b) {
            return {vsubq_u64(a.low, b.low), vsubq_u64(a.high, b.high)};
        }
    };

    [[nodiscard]] uint32x4_t bits() const { return vreinterpretq_u32_s32(lanes); }

    friend FourLanes operator+(FourLanes a, FourLanes b) {
        return {vreinterpretq_s32_u32(vaddq_u32(a.bits(), b.bits()))};
    }
    friend FourLanes operator-(FourLanes a, FourLanes b) {
        return {vreinterpretq_s32_u32(vsubq_u32(a.bits(), b.bits()))};
    }

    friend Product operator*(FourLanes a, FourLanes b) {
        return {vreinterpretq_u64_s64(vmull_s32(vget_low_s32(a.lanes), vget_low_s32(b.lanes))),
                vreinterpretq_u64_s64(vmull_high_s32(a.lanes, b.lanes))};
    }

    /// The instruction saturates only if both operands are the most negative number, and a factor never is.
    friend FourLanes scale(FourLanes factor, FourLanes a) { return {vqrdmulhq_s32(factor.lanes, a.lanes)}; }
    friend FourLanes invert(FourLanes a) {
        std::array<std::int32_t, width> parts{};
        a.store(parts.data());
        for (std::int32_t& part : parts) {
            part = wrap(reciprocal<30>(Q<determinant_bits>{part})).raw;
        }
        return load(parts.data());
    }
    friend FourLanes sixteenth(FourLanes a) { return {vshrq_n_s32(a.lanes, 4)}; }
    friend FourLanes min(FourLanes a, FourLanes b) { return {vminq_s32(a.lanes, b.lanes)}; }
    friend FourLanes max(FourLanes a, FourLanes b) { return {vmaxq_s32(a.lanes, b.lanes)}; }
    friend FourLanes pick(FourLanes sign, FourLanes a, FourLanes b) {
        return {vbslq_s32(vcgtzq_s32(sign.lanes), a.lanes, b.lanes)};
    }
};

}  // namespace instep::physics

#endif
