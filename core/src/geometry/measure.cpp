#include "geometry/hull.hpp"

namespace instep::physics {
namespace {

constexpr Wide full_turn = 6.283185307179586_wide;

/// The integrals of 1, p and p·p over a region.
struct Moments {
    Wide area;
    WideVec2 first{};
    Wide second;

    /// Adds a piece, given the same integrals about a point of its own.
    void add(WideVec2 at, Wide piece_area, WideVec2 piece_first, Wide piece_second) {
        area += piece_area;
        first = first + piece_first + at * piece_area;
        second += piece_second + 2 * inner(at, piece_first) + inner(at, at) * piece_area;
    }

    static Wide inner(WideVec2 a, WideVec2 b) { return a.x * b.x + a.y * b.y; }
};

WideVec2 widened(Direction direction) {
    return {to_wide(direction.x), to_wide(direction.y)};
}

Angle heading(PackedVector<30> normal) {
    return Rotation{normal.x.raw, normal.y.raw}.angle();
}

/// The skin is a rectangle on each face and a sector at each corner.
void add_skin(Moments& moments, const Hull& hull, std::size_t face, WideVec2 from, WideVec2 onto,
              Wide radius) {
    const WideVec2 normal = widened(hull.normals[face]);
    const Wide side = Moments::inner({-normal.y, normal.x}, onto - from);
    moments.add((from + onto + normal * radius) * 0.5_wide, side * radius, {},
                side * radius * (side * side + radius * radius) / 12);

    const PackedVector<30> following = hull.normals[hull.next(face)];
    // Corners in a row may round to a sliver of a turn backward.
    const Angle quarter = Angle::from_degrees(90);
    const Angle turn = heading(following) - heading(hull.normals[face]);
    const Wide opening = to_wide(turns_of(turn - quarter) + turns_of(quarter)) * full_turn;
    const WideVec2 change = widened(following) - normal;
    const Wide square = radius * radius;
    moments.add(onto, opening * square / 2, WideVec2{change.y, -change.x} * (square * radius / 3),
                opening * square * square / 4);
}

}  // namespace

void measure(Hull& hull) {
    // The second moment goes with the fourth power of size, so it is taken at a size of 32 to 64.
    const int exponent = std::countl_zero(static_cast<std::uint32_t>(hull.reach.raw())) - 10;
    const auto resized = [&](Fixed size) { return to_wide(scaled(to<32>(size), exponent)); };
    const Wide radius = resized(hull.radius);

    Moments moments;
    if (hull.count == 1) {
        const Wide area = full_turn * radius * radius / 2;
        moments.add({}, area, {}, area * radius * radius / 2);
    }
    for (std::size_t face = 0; face < hull.face_count(); ++face) {
        const Vec2 next = hull.vertices[hull.next(face)];
        const WideVec2 from{resized(hull.vertices[face].x), resized(hull.vertices[face].y)};
        const WideVec2 onto{resized(next.x), resized(next.y)};
        const Wide twice_area = from.x * onto.y - from.y * onto.x;
        const WideVec2 first = (from + onto) * twice_area;
        moments.add({}, twice_area / 2, {first.x / 6, first.y / 6},
                    twice_area * (Moments::inner(from, from + onto) + Moments::inner(onto, onto)) / 12);
        if (hull.radius > 0) {
            add_skin(moments, hull, face, from, onto, radius);
        }
    }
    if (moments.area <= 0) {
        moments = {};
    }
    const WideVec2 centroid{moments.first.x / moments.area, moments.first.y / moments.area};
    const Wide gyration = moments.second / moments.area - Moments::inner(centroid, centroid);
    hull.centroid =
        to_vec2(Vector<32>{scaled(exact(centroid.x), -exponent), scaled(exact(centroid.y), -exponent)});
    hull.area = to_wide(scaled(exact(moments.area), -2 * exponent));
    hull.gyration = to_wide(scaled(exact(gyration), -2 * exponent));
}

}  // namespace instep::physics
