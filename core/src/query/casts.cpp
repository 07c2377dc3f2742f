// Ray casts and shape casts.
#include "geometry/checks.hpp"
#include "query/ray.hpp"
#include "query/subject.hpp"

namespace instep {
namespace physics::query {
namespace {

/// A way along a surface that leads into it at a lesser sine than this is parallel to it, but for rounding.
constexpr Ratio least_descent = whole_ratio / 1024;

/// The hit at a distance along a ray, unless the shape lets it through. `position` is the mover's origin.
std::optional<CastHit> hit_at(const Ray& ray, const Target& target, Length distance, Point position,
                              const Meeting& meeting, bool two_sided) {
    if (!two_sided && has_one_side(*target.shape) && !stops(target, meeting)) {
        return std::nullopt;
    }
    return CastHit{.shape = target.id,
                   .body = target.shape->body,
                   .point = to_place(meeting.point),
                   .normal = to_vec2(meeting.normal),
                   .position = to_place(position),
                   .distance = to_wide(distance),
                   .fraction = to_wide(quotient<32>(distance, ray.length()))};
}

/// The distance at which a ray comes down to a plane, given the heights of its ends above it.
Length descent_to_plane(const Ray& ray, Length start, Length end) {
    return start <= Length{}
               ? Length{}
               : min(Length{detail::mul_div(ray.length().raw, start.raw, (start - end).raw)}, ray.length());
}

class RayCast {
public:
    RayCast(Vec2 from, Vec2 onto, const QueryFilter& filter)
        : ray_(to<20>(from), exact(onto) - exact(from)), end_(to<20>(onto)), two_sided_(filter.two_sided) {}

    [[nodiscard]] RayGauge gauge() const { return {ray_, {}}; }

    std::optional<CastHit> operator()(const Target& target) const {
        const std::optional<Gap> entry =
            target.shape->hull.form == Form::plane ? enter_plane(target.placed) : enter_hull(target.placed);
        if (!entry) {
            return std::nullopt;
        }
        const Point point = ray_.start() + ray_.travel(entry->distance);
        return hit_at(ray_, target, entry->distance, point, {point, entry->normal, point, {}}, two_sided_);
    }

private:
    [[nodiscard]] std::optional<Gap> enter_plane(const Placed& plane) const {
        const Direction normal = plane.normal(0);
        const Length start = along_far(normal, ray_.start() - plane.origin);
        const Length end = along_far(normal, end_ - plane.origin);
        if (start < -ray_thickness || end > ray_thickness || start - end <= ray_thickness) {
            return std::nullopt;
        }
        return Gap{descent_to_plane(ray_, start, end), normal};
    }

    [[nodiscard]] std::optional<Gap> enter_hull(const Placed& placed) const {
        const std::optional<Gap> entry = entry_into(
            Outline(*placed.hull, turn_between(ray_.rotation(), placed.rotation)), ray_.local(placed.origin));
        if (!entry || entry->distance < -ray_thickness || entry->distance > ray_.length() + ray_thickness) {
            return std::nullopt;
        }
        return Gap{min(max(entry->distance, Length{}), ray_.length()),
                   turned<30>(ray_.rotation(), entry->normal)};
    }

    Ray ray_;
    Point end_;
    bool two_sided_;
};

class ShapeCast {
public:
    ShapeCast(const Hull& probe, Vec2 from, Vec2 onto, const QueryFilter& filter)
        : probe_(&probe),
          ray_(to<20>(probe.origin), exact(onto) - exact(from)),
          from_(to<20>(from)),
          way_(to<20>(onto) - from_),
          outline_(probe, inverse(ray_.rotation())),
          two_sided_(filter.two_sided) {
        // A probe with no width must not slip between two shapes by only touching each.
        const bool thin = outline_.reach(left) + outline_.reach(-left) <= touch_tolerance * 4;
        least_bite_ = thin ? -ray_thickness : touch_tolerance;
    }

    [[nodiscard]] RayGauge gauge() const {
        return {ray_, to<20>(probe_->half + Vec2{probe_->radius, probe_->radius})};
    }

    std::optional<CastHit> operator()(const Target& target) const {
        const std::optional<Stop> stop = target.shape->hull.form == Form::plane ? stop_at_plane(target.placed)
                                                                                : stop_at_hull(target.placed);
        if (!stop) {
            return std::nullopt;
        }
        const Point travel = ray_.travel(stop->distance);
        const Point position = ray_.start() + travel;
        return hit_at(ray_, target, stop->distance, from_ + travel,
                      {position + stop->arm, turned<30>(ray_.rotation(), stop->normal),
                       position + to<20>(probe_->centroid), stop->depth},
                      two_sided_);
    }

private:
    static constexpr Direction left{{}, whole_ratio};

    /// The normal is in the ray's frame. The arm leads from the probe's middle to the shape, in the world.
    struct Stop {
        Length distance;
        Direction normal;
        Length depth;
        Point arm;
    };

    /// Whether the rest of the way leads into the shape, and not just to it or along it.
    [[nodiscard]] bool leads_in(const Stop& stop) const {
        const Length inward = long_product<20>(ray_.length() - stop.distance, -stop.normal.x);
        return inward + stop.depth > touch_tolerance &&
               (inward > touch_tolerance || -stop.normal.x > least_descent);
    }

    [[nodiscard]] std::optional<Stop> stop_at_plane(const Placed& plane) const {
        const Direction normal = turned_back<30>(ray_.rotation(), plane.normal(0));
        const Length start =
            along_far(plane.normal(0), ray_.start() - plane.origin) - outline_.reach(-normal);
        const Length end = start + along_far(plane.normal(0), way_);
        if (end >= min(start, Length{})) {
            return std::nullopt;
        }
        Stop stop{descent_to_plane(ray_, start, end), normal, max(-start, Length{}), {}};
        stop.arm = turned<20>(ray_.rotation(), leading_point(outline_, normal)) +
                   toward_far(plane.normal(0), stop.depth);
        return leads_in(stop) ? std::optional{stop} : std::nullopt;
    }

    [[nodiscard]] std::optional<Stop> stop_at_hull(const Placed& placed) const {
        const Point middle = ray_.local(placed.origin);
        const Outline own(*placed.hull, turn_between(ray_.rotation(), placed.rotation));
        const Outline blocked = difference(own, outline_);
        if (min(blocked.reach(left) + middle.y, blocked.reach(-left) - middle.y) <= least_bite_) {
            return std::nullopt;
        }
        const Gap gap = gap_to(blocked, -middle);
        Stop stop{{}, gap.normal, max(-gap.distance, Length{}), {}};
        if (gap.distance > Length{}) {
            const std::optional<Gap> entry = entry_into(blocked, middle);
            if (!entry || entry->distance > ray_.length() ||
                (entry->distance < Length{} && gap.distance > touch_tolerance)) {
                return std::nullopt;
            }
            stop = entry->distance < Length{} ? stop : Stop{entry->distance, entry->normal, {}, {}};
        }
        if (!leads_in(stop)) {
            return std::nullopt;
        }
        const Point offset = Point{stop.distance, {}} - middle;
        stop.arm = turned<20>(ray_.rotation(), facing_point(own, outline_, offset, stop.normal) - offset);
        return stop;
    }

    const Hull* probe_;
    Ray ray_;
    Point from_;
    Point way_;
    /// The probe in the ray's frame, and how far sideways it must reach into a shape to be stopped.
    Outline outline_;
    Length least_bite_{};
    bool two_sided_;
};

/// The hull of a probe whose middle stays within the range on its way.
Result<Hull> hull_for_cast(const Probe& probe, Vec2 onto) {
    Result<Hull> hull = hull_of(probe);
    if (hull) {
        const WideVec2 end = WideVec2(hull->origin) + onto - probe.position;
        if (const Status held = check_range("end of the cast", end, limits::max_coordinate); !held) {
            return held.error();
        }
    }
    return hull;
}

}  // namespace
}  // namespace physics::query

using namespace physics;

std::optional<CastHit> cast_ray(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter) {
    if (from == to) {
        return std::nullopt;
    }
    const query::RayCast cast(from, to, filter);
    return query::find_first<CastHit>(Access::engine(world), filter, cast.gauge(), cast);
}

std::vector<CastHit> cast_ray_all(const World& world, Vec2 from, Vec2 to, const QueryFilter& filter) {
    if (from == to) {
        return {};
    }
    const query::RayCast cast(from, to, filter);
    return query::find_all<CastHit>(Access::engine(world), filter, cast.gauge(), cast);
}

Result<std::optional<CastHit>> cast_shape(const World& world, const Probe& probe, Vec2 to,
                                          const QueryFilter& filter) {
    const Result<Hull> hull = query::hull_for_cast(probe, to);
    if (!hull) {
        return hull.error();
    }
    if (probe.position == to) {
        return std::optional<CastHit>{};
    }
    const query::ShapeCast cast(*hull, probe.position, to, filter);
    return query::find_first<CastHit>(Access::engine(world), filter, cast.gauge(), cast);
}

Result<std::vector<CastHit>> cast_shape_all(const World& world, const Probe& probe, Vec2 to,
                                            const QueryFilter& filter) {
    const Result<Hull> hull = query::hull_for_cast(probe, to);
    if (!hull) {
        return hull.error();
    }
    if (probe.position == to) {
        return std::vector<CastHit>{};
    }
    const query::ShapeCast cast(*hull, probe.position, to, filter);
    return query::find_all<CastHit>(Access::engine(world), filter, cast.gauge(), cast);
}

}  // namespace instep
