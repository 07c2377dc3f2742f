#pragma once

#include "simd/lanes.hpp"

// Only for files named *_avx2.cpp, which are compiled for AVX2 and run only where the processor has it.
#if INSTEP_HAS_AVX2

#include <immintrin.h>

namespace instep::physics {

inline __m128i load_velocity(const Velocity& from) {
    return _mm_load_si128(reinterpret_cast<const __m128i*>(&from));
}

inline void store_velocity(Velocity& into, __m128i parts) {
    _mm_store_si128(reinterpret_cast<__m128i*>(&into), parts);
}

inline __m256i odd_to_even(__m256i lanes) {
    return _mm256_castps_si256(_mm256_movehdup_ps(_mm256_castsi256_ps(lanes)));
}

/// The low halves of the 64-bit words of two registers, in turn.
inline __m256i interleave(__m256i even, __m256i odd) {
    return _mm256_blend_epi32(even, _mm256_shuffle_epi32(odd, 0xa0), 0xaa);
}

/// Eight lanes. AVX2 multiplies only the low halves of 64-bit words, so the even and the odd lanes each have
/// a register of such words, whose high halves mean nothing. They are joined only to be stored.
struct EightLanes {
    static constexpr std::size_t width = 8;

    __m256i even;
    __m256i odd;

    static EightLanes all(std::int32_t raw) { return {_mm256_set1_epi32(raw), _mm256_set1_epi32(raw)}; }

    static EightLanes load(const std::int32_t* from) {
        const __m256i lanes = _mm256_load_si256(reinterpret_cast<const __m256i*>(from));
        return {lanes, odd_to_even(lanes)};
    }

    void store(std::int32_t* into) const {
        _mm256_store_si256(reinterpret_cast<__m256i*>(into), interleave(even, odd));
    }

    INSTEP_INLINE static LaneBodies<EightLanes> gather(const Velocity* velocities,
                                                       const std::uint32_t* index) {
        const auto two = [&](std::size_t lane) {
            return _mm256_set_m128i(load_velocity(velocities[index[lane + 4]]),
                                    load_velocity(velocities[index[lane]]));
        };
        const __m256i first = two(0);
        const __m256i second = two(1);
        const __m256i third = two(2);
        const __m256i fourth = two(3);
        const EightLanes linear{_mm256_unpacklo_epi64(first, third), _mm256_unpacklo_epi64(second, fourth)};
        return {linear,
                {odd_to_even(linear.even), odd_to_even(linear.odd)},
                {_mm256_unpackhi_epi64(first, third), _mm256_unpackhi_epi64(second, fourth)}};
    }

    /// The spare part of each velocity is left with whatever lay beside the spin.
    INSTEP_INLINE static void scatter(Velocity* velocities, const std::uint32_t* index,
                                      const LaneBodies<EightLanes>& bodies) {
        Velocity spare;
        const auto two = [&](std::size_t lane, __m256i parts) {
            store_velocity(scatter_target(velocities, index[lane], spare), _mm256_castsi256_si128(parts));
            store_velocity(scatter_target(velocities, index[lane + 4], spare),
                           _mm256_extracti128_si256(parts, 1));
        };
        const EightLanes linear{interleave(bodies.x.even, bodies.y.even),
                                interleave(bodies.x.odd, bodies.y.odd)};
        two(0, _mm256_unpacklo_epi64(linear.even, bodies.spin.even));
        two(1, _mm256_unpacklo_epi64(linear.odd, bodies.spin.odd));
        two(2, _mm256_unpackhi_epi64(linear.even, bodies.spin.even));
        two(3, _mm256_unpackhi_epi64(linear.odd, bodies.spin.odd));
    }

    struct Product {
        __m256i even;
        __m256i odd;

        friend Product operator+(Product a, Product b) {
            return {_mm256_add_epi64(a.even, b.even), _mm256_add_epi64(a.odd, b.odd)};
        }
        friend Product operator-(Product a, Product b) {
            return {_mm256_sub_epi64(a.even, b.even), _mm256_sub_epi64(a.odd, b.odd)};
        }

        template <int Bits>
        [[nodiscard]] EightLanes rounded() const {
            if constexpr (Bits == 0) {
                return {even, odd};
            } else {
                const __m256i half = _mm256_set1_epi64x(std::int64_t{1} << (Bits - 1));
                return {_mm256_srli_epi64(_mm256_add_epi64(even, half), Bits),
                        _mm256_srli_epi64(_mm256_add_epi64(odd, half), Bits)};
            }
        }
    };

    friend EightLanes operator+(EightLanes a, EightLanes b) {
        return {_mm256_add_epi32(a.even, b.even), _mm256_add_epi32(a.odd, b.odd)};
    }
    friend EightLanes operator-(EightLanes a, EightLanes b) {
        return {_mm256_sub_epi32(a.even, b.even), _mm256_sub_epi32(a.odd, b.odd)};
    }
    friend Product operator*(EightLanes a, EightLanes b) {
        return {_mm256_mul_epi32(a.even, b.even), _mm256_mul_epi32(a.odd, b.odd)};
    }
    friend EightLanes scale(EightLanes factor, EightLanes a) { return (factor * a).rounded<31>(); }
    friend EightLanes sixteenth(EightLanes a) {
        return {_mm256_srai_epi32(a.even, 4), _mm256_srai_epi32(a.odd, 4)};
    }
    friend EightLanes min(EightLanes a, EightLanes b) {
        return {_mm256_min_epi32(a.even, b.even), _mm256_min_epi32(a.odd, b.odd)};
    }
    friend EightLanes max(EightLanes a, EightLanes b) {
        return {_mm256_max_epi32(a.even, b.even), _mm256_max_epi32(a.odd, b.odd)};
    }

    friend bool any_of(EightLanes a) {
        return _mm256_testz_si256(_mm256_or_si256(a.even, a.odd), _mm256_set1_epi64x(0xffffffff)) == 0;
    }

    friend EightLanes invert(EightLanes a) {
        alignas(32) std::int32_t lanes[width];
        max(a, all(1 << determinant_bits)).store(lanes);
        const auto at = [&](std::size_t lane) {
            return (std::int64_t{1} << (30 + determinant_bits)) / lanes[lane];
        };
        return {_mm256_set_epi64x(at(6), at(4), at(2), at(0)), _mm256_set_epi64x(at(7), at(5), at(3), at(1))};
    }

    friend EightLanes pick(EightLanes sign, EightLanes a, EightLanes b) {
        const __m256i zero = _mm256_setzero_si256();
        return {_mm256_blendv_epi8(b.even, a.even, _mm256_cmpgt_epi32(sign.even, zero)),
                _mm256_blendv_epi8(b.odd, a.odd, _mm256_cmpgt_epi32(sign.odd, zero))};
    }

    struct Body {
        __m128i parts;

        static Body load(const Velocity& from) { return {load_velocity(from)}; }
        void store(Velocity& into) const { store_velocity(into, parts); }

        void add_to(std::array<Speed, 4>& sum) const {
            auto* words = reinterpret_cast<__m256i*>(&sum);
            _mm256_storeu_si256(words,
                                _mm256_add_epi64(_mm256_loadu_si256(words), _mm256_cvtepi32_epi64(parts)));
        }

        friend Body operator+(Body a, Body b) { return {_mm_add_epi32(a.parts, b.parts)}; }
        friend Body operator-(Body a, Body b) { return {_mm_sub_epi32(a.parts, b.parts)}; }
        friend Body min(Body a, Body b) { return {_mm_min_epi32(a.parts, b.parts)}; }
        friend Body max(Body a, Body b) { return {_mm_max_epi32(a.parts, b.parts)}; }
    };
};

}  // namespace instep::physics

#endif
