#include "world/engine.hpp"

#include "geometry/checks.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

template <class Kind>
Error stale_handle(std::string_view kind, Handle<Kind> id) {
    if (!id) {
        return refusal({kind, " handle is empty"});
    }
    return refusal({kind, " ", std::to_string(id.index), " of generation ", std::to_string(id.generation),
                    " does not exist; the handle is stale"});
}

}  // namespace

std::vector<std::uint32_t> Engine::shapes_of(std::uint32_t body) const {
    std::vector<std::uint32_t> indices;
    for_each_shape(bodies[body], [&](std::uint32_t index, const ShapeSlot&) { indices.push_back(index); });
    std::ranges::sort(indices);
    return indices;
}

std::vector<std::uint32_t> Engine::joints_of(std::uint32_t body) const {
    std::vector<std::uint32_t> indices;
    for_each_joint(body, [&](std::uint32_t index, const JointSlot&) { indices.push_back(index); });
    std::ranges::sort(indices);
    return indices;
}

std::uint32_t Engine::find_contact(std::uint64_t key) const {
    const auto found = std::ranges::lower_bound(contacts, key, {}, &ContactState::key);
    return found != contacts.end() && found->key() == key
               ? static_cast<std::uint32_t>(found - contacts.begin())
               : none;
}

ShapePair Engine::pair_of(const ContactState& contact) const {
    const ShapeSlot& a = shapes[contact.shape_a];
    const ShapeSlot& b = shapes[contact.shape_b];
    return {{contact.shape_a, a.generation}, {contact.shape_b, b.generation}, a.body, b.body};
}

Error stale(BodyId id) {
    return stale_handle("body", id);
}

Error stale(ShapeId id) {
    return stale_handle("shape", id);
}

Error stale(JointId id) {
    return stale_handle("joint", id);
}

Status check(const WorldDef& def) {
    return first_failure(
        {check_range("rules", def.rules, 1, newest_rules),
         check_range("gravity", def.gravity, limits::max_gravity),
         check_range("tick_rate", def.tick_rate, limits::min_tick_rate, limits::max_tick_rate),
         check_range("substeps", def.substeps, 1, limits::max_substeps),
         check_range("hit_speed", def.hit_speed, Fixed::epsilon(), Fixed::max()),
         check_range("bounce_speed", def.bounce_speed, Fixed::epsilon(), Fixed::max())});
}

void configure(Engine& engine, const WorldDef& def) {
    engine.settings = def;
    engine.timing = Timing(def.tick_rate, def.substeps);
}

}  // namespace instep::physics
