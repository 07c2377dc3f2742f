#pragma once

#include "query/rounded_polygon.hpp"
#include "query/search.hpp"

#include <algorithm>

namespace instep::physics {

/// A ray that passes a corner this closely hits it, so that none slips between neighbouring shapes.
inline constexpr Length ray_thickness = to<20>(Q<17>{1});

/// A ray of some length, as a frame in which it runs from the origin along +x.
class Ray {
public:
    /// The displacement must not be zero.
    Ray(Point start, Vector<16> displacement);

    [[nodiscard]] Point start() const { return start_; }
    [[nodiscard]] Length length() const { return length_; }
    [[nodiscard]] Rotation rotation() const { return rotation_; }

    /// A point of the world in the ray's frame.
    [[nodiscard]] Point local(Point place) const {
        const Point offset = place - start_;
        return {to<20>(dot(coarse_, offset) + to<44>(dot(fine_, offset))),
                to<20>(cross(coarse_, offset) + to<44>(cross(fine_, offset)))};
    }

    /// The vector from the start to a distance along the ray.
    [[nodiscard]] Point translation(Length distance) const {
        return to<20>(coarse_ * distance + to<44>(fine_ * distance));
    }

private:
    Point start_;
    Length length_;
    /// The direction is the sum of these. With 30 bits, a ray across the world would stray by 0.1 mm.
    Vector<24> coarse_;
    Vector<48> fine_;
    Rotation rotation_;
};

/// Where the line y = 0 enters a polygon whose origin is at `center`: x, and the normal there.
std::optional<Gap> ray_entry(const RoundedPolygon& polygon, Point center);

/// Ranks boxes by when a rectangle that moves along a ray enters them.
///
/// Each axis's distance is multiplied by the other axis's speed, which compares times without dividing.
class RayMetric {
public:
    /// The rectangle has these half sizes around the ray's start.
    RayMetric(const Ray& ray, Point half);

    [[nodiscard]] INSTEP_INLINE std::int64_t rank(const Aabb& aabb) const {
        const std::int64_t enter = std::max(x_.enter(aabb.left, aabb.right), y_.enter(aabb.bottom, aabb.top));
        const std::int64_t leave = std::min(x_.leave(aabb.left, aabb.right), y_.leave(aabb.bottom, aabb.top));
        return std::max(enter, std::int64_t{0}) <= leave ? enter : out_of_reach;
    }

    /// One bit for each child that overlaps the box of the whole way. With SSE2, which tests all four at
    /// once, those that lie beside the line are left out too.
    [[nodiscard]] INSTEP_INLINE unsigned candidates(const Tree::Node& node) const {
        unsigned bits = node.overlapping(bounds_);
#if INSTEP_HAS_AVX2
        const Times x_enter = x_.times(x_.scale < 0 ? node.right : node.left, x_.head);
        const Times x_leave = x_.times(x_.scale < 0 ? node.left : node.right, x_.tail);
        const Times y_enter = y_.times(y_.scale < 0 ? node.top : node.bottom, y_.head);
        const Times y_leave = y_.times(y_.scale < 0 ? node.bottom : node.top, y_.tail);
        bits &= ~(y_leave.before(x_enter) | x_leave.before(y_enter));
#endif
        return bits;
    }

    void shorten(Length distance) {
        limit = (to<16>(distance * fast_).raw + 1) * slow_;
    }

    std::int64_t limit = 0;

private:
#if INSTEP_HAS_AVX2
    /// Four numbers of 64 bits.
    struct Times {
        __m128i first;
        __m128i last;

        /// One bit for each that is less than its counterpart.
        [[nodiscard]] INSTEP_INLINE unsigned before(const Times& other) const {
            return static_cast<unsigned>(_mm_movemask_ps(
                _mm_shuffle_ps(_mm_castsi128_ps(_mm_sub_epi64(first, other.first)),
                               _mm_castsi128_ps(_mm_sub_epi64(last, other.last)), _MM_SHUFFLE(3, 1, 3, 1))));
        }
    };
#endif

    struct Axis {
        Axis(Length start, Length half, bool backward, std::int64_t other_speed);

        [[nodiscard]] std::int64_t enter(std::int64_t low, std::int64_t high) const {
            return (scale < 0 ? high : low) * scale - head;
        }
        [[nodiscard]] std::int64_t leave(std::int64_t low, std::int64_t high) const {
            return (scale < 0 ? low : high) * scale - tail;
        }

#if INSTEP_HAS_AVX2
        /// edge * scale - offset for four edges. SSE2 multiplies only unsigned numbers, so the edges are
        /// shifted by 2^31, and inverted if the scale is negative.
        [[nodiscard]] INSTEP_INLINE Times times(const std::array<std::int32_t, 4>& edges,
                                                std::int64_t offset) const {
            const std::int64_t sign = scale >> 63;
            const std::int64_t size = (scale ^ sign) - sign;
            const __m128i shifted =
                _mm_xor_si128(_mm_loadu_si128(reinterpret_cast<const __m128i*>(edges.data())),
                              _mm_set1_epi32(static_cast<std::int32_t>(sign ^ INT32_MIN)));
            const __m128i factor = _mm_set1_epi64x(size);
            const __m128i rest = _mm_set1_epi64x((INT32_MIN - sign) * size - offset);
            return {_mm_add_epi64(_mm_mul_epu32(_mm_unpacklo_epi32(shifted, shifted), factor), rest),
                    _mm_add_epi64(_mm_mul_epu32(_mm_unpackhi_epi32(shifted, shifted), factor), rest)};
        }
#endif

        std::int64_t scale;
        std::int64_t head;
        std::int64_t tail;
    };

    Axis x_;
    Axis y_;
    /// The greater speed along an axis, and the lesser, raw.
    Q<25> fast_;
    std::int64_t slow_;
    Aabb bounds_;
};

}  // namespace instep::physics
