// Distances and overlaps.
#include "query/subject.hpp"

namespace instep {
namespace physics::query {
namespace {

/// No two things in a world are farther apart.
constexpr Wide endless_reach = 1 << 17;
/// A gap that rounds to no step of a `Fixed` is none.
constexpr Length no_gap = to<20>(Q<17>{1});

Gap gap_between(const Placed& shape, const Outline& outline, Point origin) {
    if (shape.hull->form == Form::plane) {
        const Direction normal = shape.normal(0);
        return {along_far(normal, origin - shape.origin) - outline.reach(-normal), normal};
    }
    return gap_to(difference(Outline(*shape.hull, shape.rotation), outline), origin - shape.origin);
}

Proximity describe_gap(const Target& target, const Subject& subject, const Gap& gap) {
    const Placed& shape = target.placed;
    const Point across = toward_far(gap.normal, gap.distance);
    const Point point =
        shape.hull->form == Form::plane
            ? subject.origin + leading_point(subject.outline, gap.normal) - across
            : shape.origin + facing_point(Outline(*shape.hull, shape.rotation), subject.outline,
                                          subject.origin - shape.origin, gap.normal);
    return {.shape = target.id,
            .body = target.shape->body,
            .distance = to_wide(gap.distance),
            .normal = to_vec2(gap.normal),
            .point = to_place(point),
            .other_point = to_place(point + across),
            .facing = !has_one_side(*target.shape) ||
                      stops(target, {point, gap.normal, subject.centroid, -gap.distance})};
}

Proximity proximity_of(const Target& target, const Subject& subject) {
    return describe_gap(target, subject, gap_between(target.placed, subject.outline, subject.origin));
}

class Vicinity {
public:
    Vicinity(const Subject& subject, Wide reach)
        : subject_(&subject), reach_(to<20>(clamp(reach, -endless_reach, endless_reach))) {}

    [[nodiscard]] GapGauge gauge() const { return {subject_->extent, reach_}; }

    std::optional<Proximity> operator()(const Target& target) const {
        const Gap gap = gap_between(target.placed, subject_->outline, subject_->origin);
        return gap.distance <= reach_ ? std::optional{describe_gap(target, *subject_, gap)} : std::nullopt;
    }

private:
    const Subject* subject_;
    Length reach_;
};

std::optional<Proximity> nearest_to(const World& world, const Subject& subject, Wide reach,
                                    const QueryFilter& filter) {
    const Vicinity vicinity(subject, reach);
    return find_first<Proximity>(Access::engine(world), filter, vicinity.gauge(), vicinity);
}

std::vector<Proximity> all_near(const World& world, const Subject& subject, Wide reach,
                                const QueryFilter& filter) {
    const Vicinity vicinity(subject, reach);
    return find_all<Proximity>(Access::engine(world), filter, vicinity.gauge(), vicinity);
}

template <class Test>
std::vector<ShapeId> shapes_where(const World& world, const Extent& extent, const QueryFilter& filter,
                                  const Test& test) {
    std::vector<ShapeId> found;
    search(Access::engine(world), filter, GapGauge(extent, {}), [&](const Target& target) {
        if (test(target.placed)) {
            found.push_back(target.id);
        }
    });
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::vector<ShapeId> shapes_touching(const World& world, const Subject& subject, const QueryFilter& filter) {
    return shapes_where(world, subject.extent, filter, [&](const Placed& shape) {
        return gap_between(shape, subject.outline, subject.origin).distance < no_gap;
    });
}

bool touches_box(const Placed& shape, Point lower, Point upper) {
    if (shape.hull->form == Form::plane) {
        const Direction normal = shape.normal(0);
        const Point lowest{normal.x.raw > 0 ? lower.x : upper.x, normal.y.raw > 0 ? lower.y : upper.y};
        return along_far(normal, lowest - shape.origin) < no_gap;
    }
    // Only the part near the shape matters, and that part is small enough for an outline.
    const Length reach = to<20>(shape.hull->reach) + search_slack;
    lower = lower - shape.origin;
    upper = upper - shape.origin;
    if (max(lower.x, lower.y) > reach || min(upper.x, upper.y) < -reach) {
        return false;
    }
    lower = bound(lower, reach);
    upper = bound(upper, reach);
    Outline box;
    box.count = 4;
    box.vertices = {lower, Point{upper.x, lower.y}, upper, Point{lower.x, upper.y}};
    box.normals[0] = {{}, -whole_ratio};
    for (std::size_t face = 1; face < box.count; ++face) {
        box.normals[face] = left_of(box.normals[face - 1]);
    }
    return gap_between(shape, box, shape.origin).distance < no_gap;
}

Target target_of(const Engine& engine, ShapeId id) {
    return {id, &engine.shapes[id.index], engine.placed(engine.shapes[id.index])};
}

}  // namespace
}  // namespace physics::query

using namespace physics;

std::vector<ShapeId> overlap_point(const World& world, Vec2 point, const QueryFilter& filter) {
    return query::shapes_touching(world, query::Subject(point), filter);
}

std::vector<ShapeId> overlap_box(const World& world, const Bounds& box, const QueryFilter& filter) {
    if (box.lower.x > box.upper.x || box.lower.y > box.upper.y) {
        return {};
    }
    const Point lower = to<20>(box.lower);
    const Point upper = to<20>(box.upper);
    return query::shapes_where(world, Extent::between(lower, upper), filter,
                               [&](const Placed& shape) { return query::touches_box(shape, lower, upper); });
}

Result<std::vector<ShapeId>> overlap_shape(const World& world, const Probe& probe,
                                           const QueryFilter& filter) {
    const Result<Hull> hull = query::hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return query::shapes_touching(world, query::Subject(query::in_world(*hull)), filter);
}

std::optional<Proximity> nearest(const World& world, Vec2 point, Wide reach, const QueryFilter& filter) {
    return query::nearest_to(world, query::Subject(point), reach, filter);
}

Result<std::optional<Proximity>> nearest(const World& world, const Probe& probe, Wide reach,
                                         const QueryFilter& filter) {
    const Result<Hull> hull = query::hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return query::nearest_to(world, query::Subject(query::in_world(*hull)), reach, filter);
}

std::vector<Proximity> nearby(const World& world, Vec2 point, Wide reach, const QueryFilter& filter) {
    return query::all_near(world, query::Subject(point), reach, filter);
}

Result<std::vector<Proximity>> nearby(const World& world, const Probe& probe, Wide reach,
                                      const QueryFilter& filter) {
    const Result<Hull> hull = query::hull_of(probe);
    if (!hull) {
        return hull.error();
    }
    return query::all_near(world, query::Subject(query::in_world(*hull)), reach, filter);
}

Result<Proximity> proximity(const World& world, ShapeId shape, ShapeId other) {
    if (!world.contains(shape) || !world.contains(other)) {
        return stale(world.contains(shape) ? other : shape);
    }
    const query::Target first = query::target_of(Access::engine(world), shape);
    const query::Target second = query::target_of(Access::engine(world), other);
    if (second.shape->hull.form != Form::plane) {
        return query::proximity_of(first, query::Subject(second.placed));
    }
    if (first.shape->hull.form == Form::plane) {
        return Error{"both shapes are planes; a distance needs a bounded one"};
    }
    const Proximity reverse = query::proximity_of(second, query::Subject(first.placed));
    const query::Meeting meeting{to<20>(reverse.other_point), -to<30>(reverse.normal),
                                 to<20>(reverse.other_point - reverse.normal), -to<20>(reverse.distance)};
    return Proximity{.shape = shape,
                     .body = first.shape->body,
                     .distance = reverse.distance,
                     .normal = -reverse.normal,
                     .point = reverse.other_point,
                     .other_point = reverse.point,
                     .facing = query::stops(first, meeting)};
}

Result<Proximity> proximity(const World& world, ShapeId shape, Vec2 point) {
    if (!world.contains(shape)) {
        return stale(shape);
    }
    return query::proximity_of(query::target_of(Access::engine(world), shape), query::Subject(point));
}

Result<Proximity> proximity(const World& world, ShapeId shape, const Probe& probe) {
    const Result<Hull> hull = world.contains(shape) ? query::hull_of(probe) : stale(shape);
    if (!hull) {
        return hull.error();
    }
    return query::proximity_of(query::target_of(Access::engine(world), shape),
                               query::Subject(query::in_world(*hull)));
}

}  // namespace instep
