#pragma once

#include "simd/lanes_avx2.hpp"

#if INSTEP_HAS_AVX2

namespace instep::physics {

/// Eight lanes in one register. A product takes more work than in `EightLanes`, and all else half as much,
/// which suits the kernel of trees. It has only the operations that this uses.
struct PackedLanes {
    static constexpr std::size_t width = 8;

    __m256i lanes;

    static PackedLanes all(std::int32_t raw) { return {_mm256_set1_epi32(raw)}; }
    static PackedLanes load(const std::int32_t* from) {
        return {_mm256_load_si256(reinterpret_cast<const __m256i*>(from))};
    }
    void store(std::int32_t* into) const { _mm256_store_si256(reinterpret_cast<__m256i*>(into), lanes); }

    INSTEP_INLINE static LaneBodies<PackedLanes> gather(const Velocity* velocities,
                                                        const std::uint32_t* index) {
        const auto two = [&](std::size_t lane) {
            return _mm256_set_m128i(load_velocity(velocities[index[lane + 4]]),
                                    load_velocity(velocities[index[lane]]));
        };
        const __m256i first = two(0);
        const __m256i second = two(1);
        const __m256i third = two(2);
        const __m256i fourth = two(3);
        const __m256i low = _mm256_unpacklo_epi32(first, second);
        const __m256i high = _mm256_unpacklo_epi32(third, fourth);
        return {{_mm256_unpacklo_epi64(low, high)},
                {_mm256_unpackhi_epi64(low, high)},
                {_mm256_unpacklo_epi64(_mm256_unpackhi_epi32(first, second),
                                       _mm256_unpackhi_epi32(third, fourth))}};
    }

    INSTEP_INLINE static void scatter(Velocity* velocities, const std::uint32_t* index,
                                      const LaneBodies<PackedLanes>& bodies) {
        EightLanes::scatter(velocities, index, {bodies.x.spread(), bodies.y.spread(), bodies.spin.spread()});
    }

    struct Product {
        EightLanes::Product sum;

        friend Product operator+(Product a, Product b) { return {a.sum + b.sum}; }
        friend Product operator-(Product a, Product b) { return {a.sum - b.sum}; }

        template <int Bits>
        [[nodiscard]] PackedLanes rounded() const {
            static_assert(Bits <= 32);
            const __m256i half = _mm256_set1_epi64x((std::int64_t{1} << Bits) / 2);
            return {_mm256_blend_epi32(_mm256_srli_epi64(_mm256_add_epi64(sum.even, half), Bits),
                                       _mm256_slli_epi64(_mm256_add_epi64(sum.odd, half), 32 - Bits), 0xaa)};
        }
    };

    friend PackedLanes operator+(PackedLanes a, PackedLanes b) {
        return {_mm256_add_epi32(a.lanes, b.lanes)};
    }
    friend PackedLanes operator-(PackedLanes a, PackedLanes b) {
        return {_mm256_sub_epi32(a.lanes, b.lanes)};
    }
    friend Product operator*(PackedLanes a, PackedLanes b) { return {a.spread() * b.spread()}; }
    friend PackedLanes min(PackedLanes a, PackedLanes b) { return {_mm256_min_epi32(a.lanes, b.lanes)}; }
    friend PackedLanes max(PackedLanes a, PackedLanes b) { return {_mm256_max_epi32(a.lanes, b.lanes)}; }
    friend bool any_of(PackedLanes a) { return _mm256_testz_si256(a.lanes, a.lanes) == 0; }

    friend PackedLanes invert(PackedLanes a) {
        const EightLanes inverse = invert(a.spread());
        return {interleave(inverse.even, inverse.odd)};
    }

    friend PackedLanes pick(PackedLanes sign, PackedLanes a, PackedLanes b) {
        return {_mm256_blendv_epi8(b.lanes, a.lanes, _mm256_cmpgt_epi32(sign.lanes, _mm256_setzero_si256()))};
    }

private:
    [[nodiscard]] EightLanes spread() const { return {lanes, odd_to_even(lanes)}; }
};

}  // namespace instep::physics

#endif
