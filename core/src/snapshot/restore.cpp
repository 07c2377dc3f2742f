#include "snapshot/restore.hpp"

#include "geometry/checks.hpp"
#include "step/contact_array.hpp"
#include "step/stages.hpp"
#include "world/build.hpp"
#include "world/joint_list.hpp"
#include "world/residence.hpp"
#include "world/shape_list.hpp"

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
        if (const Status sound = check(index); !sound) {
            return refusal({name, "[", std::to_string(index), "]: ", sound.error().message});
        }
    }
    return {};
}

/// The same for the living slots.
template <class Slot, class Id>
Status check_slots(std::string_view name, Engine& engine, const Slots<Slot, Id>& slots,
                   Status (*check)(Engine&, std::uint32_t)) {
    return check_each(name, slots.size(), [&](std::uint32_t index) {
        if (slots[index].generation == 0) {
            return require(false, "generation is 0");
        }
        return slots[index].alive ? check(engine, index) : Status{};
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
    bool sound = std::ranges::all_of(removed, vacant);
    for (std::uint32_t index = slots.first_free; sound && index != none;
         index = sound ? slots[index].next_free : none) {
        sound = vacant(index);
    }
    return sound && count + slots.living == slots.size()
               ? Status{}
               : refusal({name, ": the free slots do not form a list"});
}

bool is_living_body(const Engine& engine, std::uint32_t index) {
    return index < engine.bodies.size() && engine.bodies[index].alive;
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

Status check_contact(const Engine& engine, const ContactState& contact) {
    const auto held = [](Packed<20> impulse) { return impulse.raw >= 0 && impulse <= max_impulse; };
    return first_failure({check_range("shape_a", contact.shape_a, 0, std::int64_t{engine.shapes.size()} - 1),
                          check_range("shape_b", contact.shape_b, 0, std::int64_t{engine.shapes.size()} - 1),
                          check_range("count", contact.count, 1, 2),
                          check_range("colour", contact.colour, 0, colour_count - 1),
                          check_range("touching", contact.touching, 0, 1),
                          require(contact.leeway.raw > 0, "leeway is 0"),
                          require(is_unit(contact.normal), "normal is not a unit vector"),
                          require(std::ranges::all_of(contact.impulses, held), "impulses are out of range")});
}

Status check_contacts(std::string_view name, const Engine& engine, const std::vector<ContactState>& contacts,
                      bool ordered) {
    return check_each(name, contacts.size(), [&](std::uint32_t index) {
        return ordered && index > 0 && contacts[index - 1].key() >= contacts[index].key()
                   ? require(false, "it is out of order")
                   : check_contact(engine, contacts[index]);
    });
}

Status restore_shape(Engine& engine, std::uint32_t index) {
    ShapeSlot& shape = engine.shapes.edit(index);
    if (!engine.bodies.holds(shape.body) || shape.hull.form > Form::plane) {
        return require(false, "its body or its form does not exist");
    }
    Status sound = first_failure({complete(shape.hull), check_material(shape)});
    if (sound) {
        sound = check_fit(shape, engine.bodies[shape.body.index].type);
        thread_shape(engine, index);
    }
    return sound;
}

Status check_island(const Engine& engine, std::uint32_t index) {
    const BodySlot& body = engine.bodies[index];
    const bool sleeps = body.awake == 0 && !body.is_static();
    if (!sleeps) {
        return require(body.island == none, "it is in an island, but does not sleep");
    }
    if (!is_living_body(engine, body.island) || !engine.bodies[body.island].members) {
        return require(false, "it sleeps, but its island does not exist");
    }
    const std::vector<std::uint32_t>& members = engine.bodies[body.island].members->bodies;
    if (body.members) {
        const auto belongs = [&](std::uint32_t member) {
            return is_living_body(engine, member) && engine.bodies[member].island == index;
        };
        if (std::ranges::adjacent_find(members, std::greater_equal{}) != members.end() ||
            !std::ranges::all_of(members, belongs)) {
            return require(false, "its island lists a body that is not in it");
        }
        if (Status sound = check_contacts("contacts", engine, body.members->contacts, true); !sound) {
            return sound;
        }
    }
    return require(std::ranges::binary_search(members, index), "its island does not list it");
}

Status restore_body(Engine& engine, std::uint32_t index) {
    BodySlot& body = engine.bodies.edit(index);
    Status sound = first_failure(
        {check_traits(body), check_motion(body.rest), body.own_mass ? check_mass(*body.own_mass) : Status{},
         check_range("longest_arm", body.longest_arm, 0, 2 * limits::max_body_reach + 1),
         check_load(body.shape_count, 0, body.type), check_island(engine, index),
         require(body.awake != unplaced, "it is awake, but not among the awake bodies"),
         require(body.awake == 0 || !body.is_static(), "it is static, but awake")});
    if (sound) {
        body.rest_rotation = Rotation::from(body.rest.angle);
        body.build = build_of(engine, body);
    }
    return sound;
}

Status place_awake_body(Engine& engine, std::uint32_t place) {
    const AwakeBody& body = engine.awake[place];
    if (place == 0 || body.slot == none) {
        return require(place == 0 || body.edited == 1, "it is a gap, but not marked as one");
    }
    if (!is_living_body(engine, body.slot) || engine.bodies[body.slot].awake != unplaced) {
        return require(false, "its slot is not that of an awake body");
    }
    engine.bodies.edit(body.slot).awake = place;
    return first_failure(
        {check_motion(body.motion), check_range("still", body.still, 0, ticks_until_sleep(engine)),
         check_range("edited", body.edited, 0, 1), check_range("at_edge", body.at_edge, 0, 1)});
}

Status place_awake_joint(Engine& engine, std::uint32_t place) {
    const std::uint32_t slot = engine.awake_joints[place].slot;
    if (slot >= engine.joints.size() || engine.joints[slot].awake != unplaced) {
        return require(false, "its slot is not that of an awake joint");
    }
    engine.joints.edit(slot).awake = place;
    return {};
}

Status restore_joint(Engine& engine, std::uint32_t index) {
    const JointSlot joint = engine.joints[index];
    const auto [first, second] = joint.bodies;
    if (first == second || (first != none && !is_living_body(engine, first)) ||
        !is_living_body(engine, second)) {
        return require(false, "its bodies do not exist");
    }
    const BodySlot a = first == none ? BodySlot{} : engine.bodies[first];
    const BodySlot b = engine.bodies[second];
    thread_joint(engine, index);
    return first_failure(
        {check(joint.setup), check_anchor("anchor_a", joint.setup.anchor_a, a.type),
         check_anchor("anchor_b", joint.setup.anchor_b, b.type),
         require(!joint.setup.slides() || is_unit(joint.setup.axis), "axis is not a unit vector"),
         require(a.is_static() || b.is_static() || a.island == b.island,
                 "its bodies do not sleep and wake together"),
         require(joint.awake != unplaced && (joint.awake != none) == ((a.awake | b.awake) != 0),
                 "it is not awake when its bodies are")});
}

Status check_overlap(const Engine& engine, std::uint32_t index) {
    const auto rank = [&](std::uint32_t at) {
        return std::pair(engine.overlaps[at].sensor.index, engine.overlaps[at].visitor.index);
    };
    return require(index == 0 || rank(index - 1) < rank(index), "it is out of order");
}

/// Each stage relies on those before it.
Status check_state(Engine& engine) {
    Status sound = first_failure({check_vacancies("bodies", engine.bodies),
                                  check_vacancies("shapes", engine.shapes, engine.removed_shapes),
                                  check_vacancies("joints", engine.joints),
                                  check_contacts("contacts", engine, engine.contacts, true),
                                  check_contacts("arrivals", engine, engine.arrivals, false),
                                  check_each("overlaps", engine.overlaps.size(),
                                             [&](std::uint32_t i) { return check_overlap(engine, i); }),
                                  check_each("awake", engine.awake.size(),
                                             [&](std::uint32_t i) { return place_awake_body(engine, i); }),
                                  check_each("awake_joints", engine.awake_joints.size(),
                                             [&](std::uint32_t i) { return place_awake_joint(engine, i); }),
                                  check_slots("shapes", engine, engine.shapes, restore_shape)});
    sound = sound ? check_slots("bodies", engine, engine.bodies, restore_body) : sound;
    return sound ? check_slots("joints", engine, engine.joints, restore_joint) : sound;
}

}  // namespace

Status restore(Engine& engine) {
    if (Status sound = check_state(engine); !sound) {
        return sound;
    }
    for (std::uint32_t shape = 0; shape < engine.shapes.size(); ++shape) {
        if (engine.shapes[shape].alive && engine.bodies[engine.shapes[shape].body.index].awake == 0) {
            index_resting(engine, shape);
        }
    }
    tidy_resting(engine, /*thorough=*/true);
    engine.cached.resize(engine.awake.size());
    for (std::uint32_t place = 1; place < engine.awake.size(); ++place) {
        if (engine.awake[place].slot != none) {
            refresh_cache(engine, place);
            add_proxies(engine, place);
        }
    }
    for (const AwakeJoint& joint : engine.awake_joints) {
        engine.joint_links.append() = link_of(engine, engine.joints[joint.slot]);
    }
    engine.links.reserve(engine.contacts.size());
    for (const ContactState& contact : engine.contacts) {
        engine.links.push_back(relink(engine, contact));
    }
    engine.any_edited = true;
    return {};
}

}  // namespace instep::physics
