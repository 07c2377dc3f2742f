#include "character/body_marks.hpp"

#include "step/engine.hpp"
#include "world/body_edit.hpp"

namespace instep::physics::character {

void mark_as_character(World& world, BodyId body) {
    const BodyEdit edit(model_of(world), body.index, BodyEdit::Changes::pose);
    edit.slot().character = true;
}

bool is_kinematic_character(const World& world, BodyId body) {
    const BodySlot& slot = model_of(world).bodies[body.index];
    return slot.character && slot.type == BodyType::kinematic_body;
}

BodyType type_of(const World& world, BodyId body) {
    return model_of(world).bodies[body.index].type;
}

bool is_one_way(const World& world, ShapeId shape) {
    return model_of(world).bodies.shapes[shape.index].one_way != Vec2{};
}

Fixed surface_speed_of(const World& world, ShapeId shape) {
    return model_of(world).bodies.shapes[shape.index].surface_speed;
}

bool can_touch(const World& world, BodyId own, BodyId other) {
    const BodySlot& slot = model_of(world).bodies[other.index];
    return slot.enabled && !slot.excludes(own.index);
}

void set_dropping(World& world, BodyId body, bool dropping) {
    Model& model = model_of(world);
    if (model.bodies[body.index].dropping != dropping) {
        const BodyEdit edit(model, body.index, BodyEdit::Changes::pose);
        edit.slot().dropping = dropping;
    }
}

}  // namespace instep::physics::character
