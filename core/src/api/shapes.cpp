// The calls of World that add, change, remove and read shapes.
#include "base/checks.hpp"
#include "step/engine.hpp"
#include "world/validation.hpp"

namespace instep {

using namespace physics;

namespace {

Status check_on_body(const Engine& engine, BodyId id, std::span<const ShapeSlot> shapes,
                     std::uint32_t replaced = none) {
    const Model& model = engine.state.model;
    const BodySlot& body = model.bodies[id.index];
    return check_shapes(model, body, model.bodies.origin_of(body), model.bodies.rotation_of(body), shapes,
                        replaced, engine.shape_editor.known_mass(id.index));
}

Result<std::vector<ShapeId>> add_shapes(World& world, BodyId body, std::span<const ShapeSlot> shapes) {
    Engine& engine = Access::engine_for_shape_edit(world);
    if (!engine.state.model.bodies.holds(body)) {
        return stale_handle(body);
    }
    if (const Status status = check_on_body(engine, body, shapes); !status) {
        return status.error();
    }
    return engine.shape_editor.add(engine.state.model, body.index, shapes);
}

}  // namespace

Result<ShapeId> World::add_shape(BodyId body, const ShapeDef& def) {
    const Result<ShapeSlot> shape = make_shape(def);
    const auto ids = shape ? add_shapes(*this, body, {&*shape, 1}) : shape.error();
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
    return add_shapes(*this, body, links);
}

Status World::remove_shape(ShapeId id) {
    Engine& engine = Access::engine_for_shape_edit(*this);
    if (!engine.state.model.bodies.shapes.holds(id)) {
        return stale_handle(id);
    }
    engine.shape_editor.remove(engine.state.model, id.index);
    return {};
}

Status World::set_shape(ShapeId id, const ShapeDef& def) {
    Engine& engine = Access::engine_for_shape_edit(*this);
    Model& model = engine.state.model;
    const Result<ShapeSlot> shape = model.bodies.shapes.holds(id) ? make_shape(def) : stale_handle(id);
    if (!shape) {
        return shape.error();
    }
    Status status = check_on_body(engine, model.bodies.shapes[id.index].body, {&*shape, 1}, id.index);
    if (status) {
        engine.shape_editor.replace(model, id.index, *shape);
    }
    return status;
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
    for (const SensorEvent& overlap : state_of(*this).overlaps.of_sensor(sensor.index)) {
        if (overlap.sensor == sensor && contains(sensor) && contains(overlap.visitor)) {
            found.push_back(overlap.visitor);
        }
    }
    return found;
}

}  // namespace instep
