// The calls of World that add, change, remove and read shapes.
#include "base/checks.hpp"
#include "step/engine.hpp"
#include "world/body_edit.hpp"
#include "world/validation.hpp"

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

Status check_on_body(const Model& model, BodyId id, std::span<const ShapeSlot> shapes,
                     std::uint32_t replaced = none) {
    const BodySlot& body = model.bodies[id.index];
    return check_shapes(model, body, model.bodies.origin_of(body), model.bodies.rotation_of(body), shapes,
                        replaced);
}

Result<std::vector<ShapeId>> add_shapes(Model& model, BodyId body, std::span<const ShapeSlot> shapes) {
    if (!model.bodies.holds(body)) {
        return stale_handle(body);
    }
    if (const Status status = check_on_body(model, body, shapes); !status) {
        return status.error();
    }
    std::vector<ShapeId> ids;
    ids.reserve(shapes.size());
    ShapeEdit edit(model, body.index);
    for (const ShapeSlot& shape : shapes) {
        ids.push_back(edit.add(shape));
    }
    return ids;
}

}  // namespace

Result<ShapeId> World::add_shape(BodyId body, const ShapeDef& def) {
    const Result<ShapeSlot> shape = make_shape(def);
    const auto ids = shape ? add_shapes(model_of(*this), body, {&*shape, 1}) : shape.error();
    return ids ? Result<ShapeId>(ids->front()) : ids.error();
}

Result<std::vector<ShapeId>> World::add_chain(BodyId body, std::span<const Vec2> points, bool loop,
                                              const ShapeDef& def) {
    const std::size_t count = points.size();
    if (const Status sized =
            check_range("count of a chain's points", count, loop ? 3 : 2, limits::max_shapes);
        !sized) {
        return sized.error();
    }
    std::vector<ShapeSlot> links;
    ShapeDef link = def;
    for (std::size_t i = 0; i < (loop ? count : count - 1); ++i) {
        const auto point = [&](std::size_t index, bool exists) {
            return exists || loop ? std::optional{points[index % count]} : std::nullopt;
        };
        link.geometry = ChainLink{points[i], points[(i + 1) % count], point(i + count - 1, i > 0),
                                  point(i + 2, i + 2 < count)};
        const Result<ShapeSlot> shape = make_shape(link);
        if (!shape) {
            return refusal({shape.error().message, ", at the chain's point ", to_string(points[i])});
        }
        links.push_back(*shape);
    }
    return add_shapes(model_of(*this), body, links);
}

Status World::remove_shape(ShapeId id) {
    Model& model = model_of(*this);
    if (!contains(id)) {
        return stale_handle(id);
    }
    ShapeEdit(model, model.bodies.shapes[id.index].body.index).remove(id.index);
    return {};
}

Status World::set_shape(ShapeId id, const ShapeDef& def) {
    Model& model = model_of(*this);
    const Result<ShapeSlot> shape = contains(id) ? make_shape(def) : stale_handle(id);
    if (!shape) {
        return shape.error();
    }
    const BodyId body = model.bodies.shapes[id.index].body;
    if (Status status = check_on_body(model, body, {&*shape, 1}, id.index); !status) {
        return status;
    }
    ShapeEdit(model, body.index).replace(id.index, *shape);
    return {};
}

Result<ShapeState> World::shape(ShapeId id) const {
    if (!contains(id)) {
        return stale_handle(id);
    }
    const ShapeSlot& shape = model_of(*this).bodies.shapes[id.index];
    ShapeDef def{.geometry = geometry_of(shape.hull),
                 .offset = shape.hull.origin,
                 .density = shape.density,
                 .friction = shape.friction,
                 .restitution = shape.restitution,
                 .surface_speed = shape.surface_speed,
                 .one_way = shape.one_way,
                 .sensor = shape.sensor,
                 .filter = shape.filter,
                 .tag = shape.tag,
                 .stop_on_hit = shape.stop_on_hit,
                 .rolling_resistance = shape.rolling_resistance};
    return ShapeState{shape.body, std::move(def), model_of(*this).bodies.placed(shape).aabb().bounds()};
}

std::vector<ShapeId> World::shapes(BodyId body) const {
    return contains(body) ? model_of(*this).bodies.shapes.ids(model_of(*this).bodies.shapes_of(body.index))
                          : std::vector<ShapeId>{};
}

std::vector<ShapeId> World::visitors(ShapeId sensor) const {
    std::vector<ShapeId> found;
    const auto sensor_index = [](const SensorEvent& overlap) { return overlap.sensor.index; };
    const std::vector<SensorEvent>& overlaps = state_of(*this).overlaps;
    for (auto overlap = std::ranges::lower_bound(overlaps, sensor.index, {}, sensor_index);
         overlap != overlaps.end() && overlap->sensor.index == sensor.index; ++overlap) {
        if (overlap->sensor == sensor && contains(sensor) && contains(overlap->visitor)) {
            found.push_back(overlap->visitor);
        }
    }
    return found;
}

}  // namespace instep
