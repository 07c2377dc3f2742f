#include "world/shape_list.hpp"

#include "geometry/checks.hpp"
#include "world/build.hpp"

namespace instep::physics {

void thread_shape(Engine& engine, std::uint32_t shape) {
    BodySlot& body = engine.bodies.edit(engine.shapes[shape].body.index);
    engine.shapes.edit(shape).siblings = {none, body.first_shape};
    if (body.first_shape != none) {
        engine.shapes.edit(body.first_shape).siblings.previous = shape;
    }
    body.first_shape = shape;
    ++body.shape_count;
    engine.sensor_count += engine.shapes[shape].sensor ? 1 : 0;
}

std::uint32_t insert_shape(Engine& engine, BodyId body, const ShapeSlot& shape) {
    const std::uint32_t index = engine.shapes.insert(shape);
    engine.shapes.edit(index).body = body;
    thread_shape(engine, index);
    return index;
}

void discard_shape(Engine& engine, std::uint32_t shape) {
    const Neighbours around = engine.shapes[shape].siblings;
    BodySlot& body = engine.bodies.edit(engine.shapes[shape].body.index);
    (around.previous == none ? body.first_shape : engine.shapes.edit(around.previous).siblings.next) =
        around.next;
    if (around.next != none) {
        engine.shapes.edit(around.next).siblings.previous = around.previous;
    }
    --body.shape_count;
    engine.sensor_count -= engine.shapes[shape].sensor ? 1 : 0;
    engine.shapes.kill(shape);
    engine.removed_shapes.push_back(shape);
}

Status check_place(const ShapeSlot& shape, Vector<32> origin, Rotation rotation) {
    const Vector<32> middle = origin + turned<32>(rotation, exact(shape.hull.origin));
    return check_range("position of a shape's middle", {to_wide(to<16>(middle.x)), to_wide(to<16>(middle.y))},
                       limits::max_coordinate);
}

Status check_shapes(const Engine& engine, const BodySlot& body, Vector<32> origin, Rotation rotation,
                    std::span<const ShapeSlot> added, std::uint32_t replaced) {
    const std::size_t more = added.size() - (replaced == none ? 0 : 1);
    Status sound = check_range("count of shapes", engine.shapes.living + engine.removed_shapes.size() + more,
                               0, limits::max_shapes);
    Wide mass;
    for (const ShapeSlot& shape : added) {
        if (sound) {
            sound = body.is_static() ? check_place(shape, origin, rotation) : check_fit(shape, body.type);
        }
        mass += mass_of(shape);
    }
    if (!sound || body.is_static()) {
        return sound;
    }
    engine.for_each_shape(body, [&](std::uint32_t index, const ShapeSlot& shape) {
        mass += index == replaced ? 0 : mass_of(shape);
    });
    return check_load(body.shape_count + more, body.own_mass ? 0 : mass, body.type);
}

}  // namespace instep::physics
