#include "snapshot/restore.hpp"

#include "base/checks.hpp"
#include "snapshot/encodings.hpp"
#include "world/awake_bodies.hpp"
#include "world/islands.hpp"
#include "world/mass.hpp"
#include "world/proxies.hpp"
#include "world/validation.hpp"

#include <algorithm>
#include <functional>

namespace instep::physics {
namespace {

Status require(bool holds, std::string_view problem) {
    return holds ? Status{} : refusal({problem});
}

/// Runs `check(index)` for each index below a count, and names the first that fails.
template <class Check>
Status check_each(std::string_view name, std::size_t count, const Check& check) {
    for (std::uint32_t index = 0; index < count; ++index) {
        if (const Status status = check(index); !status) {
            return refusal({name, "[", std::to_string(index), "]: ", status.error().message});
        }
    }
    return {};
}

/// The same for the living slots.
template <class Slot, class Id>
Status check_slots(std::string_view name, Model& model, const Slots<Slot, Id>& slots,
                   Status (*check)(Model&, std::uint32_t)) {
    return check_each(name, slots.size(), [&](std::uint32_t index) {
        if (slots[index].generation == 0) {
            return require(false, "generation is 0");
        }
        return slots[index].alive ? check(model, index) : Status{};
    });
}

/// Every slot that is not alive must be in the free list or among the removed, once.
template <class Slot, class Id>
Status check_vacancies(std::string_view name, const Slots<Slot, Id>& slots,
                       std::span<const std::uint32_t> removed = {}) {
    std::vector<bool> seen(slots.size());
    std::uint32_t count = 0;
    const auto vacant = [&](std::uint32_t index) {
        if (index >= slots.size() || slots[index].alive || seen[index]) {
            return false;
        }
        seen[index] = true;
        ++count;
        return true;
    };
    bool status = std::ranges::all_of(removed, vacant);
    for (std::uint32_t index = slots.first_free; status && index != none;
         index = status ? slots[index].next_free : none) {
        status = vacant(index);
    }
    return status && count + slots.living == slots.size()
               ? Status{}
               : refusal({name, ": the free slots do not form a list"});
}

bool is_living_body(const Model& model, std::uint32_t index) {
    return index < model.bodies.size() && model.bodies[index].alive;
}

bool is_unit(PackedVector<30> direction) {
    return abs(polar(Direction(direction)).length - whole_ratio) < whole_ratio / 1024;
}

/// A centre of mass lies within its body's reach of an origin that is in range, and moves as the body is
/// reshaped.
Status check_motion(const Motion& motion) {
    return first_failure({check_range("center", {to_wide(motion.center.x), to_wide(motion.center.y)},
                                      limits::max_coordinate + limits::max_body_reach + 1),
                          check_range("velocity", motion.velocity, limits::max_speed),
                          check_range("angular_velocity", motion.angular_velocity, -limits::max_angular_speed,
                                      limits::max_angular_speed)});
}

Status check_contact(const Model& model, const ContactState& contact) {
    const auto in_range = [](Packed<20> impulse) { return impulse.raw >= 0 && impulse <= max_impulse; };
    return first_failure(
        {check_range("shape_a", contact.shape_a, 0, std::int64_t{model.bodies.shapes.size()} - 1),
         check_range("shape_b", contact.shape_b, 0, std::int64_t{model.bodies.shapes.size()} - 1),
         check_range("count", contact.count, 1, 2),
         check_range("colour", contact.colour, 0, colour_count - 1),
         check_range("touching", contact.touching, 0, 1), check_range("overloaded", contact.overloaded, 0, 1),
         require(contact.reuse_distance.raw > 0, "leeway is 0"),
         require(is_unit(contact.normal), "normal is not a unit vector"),
         require(std::ranges::all_of(contact.impulses, in_range), "impulses are out of range")});
}

Status check_contacts(std::string_view name, const Model& model, const std::vector<ContactState>& contacts,
                      bool ordered) {
    return check_each(name, contacts.size(), [&](std::uint32_t index) {
        return ordered && index > 0 && contacts[index - 1].key() >= contacts[index].key()
                   ? require(false, "it is out of order")
                   : check_contact(model, contacts[index]);
    });
}

Status restore_shape(Model& model, std::uint32_t index) {
    ShapeSlot& shape = model.bodies.shapes.edit(index);
    if (!model.bodies.holds(shape.body) || shape.hull.form > Form::plane) {
        return require(false, "its body or its form does not exist");
    }
    Status status = first_failure({complete(shape.hull), check_material(shape)});
    if (status) {
        status = check_shape_on(shape, model.bodies[shape.body.index].type);
        model.bodies.attach_shape(index);
    }
    return status;
}

Status check_island(const Model& model, std::uint32_t index) {
    const BodySlot& body = model.bodies[index];
    const bool sleeps = body.awake == 0 && body.is_simulated();
    if (!sleeps) {
        return require(body.island == none, "it is in an island, but does not sleep");
    }
    if (!is_living_body(model, body.island) || !model.bodies[body.island].island_data) {
        return require(false, "it sleeps, but its island does not exist");
    }
    const std::vector<std::uint32_t>& members = model.bodies[body.island].island_data->bodies;
    if (body.island_data) {
        const auto belongs = [&](std::uint32_t member) {
            return is_living_body(model, member) && model.bodies[member].island == index;
        };
        if (std::ranges::adjacent_find(members, std::greater_equal{}) != members.end() ||
            !std::ranges::all_of(members, belongs)) {
            return require(false, "its island lists a body that is not in it");
        }
        if (Status status = check_contacts("contacts", model, body.island_data->contacts, true); !status) {
            return status;
        }
    }
    return require(std::ranges::binary_search(members, index), "its island does not list it");
}

Status check_exclusions(const Model& model, std::uint32_t index) {
    const std::vector<std::uint32_t>& excluded = model.bodies[index].excluded;
    const auto mutual = [&](std::uint32_t other) {
        return other != index && is_living_body(model, other) && model.bodies[other].excludes(index);
    };
    return first_failure(
        {check_range("count of exclusions", excluded.size(), 0, limits::max_exclusions),
         require(std::ranges::adjacent_find(excluded, std::greater_equal{}) == excluded.end(),
                 "its exclusions are out of order"),
         require(std::ranges::all_of(excluded, mutual), "it excludes a body that does not exclude it")});
}

Status restore_body(Model& model, std::uint32_t index) {
    BodySlot& body = model.bodies.edit(index);
    Status status = first_failure(
        {check_body_settings(*model.config.rules, body), check_motion(body.rest),
         check_exclusions(model, index),
         require(!body.is_static() || (body.rest.velocity == Vec2{} && body.rest.angular_velocity == 0),
                 "it is static, but has a velocity"),
         require(body.awake == 0 || body.enabled, "it is disabled, but awake"),
         body.own_mass ? check_mass(*body.own_mass) : Status{},
         check_range("longest_arm", body.longest_arm, 0, 2 * limits::max_body_reach + 1),
         check_totals(body.shape_count, 0, body.type), check_island(model, index),
         require(body.awake != unknown_awake_index, "it is awake, but not among the awake bodies"),
         require(body.awake == 0 || !body.is_static(), "it is static, but awake")});
    if (status) {
        body.rest_rotation = Rotation::from(body.rest.angle);
        body.mass_data = model.config.rules->mass->of_body(model.bodies, body);
    }
    return status;
}

Status restore_awake_body(Model& model, std::uint32_t awake_index) {
    const AwakeBody& body = model.bodies.awake[awake_index];
    if (awake_index == 0 || body.slot == none) {
        return require(awake_index == 0 || body.edited == 1, "it is a gap, but not marked as one");
    }
    if (!is_living_body(model, body.slot) || model.bodies[body.slot].awake != unknown_awake_index) {
        return require(false, "its slot is not that of an awake body");
    }
    model.bodies.edit(body.slot).awake = awake_index;
    return first_failure({check_motion(body.motion),
                          check_range("still", body.still_ticks, 0, model.config.ticks_until_sleep()),
                          check_range("edited", body.edited, 0, 1),
                          check_range("at_edge", body.at_edge, 0, 1)});
}

Status restore_awake_joint(Model& model, std::uint32_t awake_index) {
    const std::uint32_t slot = model.joints.awake[awake_index].slot;
    if (slot >= model.joints.size() || model.joints[slot].awake != unknown_awake_index) {
        return require(false, "its slot is not that of an awake joint");
    }
    model.joints.edit(slot).awake = awake_index;
    return {};
}

Status restore_joint(Model& model, std::uint32_t index) {
    const JointSlot joint = model.joints[index];
    const auto [first, second] = joint.bodies;
    if (first == second || (first != none && !is_living_body(model, first)) ||
        !is_living_body(model, second)) {
        return require(false, "its bodies do not exist");
    }
    const BodySlot a = first == none ? BodySlot{} : model.bodies[first];
    const BodySlot b = model.bodies[second];
    model.joints.attach(model.bodies, index);
    const bool suspended = is_suspended(model.bodies, joint);
    const std::int32_t exponent =
        joint.awake == unknown_awake_index ? 0 : model.joints.solver_state(joint).exponent;
    return first_failure(
        {model.config.rules->joints->check(joint.setup),
         check_anchor("anchor_a", joint.setup.anchor_a, a.type),
         check_anchor("anchor_b", joint.setup.anchor_b, b.type),
         check_range("impulse_exponent", exponent, 0, JointSolverState::max_exponent),
         require(!joint.setup.slides() || is_unit(joint.setup.axis), "axis is not a unit vector"),
         require(suspended || a.is_static() || b.is_static() || a.island == b.island,
                 "its bodies do not sleep and wake together"),
         require(joint.awake != unknown_awake_index &&
                     (joint.awake != none) == (!suspended && (a.awake | b.awake) != 0),
                 "it is not awake when its bodies are")});
}

Status check_overlaps(const std::vector<SensorEvent>& overlaps) {
    const auto rank = [&](std::uint32_t at) {
        return std::pair(overlaps[at].sensor.index, overlaps[at].visitor.index);
    };
    return check_each("overlaps", overlaps.size(), [&](std::uint32_t index) {
        return require(index == 0 || rank(index - 1) < rank(index), "it is out of order");
    });
}

/// The solver clamps the impulses, and passes over those of bodies that are gone.
Status check_floor_impulses(const std::vector<FloorImpulse>& impulses) {
    return check_each("floor_impulses", impulses.size(), [&](std::uint32_t index) {
        return require(index == 0 || impulses[index - 1].body < impulses[index].body, "it is out of order");
    });
}

/// The check of the bodies relies on those before it, and that of the joints on that of the bodies.
Status check_state(WorldState& world) {
    Model& model = world.model;
    Status status = first_failure(
        {check_vacancies("bodies", model.bodies),
         check_vacancies("shapes", model.bodies.shapes, model.pending.removed_shapes),
         check_vacancies("joints", model.joints),
         check_contacts("contacts", model, world.contacts.states, true),
         check_contacts("arrivals", model, model.pending.woken_contacts, false),
         check_overlaps(world.overlaps.active), check_floor_impulses(world.contacts.floor_impulses),
         check_each("edited_statics", model.pending.edited_statics.size(),
                    [&](std::uint32_t i) {
                        return require(model.pending.edited_statics[i] < model.bodies.shapes.size(),
                                       "its shape does not exist");
                    }),
         check_each("awake", model.bodies.awake.size(),
                    [&](std::uint32_t i) { return restore_awake_body(model, i); }),
         check_each("awake_joints", model.joints.awake.size(),
                    [&](std::uint32_t i) { return restore_awake_joint(model, i); }),
         check_slots("shapes", model, model.bodies.shapes, restore_shape)});
    status = status ? check_slots("bodies", model, model.bodies, restore_body) : status;
    return status ? check_slots("joints", model, model.joints, restore_joint) : status;
}

}  // namespace

Status restore(WorldState& world) {
    if (Status status = check_state(world); !status) {
        return status;
    }
    Model& model = world.model;
    BodySet& bodies = model.bodies;
    for (std::uint32_t shape = 0; shape < bodies.shapes.size(); ++shape) {
        if (bodies.shapes[shape].alive && bodies.owner_of(shape).awake == 0 &&
            bodies.owner_of(shape).enabled) {
            index_resting(model, shape);
        }
    }
    for (std::uint32_t body = 0; body < bodies.size(); ++body) {
        if (bodies[body].island_data) {
            index_island(model, body);
        }
    }
    bodies.sims.resize(bodies.awake.size());
    for (std::uint32_t index = 1; index < bodies.awake.size(); ++index) {
        if (bodies.awake[index].slot != none) {
            ++bodies.awake_count;
            refresh_sim(model.config, bodies, index);
            add_proxies(bodies, model.broad, index);
        }
    }
    for (const AwakeJoint& joint : model.joints.awake) {
        model.joints.sims.append() = sim_of(model.config, bodies, model.joints[joint.slot]);
    }
    world.contacts.restore(bodies, model.pending.statics_edited);
    model.pending.bodies_edited = true;
    return {};
}

}  // namespace instep::physics
