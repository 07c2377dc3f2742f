// Decomposes outlines, and carves and fills bodies with them. A body's shapes are all the state there is:
// those near the outline are joined into one area, which is changed and decomposed again.
#include "base/checks.hpp"
#include "outline/partition.hpp"
#include "step/engine.hpp"
#include "world/body_edit.hpp"
#include "world/validation.hpp"

#include <instep/core/outline.hpp>
#include <instep/core/queries.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace instep {

using namespace physics;

namespace {

using planar::Edges;
using planar::Winding;

/// Shapes this near to an outline are decomposed again with it, so that no sliver is left beside them.
constexpr Fixed carving_margin = 0.05_fx;

bool in_outline(const Winding& winding) {
    return winding[1] != 0 && winding[2] == 0;
}
bool in_both(const Winding& winding) {
    return winding[0] != 0 && in_outline(winding);
}
bool in_either(const Winding& winding) {
    return winding[0] != 0 || in_outline(winding);
}
bool in_body_alone(const Winding& winding) {
    return winding[0] != 0 && !in_outline(winding);
}
bool in_outline_alone(const Winding& winding) {
    return winding[0] == 0 && in_outline(winding);
}

Status check_loop(std::string_view name, std::span<const Vec2> loop) {
    Status status = check_range(name, loop.size(), 3, limits::max_outline_points);
    for (const Vec2 point : loop) {
        status = status ? check_range("outline's point", point, limits::max_coordinate) : status;
    }
    return status;
}

Status check_outline(const Outline& outline) {
    Status status = check_loop("count of an outline's points", outline.points);
    std::size_t count = outline.points.size();
    for (const std::vector<Vec2>& hole : outline.holes) {
        status = status ? check_loop("count of a hole's points", hole) : status;
        count += hole.size();
    }
    return status ? check_range("count of points, with the holes',", count, 0, limits::max_outline_points)
                  : status;
}

/// Adds a loop to a layer, turned anticlockwise so that overlapping loops do not cancel.
void add_loop(Edges& edges, std::span<const Vec2> loop, std::size_t layer) {
    // In fewer bits, since an outline may span the world.
    Q<24> area{};
    for (std::size_t i = 0; i < loop.size(); ++i) {
        area += cross(to<12>(exact(loop[i])), to<12>(exact(loop[(i + 1) % loop.size()])));
    }
    Winding winding{};
    winding[layer] = layer != 0 && area.raw < 0 ? -1 : 1;
    for (std::size_t i = 0; i < loop.size(); ++i) {
        planar::add_edge(edges, exact(loop[i]), exact(loop[(i + 1) % loop.size()]), winding);
    }
}

/// The edges of an outline in a body's frame.
Edges edges_of(const Outline& outline, const BodyState& body) {
    Edges edges;
    const auto add = [&](std::vector<Vec2> loop, std::size_t layer) {
        for (Vec2& point : loop) {
            point = body.to_local(point);
        }
        add_loop(edges, loop, layer);
    };
    add(outline.points, 1);
    for (const std::vector<Vec2>& hole : outline.holes) {
        add(hole, 2);
    }
    return edges;
}

/// All of a shape but its body and its geometry, as a key.
using Material = std::array<std::int64_t, 13>;

Material material_of(const ShapeSlot& shape) {
    const auto bits = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
    return {shape.density.raw(),
            shape.friction.raw(),
            shape.restitution.raw(),
            shape.surface_speed.raw(),
            shape.rolling_resistance.raw(),
            shape.one_way.x.raw(),
            shape.one_way.y.raw(),
            bits(shape.filter.category),
            bits(shape.filter.mask),
            bits(shape.filter.group),
            bits(shape.tag),
            shape.stop_on_hit ? 1 : 0,
            shape.sensor ? 1 : 0};
}

std::vector<Vec2> corners_of(const Hull& hull) {
    std::vector<Vec2> corners(hull.vertices.begin(), hull.vertices.begin() + hull.count);
    for (Vec2& corner : corners) {
        corner += hull.origin;
    }
    return corners;
}

/// The indices of those of a body's shapes that can be carved, and whose boxes come near some points of the
/// world.
std::vector<std::uint32_t> shapes_near(const World& world, BodyId id, std::span<const Vec2> points) {
    Bounds box{points.front(), points.front()};
    for (const Vec2 point : points) {
        box = {{min(box.lower.x, point.x), min(box.lower.y, point.y)},
               {max(box.upper.x, point.x), max(box.upper.y, point.y)}};
    }
    const Aabb around = Aabb::between(to<20>(box.lower), to<20>(box.upper)).grown(to<20>(carving_margin));
    const BodySet& bodies = model_of(world).bodies;
    std::vector<std::uint32_t> found;
    if (!bodies[id.index].is_static() || !bodies[id.index].enabled) {
        found = bodies.shapes_of(id.index);
    } else {
        for (const ShapeId shape :
             overlap_box(world, around.bounds(), {.kinematic_bodies = false, .dynamic_bodies = false})) {
            found.push_back(shape.index);
        }
    }
    std::erase_if(found, [&](std::uint32_t index) {
        const ShapeSlot& shape = bodies.shapes[index];
        return shape.body != id || shape.sensor || shape.hull.form != Form::convex || shape.hull.count < 3 ||
               shape.hull.radius != 0 || !bodies.placed(shape).aabb().overlaps(around);
    });
    return found;
}

std::vector<std::pair<Fixed, Fixed>> sort_key(const std::vector<Vec2>& corners) {
    std::vector<std::pair<Fixed, Fixed>> key;
    key.reserve(corners.size());
    for (const Vec2 corner : corners) {
        key.emplace_back(corner.x, corner.y);
    }
    return key;
}

/// The shapes that an edit removes and adds, and by how much it changes the area.
struct Reshaping {
    std::vector<std::uint32_t> removed;
    std::vector<ShapeSlot> added;
    Wide gained;

    /// Replaces shapes by polygons of a material, but for those that would come back as they are.
    void replace(const BodySet& bodies, const std::set<std::uint32_t>& shapes,
                 std::span<const Polygon> polygons, const ShapeSlot& material) {
        std::map<std::vector<std::pair<Fixed, Fixed>>, std::uint32_t> old;
        for (const std::uint32_t index : shapes) {
            if (!old.emplace(sort_key(corners_of(bodies.shapes[index].hull)), index).second) {
                removed.push_back(index);
            }
        }
        for (const Polygon& polygon : polygons) {
            if (old.empty() || old.erase(sort_key(polygon.corners)) == 0) {
                added.emplace_back(material).hull = *make_hull(polygon);
            }
        }
        for (const auto& [corners, index] : old) {
            removed.push_back(index);
        }
    }
};

Status check_reshaping(const Model& model, const BodySlot& body, const Reshaping& change) {
    Status status =
        check_shapes(model, {}, model.bodies.origin_of(body), model.bodies.rotation_of(body), change.added);
    for (const ShapeSlot& shape : change.added) {
        status = status ? check_shape_on(shape, body.type) : status;
    }
    return status ? check_totals(body.shape_count + change.added.size() - change.removed.size(), 0, body.type)
                  : status;
}

/// Decomposes shapes of one material again, with an outline taken out or put in. If that makes slivers, it
/// takes in the shapes beside those, which may have room for them; or there would be cracks within the body.
Result<planar::Partition> repartition(const World& world, BodyId id, const Material& material,
                                      std::set<std::uint32_t>& shapes, const Edges& outline, bool fills) {
    constexpr int max_attempts = 3;
    const BodySet& bodies = model_of(world).bodies;
    for (int attempt = 1;; ++attempt) {
        Edges edges = outline;
        for (const std::uint32_t index : shapes) {
            add_loop(edges, corners_of(bodies.shapes[index].hull), 0);
        }
        auto parts = planar::partition(std::move(edges), fills ? in_either : in_body_alone,
                                       fills ? in_outline_alone : in_both);
        if (!parts || parts->measured == 0 || attempt == max_attempts) {
            return parts;
        }
        const std::size_t count = shapes.size();
        const BodyState body = *world.body(id);
        for (Polygon& sliver : parts->slivers) {
            for (Vec2& corner : sliver.corners) {
                corner = body.to_world(corner);
            }
            for (const std::uint32_t index : shapes_near(world, id, sliver.corners)) {
                if (material_of(bodies.shapes[index]) == material) {
                    shapes.insert(index);
                }
            }
        }
        if (shapes.size() == count) {
            return parts;
        }
    }
}

/// Carves a body, and fills the outline with a material if one is given. Returns the area that it gained.
Result<Wide> reshape(World& world, BodyId id, const Outline& outline, const ShapeSlot* filling) {
    const Result<BodyState> body = world.body(id);
    if (const Status status = body ? check_outline(outline) : body.error(); !status) {
        return status.error();
    }
    Model& model = model_of(world);
    std::map<Material, std::set<std::uint32_t>> by_material;
    for (const std::uint32_t index : shapes_near(world, id, outline.points)) {
        by_material[material_of(model.bodies.shapes[index])].insert(index);
    }
    if (filling != nullptr) {
        by_material.try_emplace(material_of(*filling));
    }
    const Edges edges = edges_of(outline, *body);
    Reshaping change;
    for (auto& [material, shapes] : by_material) {
        const bool fills = filling != nullptr && material == material_of(*filling);
        const auto parts = repartition(world, id, material, shapes, edges, fills);
        if (!parts) {
            return parts.error();
        }
        if (parts->measured > 0) {
            change.gained += fills ? parts->measured : -parts->measured;
            change.replace(model.bodies, shapes, parts->polygons,
                           fills ? *filling : model.bodies.shapes[*shapes.begin()]);
        }
    }
    if (const Status status = check_reshaping(model, model.bodies[id.index], change); !status) {
        return status.error();
    }
    if (!change.removed.empty() || !change.added.empty()) {
        ShapeEdit edit(model, id.index);
        for (const std::uint32_t index : change.removed) {
            edit.remove(index);
        }
        for (const ShapeSlot& shape : change.added) {
            edit.add(shape);
        }
    }
    return change.gained;
}

}  // namespace

Outline Outline::circle(Vec2 center, Fixed radius, int corners) {
    const auto count = static_cast<std::uint64_t>(std::clamp(corners, 3, 256));
    Outline outline;
    for (std::uint64_t i = 0; i < count; ++i) {
        const Angle angle = Angle::from_raw(static_cast<std::uint32_t>((i << 32U) / count));
        outline.points.push_back(center + rotate(Rotation::from(angle), Vec2{radius, 0}));
    }
    return outline;
}

Result<std::vector<Polygon>> decompose(const Outline& outline) {
    const Status status = check_outline(outline);
    Result<planar::Partition> parts =
        status ? planar::partition(edges_of(outline, {}), in_outline, in_both) : status.error();
    if (!parts) {
        return parts.error();
    }
    return std::move(parts->polygons);
}

Result<Wide> carve(World& world, BodyId body, const Outline& outline) {
    const Result<Wide> gained = reshape(world, body, outline, nullptr);
    return gained ? Result<Wide>(-*gained) : gained;
}

Result<Wide> fill(World& world, BodyId body, const Outline& outline, const ShapeDef& def) {
    ShapeDef plain = def;
    plain.geometry = Circle{1};
    plain.offset = {};
    const Result<ShapeSlot> material = make_shape(plain);
    return material ? reshape(world, body, outline, &*material) : material.error();
}

}  // namespace instep
