#include <instep/core/vec2.hpp>

#include <algorithm>
#include <bit>

namespace instep {
namespace {

// v scaled to the given length. Short vectors are first enlarged, so that their own length is exact enough.
Vec2 with_length(Vec2 v, Fixed wanted) {
    const std::uint64_t size = detail::magnitude(v.x.raw()) | detail::magnitude(v.y.raw());
    const std::int64_t scale = std::int64_t{1} << std::min(std::countl_zero(size) - 16, 47);
    const WideVec2 large{Wide::from_raw(v.x.raw() * scale), Wide::from_raw(v.y.raw() * scale)};
    const std::int64_t span = length(large).raw();
    const auto part = [&](Wide value) {
        return Fixed::from_raw(detail::saturate32(detail::mul_div(value.raw(), wanted.raw(), span)));
    };
    return {part(large.x), part(large.y)};
}

}  // namespace

Vec2 normalize(Vec2 v) {
    return with_length(v, 1);
}

Vec2 clamp_length(Vec2 v, Fixed limit) {
    const Fixed longest = max(limit, 0);
    return length_squared(v) > detail::product(longest, longest) ? with_length(v, longest) : v;
}

}  // namespace instep
