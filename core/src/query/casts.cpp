// Ray casts and shape casts.
#include "base/checks.hpp"
#include "collision/precision.hpp"
#include "query/outer_face.hpp"
#include "query/queries.hpp"
#include "query/query_shape.hpp"
#include "query/ray.hpp"

namespace instep::physics {
namespace {

/// A motion that leads into a surface at a smaller sine than this is parallel to it, but for rounding.
constexpr Ratio min_slope = whole_ratio / 1024;

/// A ray that descends to a surface at a smaller sine than this runs along it.
constexpr Ratio min_ray_slope = whole_ratio / 16384;
/// A probe is at a seam if it meets a shape this near to the corner, as one does that has sunk in a little.
constexpr Length seam_reach = to<20>(0.02_fx);

/// The corner of a polygon without a skin whose `distance(vertex)` is least, if that is at most `reach`.
template <class Distance>
std::optional<std::size_t> corner_within(const RoundedPolygon& polygon, Length reach,
                                         const Distance& distance) {
    std::optional<std::size_t> corner;
    for (std::size_t index = 0; polygon.count > 2 && polygon.radius.raw == 0 && index < polygon.count;
         ++index) {
        if (const Length away = distance(polygon.vertices[index]); away <= reach) {
            reach = away;
            corner = index;
        }
    }
    return corner;
}

/// The world that a cast goes through.
struct Surroundings {
    const Model* model;
    const QueryFilter* filter;
    Shortlist shortlist = nullptr;

    [[nodiscard]] std::optional<Direction> outer_normal(const FoundShape& target,
                                                        const CornerHit& hit) const {
        return target.shape->sensor ? std::nullopt
                                    : physics::outer_normal(*model, *filter, shortlist, target, hit);
    }
};

/// The hit at a distance along a ray, unless the shape lets it through. `position` is the mover's origin.
std::optional<CastHit> hit_at(const Ray& ray, const FoundShape& target, Length distance, Point position,
                              const SurfaceContact& contact, bool two_sided) {
    if (!two_sided && is_one_sided(*target.shape) && !blocks(target, contact)) {
        return std::nullopt;
    }
    return CastHit{.shape = target.id,
                   .body = target.shape->body,
                   .point = to_position(contact.point),
                   .normal = to_vec2(contact.normal),
                   .position = to_position(position),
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
    RayCast(const Model& model, Vec2 from, Vec2 onto, const QueryFilter& filter)
        : surroundings_{&model, &filter},
          ray_(to<20>(from), exact(onto) - exact(from)),
          end_(to<20>(onto)),
          two_sided_(filter.two_sided) {}

    [[nodiscard]] RayMetric metric() const { return {ray_, {}}; }

    std::optional<CastHit> operator()(const FoundShape& target) const {
        const std::optional<Gap> entry =
            target.shape->hull.form == Form::plane ? enter_plane(target.placed) : enter_hull(target);
        if (!entry) {
            return std::nullopt;
        }
        const Point point = ray_.start() + ray_.translation(entry->distance);
        return hit_at(ray_, target, entry->distance, point, {point, entry->normal, point, {}}, two_sided_);
    }

private:
    [[nodiscard]] std::optional<Gap> enter_plane(const PlacedHull& plane) const {
        const Direction normal = plane.normal(0);
        const Length start = along_far(normal, ray_.start() - plane.origin);
        const Length end = along_far(normal, end_ - plane.origin);
        if (start < -ray_thickness || end > ray_thickness || start - end <= ray_thickness) {
            return std::nullopt;
        }
        return Gap{descent_to_plane(ray_, start, end), normal};
    }

    /// A start on the surface is not inside. For a shallow ray, rounding puts the entry far behind it.
    static bool starts_inside(const Gap& entry) {
        return entry.distance < -seam_tolerance ||
               (entry.distance < Length{} && to<20>(entry.distance * entry.normal.x) > ray_thickness);
    }

    [[nodiscard]] std::optional<Gap> enter_hull(const FoundShape& target) const {
        const PlacedHull& placed = target.placed;
        const RoundedPolygon polygon(*placed.hull, relative_rotation(ray_.rotation(), placed.rotation));
        const Point center = ray_.local(placed.origin);
        const std::optional<Gap> entry = ray_entry(polygon, center);
        if (!entry || starts_inside(*entry) || entry->distance > ray_.length() + ray_thickness) {
            return std::nullopt;
        }
        const Gap own{min(max(entry->distance, Length{}), ray_.length()),
                      rotated<30>(ray_.rotation(), entry->normal)};
        // Of the ends of the face that was hit, the first that the ray passes closely.
        const std::optional<std::size_t> corner =
            corner_within(polygon, no_corner - Length{1}, [&](Point vertex) {
                const Point at = vertex + center;
                return abs(at.y) <= seam_tolerance &&
                               abs(along_far(entry->normal, at - Point{entry->distance, {}})) <=
                                   seam_tolerance
                           ? at.x
                           : no_corner;
            });
        return corner ? enter_at_corner(target, own, *corner, polygon.vertices[*corner].x + center.x) : own;
    }

    /// A ray that meets a buried face meets the surface instead, where it passes the corner; or runs along
    /// it.
    [[nodiscard]] std::optional<Gap> enter_at_corner(const FoundShape& target, const Gap& own,
                                                     std::size_t corner, Length corner_distance) const {
        const Point viewer = ray_.start() + ray_.translation(max(own.distance - farthest_viewer, Length{}));
        const std::optional<Direction> outer =
            surroundings_.outer_normal(target, {corner, own.normal, viewer});
        if (!outer) {
            return own;
        }
        if (to<30>(dot(*outer, axis_of(ray_.rotation()))) > -min_ray_slope) {
            return std::nullopt;
        }
        return Gap{min(own.distance, max(corner_distance, Length{})), *outer};
    }

    static constexpr Length no_corner = whole<20>(1 << 20);
    /// It keeps the viewer within the range of `along`.
    static constexpr Length farthest_viewer = whole<20>(1000);

    Surroundings surroundings_;
    Ray ray_;
    Point end_;
    bool two_sided_;
};

class ShapeCast {
public:
    ShapeCast(const Surroundings& surroundings, const Hull& probe, Vec2 from, Vec2 onto)
        : surroundings_(surroundings),
          probe_(&probe),
          ray_(to<20>(probe.origin), exact(onto) - exact(from)),
          from_(to<20>(from)),
          displacement_(to<20>(onto) - from_),
          polygon_(probe, inverse(ray_.rotation())),
          two_sided_(surroundings.filter->two_sided) {
        // A probe with no width must not slip between two shapes by only touching each.
        const bool thin = polygon_.reach(left) + polygon_.reach(-left) <= touch_tolerance * 4;
        min_overlap_ = thin ? -ray_thickness : touch_tolerance;
    }

    [[nodiscard]] RayMetric metric() const {
        return {ray_, to<20>(probe_->half + Vec2{probe_->radius, probe_->radius})};
    }

    std::optional<CastHit> operator()(const FoundShape& target) const {
        const std::optional<Stop> stop =
            target.shape->hull.form == Form::plane ? stop_at_plane(target.placed) : stop_at_hull(target);
        if (!stop) {
            return std::nullopt;
        }
        const Point translation = ray_.translation(stop->distance);
        const Point position = ray_.start() + translation;
        return hit_at(ray_, target, stop->distance, from_ + translation,
                      {position + stop->arm, rotated<30>(ray_.rotation(), stop->normal),
                       position + to<20>(probe_->centroid), stop->depth},
                      two_sided_);
    }

private:
    static constexpr Direction left{{}, whole_ratio};

    /// The normal is in the ray's frame. The arm leads from the probe's centre to the shape, in the world.
    struct Stop {
        Length distance;
        Direction normal;
        Length depth;
        Point arm;
    };

    /// Whether the rest of the cast leads into the shape, and not just to it or along it.
    [[nodiscard]] bool leads_in(const Stop& stop) const {
        const Length inward = long_product<20>(ray_.length() - stop.distance, -stop.normal.x);
        return inward + stop.depth > touch_tolerance &&
               (inward > touch_tolerance || -stop.normal.x > min_slope);
    }

    [[nodiscard]] std::optional<Stop> stop_at_plane(const PlacedHull& plane) const {
        const Direction normal = unrotated<30>(ray_.rotation(), plane.normal(0));
        const Length start =
            along_far(plane.normal(0), ray_.start() - plane.origin) - polygon_.reach(-normal);
        const Length end = start + along_far(plane.normal(0), displacement_);
        if (end >= min(start, Length{})) {
            return std::nullopt;
        }
        Stop stop{descent_to_plane(ray_, start, end), normal, max(-start, Length{}), {}};
        stop.arm = rotated<20>(ray_.rotation(), support_point(polygon_, normal)) +
                   toward_far(plane.normal(0), stop.depth);
        return leads_in(stop) ? std::optional{stop} : std::nullopt;
    }

    [[nodiscard]] std::optional<Stop> stop_at_hull(const FoundShape& target) const {
        const PlacedHull& placed = target.placed;
        const Point center = ray_.local(placed.origin);
        const RoundedPolygon own(*placed.hull, relative_rotation(ray_.rotation(), placed.rotation));
        const RoundedPolygon blocked = minkowski_difference(own, polygon_);
        if (min(blocked.reach(left) + center.y, blocked.reach(-left) - center.y) <= min_overlap_) {
            return std::nullopt;
        }
        const Gap gap = gap_to(blocked, -center);
        Stop stop{{}, gap.normal, max(-gap.distance, Length{}), {}};
        if (gap.distance > Length{}) {
            const std::optional<Gap> entry = ray_entry(blocked, center);
            if (!entry || entry->distance > ray_.length() ||
                (entry->distance < Length{} && gap.distance > touch_tolerance)) {
                return std::nullopt;
            }
            stop = entry->distance < Length{} ? stop : Stop{entry->distance, entry->normal, {}, {}};
        }
        if (!leads_in(stop)) {
            return std::nullopt;
        }
        const Point offset = Point{stop.distance, {}} - center;
        const Point witness = witness_point(own, polygon_, offset, stop.normal);
        stop.arm = rotated<20>(ray_.rotation(), witness - offset);
        const std::optional<std::size_t> corner =
            corner_within(own, seam_reach, [&](Point vertex) { return rough_length(vertex - witness); });
        return corner ? stop_at_corner(target, stop, *corner, blocked, offset) : stop;
    }

    /// A probe that meets a buried face meets the surface instead, or slides along it.
    [[nodiscard]] std::optional<Stop> stop_at_corner(const FoundShape& target, const Stop& own,
                                                     std::size_t corner, const RoundedPolygon& blocked,
                                                     Point offset) const {
        const Point centroid = ray_.start() + ray_.translation(own.distance) + to<20>(probe_->centroid);
        const std::optional<Direction> outer =
            surroundings_.outer_normal(target, {corner, rotated<30>(ray_.rotation(), own.normal), centroid});
        if (!outer) {
            return own;
        }
        Stop stop = own;
        stop.normal = unrotated<30>(ray_.rotation(), *outer);
        stop.depth = max(blocked.reach(stop.normal) - along(stop.normal, offset), Length{});
        if (stop.depth > seam_reach * 2) {
            return own;
        }
        if (!leads_in(stop)) {
            return std::nullopt;
        }
        // A probe that has come down through the surface has hit the neighbour first. Hits beyond the first
        // are each shape's own.
        // Only a buried side needs the allowance for uneven seams.
        const bool at_side = to<30>(dot(own.normal, stop.normal)) < whole_ratio * 7 / 8;
        const Length allowance = at_side ? seam_tolerance * 2 : touch_tolerance;
        return own.distance > Length{} && stop.depth > allowance ? own : stop;
    }

    Surroundings surroundings_;
    const Hull* probe_;
    Ray ray_;
    Point from_;
    Point displacement_;
    /// The probe in the ray's frame, and how far sideways it must reach into a shape to be stopped.
    RoundedPolygon polygon_;
    Length min_overlap_{};
    bool two_sided_;
};

/// The hull of a probe whose centre stays within the range throughout the cast.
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

std::optional<CastHit> first_ray_hit(const Model& model, Vec2 from, Vec2 to, const QueryFilter& filter) {
    if (from == to) {
        return std::nullopt;
    }
    const RayCast cast(model, from, to, filter);
    return find_first<CastHit>(model, filter, cast.metric(), cast);
}

std::vector<CastHit> all_ray_hits(const Model& model, Vec2 from, Vec2 to, const QueryFilter& filter) {
    if (from == to) {
        return {};
    }
    const RayCast cast(model, from, to, filter);
    return find_all<CastHit>(model, filter, cast.metric(), cast);
}

Result<std::optional<CastHit>> first_shape_hit(const Model& model, const Probe& probe, Vec2 to,
                                               const QueryFilter& filter) {
    const Result<Hull> hull = hull_for_cast(probe, to);
    if (!hull) {
        return hull.error();
    }
    return first_hull_hit(model, *hull, probe.position, to, filter, nullptr);
}

Result<std::vector<CastHit>> all_shape_hits(const Model& model, const Probe& probe, Vec2 to,
                                            const QueryFilter& filter) {
    const Result<Hull> hull = hull_for_cast(probe, to);
    if (!hull) {
        return hull.error();
    }
    return all_hull_hits(model, *hull, probe.position, to, filter, nullptr);
}

}  // namespace

std::optional<CastHit> first_hull_hit(const Model& model, const Hull& probe, Vec2 from, Vec2 to,
                                      const QueryFilter& filter, Shortlist shortlist) {
    if (from == to) {
        return std::nullopt;
    }
    const ShapeCast cast({&model, &filter, shortlist}, probe, from, to);
    return find_first<CastHit>(model, filter, cast.metric(), cast, shortlist);
}

std::vector<CastHit> all_hull_hits(const Model& model, const Hull& probe, Vec2 from, Vec2 to,
                                   const QueryFilter& filter, Shortlist shortlist) {
    if (from == to) {
        return {};
    }
    const ShapeCast cast({&model, &filter, shortlist}, probe, from, to);
    return find_all<CastHit>(model, filter, cast.metric(), cast, shortlist);
}

constinit const Casts casts{.cast_ray = first_ray_hit,
                            .cast_ray_all = all_ray_hits,
                            .cast_shape = first_shape_hit,
                            .cast_shape_all = all_shape_hits};

}  // namespace instep::physics
