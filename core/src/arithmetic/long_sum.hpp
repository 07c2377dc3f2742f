#pragma once

#include "arithmetic/formats.hpp"
#include "base/inline.hpp"

// Products of 64-bit numbers that keep all their bits until they are summed. Like the rest of the step's
// arithmetic they wrap, and unlike `long_product` they are cheap enough for an inner loop.
namespace instep::physics {

/// A sum of products in 128 bits, two's complement.
template <int Bits>
struct LongSum {
    detail::TwoWords raw;

    INSTEP_INLINE LongSum operator+(LongSum other) const { return {raw + other.raw}; }

    /// To nearest with halves away from zero, so that mirrored operands give mirrored results.
    template <int To>
    [[nodiscard]] INSTEP_INLINE Q<To> rounded() const {
        constexpr int shift = Bits - To;
        static_assert(shift > 0 && shift < 64);
        const detail::TwoWords sum =
            raw + detail::TwoWords{0, (std::uint64_t{1} << (shift - 1)) - (raw.high >> 63)};
        return {static_cast<std::int64_t>((sum.high << (64 - shift)) | (sum.low >> shift))};
    }
};

template <int BitsA, int BitsB>
INSTEP_INLINE LongSum<BitsA + BitsB> long_times(Q<BitsA> a, Q<BitsB> b) {
#ifdef __SIZEOF_INT128__
    const auto product = static_cast<__uint128_t>(static_cast<__int128_t>(a.raw) * b.raw);
    return {{static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)}};
#else
    detail::TwoWords product = detail::multiply(bits_of(a.raw), bits_of(b.raw));
    product.high -= (a.raw < 0 ? bits_of(b.raw) : 0) + (b.raw < 0 ? bits_of(a.raw) : 0);
    return {product};
#endif
}

/// a b in the format `To`.
template <int To, int BitsA, int BitsB>
INSTEP_INLINE Q<To> times(Q<BitsA> a, Q<BitsB> b) {
    return long_times(a, b).template rounded<To>();
}

/// The value times 2^exponent in the format `To`, with halves away from zero. It is defined for any exponent.
template <int To, int From, class Raw>
constexpr Q<To> rescaled(Q<From, Raw> value, int exponent) {
    const int shift = exponent + To - From;
    if (shift >= 0) {
        return {shift < 64 ? static_cast<std::int64_t>(bits_of(value.raw) << shift) : 0};
    }
    return {shift > -64 ? detail::round_shift(value.raw, -shift) : 0};
}

/// The least n for which |value| < 2^n.
template <int Bits, class Raw>
constexpr int log2_above(Q<Bits, Raw> value) {
    return static_cast<int>(std::bit_width(detail::magnitude(value.raw))) - Bits;
}

}  // namespace instep::physics
