// The calls of World that add, change, remove and read shapes.
#include "geometry/checks.hpp"
#include "world/build.hpp"
#include "world/residence.hpp"
#include "world/shape_list.hpp"

#include <algorithm>

namespace instep {

using namespace physics;

namespace {

Status check_on_body(const Engine& engine, BodyId id, std::span<const ShapeSlot> shapes,
                     std::uint32_t replaced = none) {
    const BodySlot& body = engine.bodies[id.index];
    return check_shapes(engine, body, engine.origin_of(body), engine.rotation_of(body), shapes, replaced);
}

/// Runs a change to the shapes of a body that moves.
template <class Change>
void reshape(Engine& engine, std::uint32_t body, const Change& change) {
    begin_edit(engine, body);
    change();
    rebuild(engine, body);
    end_edit(engine, body);
}

Result<std::vector<ShapeId>> add_shapes(Engine& engine, BodyId body, std::span<const ShapeSlot> shapes) {
    if (!engine.bodies.holds(body)) {
        return stale(body);
    }
    if (const Status sound = check_on_body(engine, body, shapes); !sound) {
        return sound.error();
    }
    const bool is_static = engine.bodies[body.index].is_static();
    std::vector<ShapeId> ids;
    const auto insert = [&] {
        for (const ShapeSlot& shape : shapes) {
            ids.push_back(engine.shapes.id(insert_shape(engine, body, shape)));
            if (is_static) {
                settle_static(engine, ids.back().index);
            }
        }
    };
    if (is_static) {
        insert();
    } else {
        reshape(engine, body.index, insert);
    }
    return ids;
}

}  // namespace

Result<ShapeId> World::add_shape(BodyId body, const ShapeDef& def) {
    const Result<ShapeSlot> shape = make_shape(def);
    const auto ids = shape ? add_shapes(*engine_, body, {&*shape, 1}) : shape.error();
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
    return add_shapes(*engine_, body, links);
}

Status World::remove_shape(ShapeId id) {
    Engine& engine = *engine_;
    if (!contains(id)) {
        return stale(id);
    }
    const std::uint32_t body = engine.shapes[id.index].body.index;
    if (engine.bodies[body].is_static()) {
        unsettle_static(engine, id.index);
        discard_shape(engine, id.index);
    } else {
        reshape(engine, body, [&] { discard_shape(engine, id.index); });
    }
    return {};
}

Status World::set_shape(ShapeId id, const ShapeDef& def) {
    Engine& engine = *engine_;
    Result<ShapeSlot> shape = contains(id) ? make_shape(def) : stale(id);
    if (!shape) {
        return shape.error();
    }
    const BodyId body = engine.shapes[id.index].body;
    if (Status sound = check_on_body(engine, body, {&*shape, 1}, id.index); !sound) {
        return sound;
    }
    const auto replace = [&] {
        ShapeSlot& slot = engine.shapes.edit(id.index);
        static_cast<Tenancy&>(*shape) = static_cast<const Tenancy&>(slot);
        shape->body = body;
        shape->siblings = slot.siblings;
        engine.sensor_count += (shape->sensor ? 1 : 0) - (slot.sensor ? 1 : 0);
        slot = *shape;
    };
    if (engine.bodies[body.index].is_static()) {
        unsettle_static(engine, id.index);
        replace();
        settle_static(engine, id.index);
    } else {
        reshape(engine, body.index, replace);
    }
    return {};
}

Result<ShapeState> World::shape(ShapeId id) const {
    if (!contains(id)) {
        return stale(id);
    }
    const ShapeSlot& shape = engine_->shapes[id.index];
    ShapeDef def{.geometry = geometry_of(shape.hull),
                 .offset = shape.hull.origin,
                 .density = shape.density,
                 .friction = shape.friction,
                 .restitution = shape.restitution,
                 .surface_speed = shape.surface_speed,
                 .one_way = shape.one_way,
                 .sensor = shape.sensor,
                 .filter = shape.filter,
                 .tag = shape.tag};
    return ShapeState{shape.body, std::move(def), engine_->placed(shape).extent().bounds()};
}

std::vector<ShapeId> World::shapes(BodyId body) const {
    return contains(body) ? engine_->shapes.ids(engine_->shapes_of(body.index)) : std::vector<ShapeId>{};
}

std::vector<ShapeId> World::visitors(ShapeId sensor) const {
    std::vector<ShapeId> found;
    const auto sensor_index = [](const SensorEvent& overlap) { return overlap.sensor.index; };
    const std::vector<SensorEvent>& overlaps = engine_->overlaps;
    for (auto overlap = std::ranges::lower_bound(overlaps, sensor.index, {}, sensor_index);
         overlap != overlaps.end() && overlap->sensor.index == sensor.index; ++overlap) {
        if (overlap->sensor == sensor && contains(sensor) && contains(overlap->visitor)) {
            found.push_back(overlap->visitor);
        }
    }
    return found;
}

}  // namespace instep
