#include "world/body_set.hpp"

#include <algorithm>

namespace instep::physics {

ShapePair BodySet::pair_of(const ContactState& contact) const {
    const ShapeSlot& a = shapes[contact.shape_a];
    const ShapeSlot& b = shapes[contact.shape_b];
    return {{contact.shape_a, a.generation}, {contact.shape_b, b.generation}, a.body, b.body};
}

std::vector<std::uint32_t> BodySet::shapes_of(std::uint32_t body) const {
    std::vector<std::uint32_t> indices;
    for_each_shape((*this)[body], [&](std::uint32_t index, const ShapeSlot&) { indices.push_back(index); });
    std::ranges::sort(indices);
    return indices;
}

void BodySet::attach_shape(std::uint32_t shape) {
    BodySlot& body = edit(shapes[shape].body.index);
    shapes.edit(shape).siblings = {none, body.first_shape};
    if (body.first_shape != none) {
        shapes.edit(body.first_shape).siblings.previous = shape;
    }
    body.first_shape = shape;
    ++body.shape_count;
    sensor_count += shapes[shape].sensor ? 1 : 0;
    rebounding_count += shapes[shape].rebounds() ? 1 : 0;
}

void BodySet::detach_shape(std::uint32_t shape) {
    const ListNode node = shapes[shape].siblings;
    BodySlot& body = edit(shapes[shape].body.index);
    (node.previous == none ? body.first_shape : shapes.edit(node.previous).siblings.next) = node.next;
    if (node.next != none) {
        shapes.edit(node.next).siblings.previous = node.previous;
    }
    --body.shape_count;
    sensor_count -= shapes[shape].sensor ? 1 : 0;
    rebounding_count -= shapes[shape].rebounds() ? 1 : 0;
}

}  // namespace instep::physics
