#include "query/local_queries.hpp"

#include "query/queries.hpp"
#include "query/rounded_polygon.hpp"

namespace instep::physics {
namespace {

/// A question that reaches farther is left to the trees, which prune it better than its box does.
constexpr Length max_local_reach = whole<20>(4);

/// Whether a probe stays more than a gap in front of one of a shape's faces, from its origin on through a
/// translation.
bool stays_before_a_face(const PlacedHull& shape, const Hull& probe, Point translation, Length gap) {
    const Point from_shape = to<20>(probe.origin) - shape.origin;
    // More than the exact tests round by.
    const Length least = gap + touch_tolerance / 2 + to<20>(shape.hull->radius + probe.radius);
    for (std::size_t face = 0; face < shape.hull->face_count(); ++face) {
        const Direction normal = shape.normal(face);
        Length lowest = along(normal, to<20>(probe.vertices[0]));
        for (std::size_t vertex = 1; vertex < probe.count; ++vertex) {
            lowest = min(lowest, along(normal, to<20>(probe.vertices[vertex])));
        }
        const Length height = along(normal, from_shape) + lowest -
                              along(shape.hull->normals[face], to<20>(shape.hull->vertices[face]));
        if (height + min(along(normal, translation), Length{}) > least) {
            return true;
        }
    }
    return false;
}

bool is_empty(Shortlist shortlist) {
    return shortlist != nullptr && shortlist->selected == 0;
}

}  // namespace

void LocalQueries::gather(const Aabb& region) {
    constexpr std::size_t usual_count = 8;
    shapes_.clear();
    shapes_.reserve(usual_count);
    const auto add = [&](std::uint32_t shape) {
        visit_if_seen(*model_, filter_, shape, [&](const FoundShape& found) {
            shapes_.push_back({found, found.placed.aabb()});
        });
    };
    const auto add_resting = [&](const Entry& entry) { add(entry.id); };
    const auto seen = [&](const FilterSet& shapes) { return passes_filter(filter_, shapes); };
    const BroadPhase& broad = model_->broad;
    const Aabb searched = region.grown(search_margin);
    broad.statics.query(searched, add_resting);
    broad.sleepers.query_if(searched, seen, add_resting);
    broad.tree().query_if(searched, seen, [&](const Entry& entry) {
        if (const Proxy& proxy = broad.proxies[entry.id]; proxy.aabb.overlaps(searched)) {
            add(proxy.shape);
        }
    });
    near_ = {region, shapes_, 0};
}

/// Puts the probe at `from`, and selects the shapes that it may come within `reach` of on its way. Returns
/// null if the question is not local.
Shortlist LocalQueries::select(Vec2 from, Vec2 to, Length reach) {
    probe_.origin = from;
    const Point start = physics::to<20>(from);
    const Point translation = physics::to<20>(to) - start;
    const Length skin = max(reach, Length{}) + search_margin;
    if (rough_length(translation) + skin > max_local_reach) {
        return nullptr;
    }
    const Aabb way = aabb_around(start, {}, probe_.half, probe_.radius).swept(skin, translation);
    if (!near_.region.contains(way)) {
        gather(way.grown(min(margin_, max_local_reach)));
    }
    near_.selected = 0;
    for (BoundedShape& shape : shapes_) {
        if (shape.aabb.overlaps(way) &&
            !stays_before_a_face(shape.found.placed, probe_, translation, reach)) {
            std::swap(shape, shapes_[near_.selected++]);
        }
    }
    return &near_;
}

std::optional<CastHit> LocalQueries::cast(Vec2 from, Vec2 to) {
    const Shortlist shortlist = select(from, to, {});
    return is_empty(shortlist) ? std::nullopt : first_hull_hit(*model_, probe_, from, to, filter_, shortlist);
}

std::vector<CastHit> LocalQueries::cast_all(Vec2 from, Vec2 to) {
    return all_hull_hits(*model_, probe_, from, to, filter_, select(from, to, {}));
}

std::vector<Proximity> LocalQueries::nearby(Vec2 place, Wide reach, const QueryFilter& filter) {
    const Shortlist shortlist = select(place, place, to<20>(reach));
    return is_empty(shortlist) ? std::vector<Proximity>{}
                               : near_hull(*model_, probe_, reach, filter, shortlist);
}

}  // namespace instep::physics
