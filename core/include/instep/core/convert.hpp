#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <instep/core/fixed.hpp>
#include <instep/core/rotation.hpp>

#include <bit>
#include <cstdint>

// Conversions to and from floating point, for drawing and for loading assets. Keep them out of `tick`: they
// are themselves the same on every machine, but the floating-point arithmetic around them is not.
namespace instep {

/// The same number, exactly.
constexpr double to_double(Fixed x) {
    return static_cast<double>(x.raw()) * 0x1p-16;
}

/// The nearest double.
constexpr double to_double(Wide x) {
    return static_cast<double>(x.raw()) * 0x1p-32;
}

/// In radians, within ±π, finer than `Angle::radians` gives.
constexpr double to_double(Angle angle) {
    return -static_cast<double>(static_cast<std::int32_t>((-angle).raw())) * (6.283185307179586 * 0x1p-32) +
           0.0;
}

/// The nearest float.
constexpr float to_float(Fixed x) {
    return static_cast<float>(to_double(x));
}

/// The nearest `Fixed`, or with `from_double<Wide>` the nearest `Wide`. It saturates, and NaN gives 0.
template <class T = Fixed>
constexpr T from_double(double value) {
    // Working on the bits keeps the result independent of the rounding mode and of -ffast-math.
    constexpr std::int64_t leading_one = std::int64_t{1} << 52;
#ifdef __cpp_lib_bit_cast
    const auto bits = std::bit_cast<std::int64_t>(value);
#else
    const auto bits = __builtin_bit_cast(std::int64_t, value);  // for libc++ 13
#endif
    const auto exponent = static_cast<int>((bits >> 52) & 0x7ff);
    const std::int64_t fraction = bits & (leading_one - 1);
    const int shift = 1075 - exponent - T::fraction_bits;
    if (shift > 63 || (exponent == 0x7ff && fraction != 0)) {
        return {};
    }
    if (exponent >= 1023 + T::fraction_bits - 1) {
        return bits < 0 ? T::min() : T::max();
    }
    const std::int64_t digits = leading_one + fraction;
    const std::int64_t size = shift > 0 ? detail::round_shift(digits, shift) : digits << -shift;
    const std::int64_t raw = bits < 0 ? -size : size;
    return raw > T::max().raw() ? T::max() : T::from_raw(static_cast<decltype(T{}.raw())>(raw));
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
