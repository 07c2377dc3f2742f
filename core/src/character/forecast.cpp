#include "character/forecast.hpp"

#include "character/body_marks.hpp"
#include "step/engine.hpp"

#include <algorithm>

namespace instep::physics::character {

Forecast::Forecast(const BodyState& body, std::uint32_t tick_rate)
    : center(body.center), translation(body.velocity / tick_rate) {
    if (body.angular_velocity != 0) {
        const Wide turns = Wide{body.angular_velocity} / 6.283185307179586_wide / tick_rate;
        turn = Rotation::from(Angle::from_raw(static_cast<std::uint32_t>(turns.raw())));
    }
}

Vec2 surface_velocity(const World& world, const CharacterContact& contact) {
    return world.body(contact.body)->velocity_at(contact.point) -
           perpendicular(contact.normal) * surface_speed_of(world, contact.shape);
}

std::vector<BodyId> bodies_approaching(const World& world, const Bounds& bounds, const Filter& filter,
                                       std::optional<Wide> min_mass) {
    // More than the box of a proxy, which is a cache, can differ from that of its shape.
    constexpr Length rounding = to<20>(0.01_fx);
    const Model& model = model_of(world);
    const BodySet& bodies = model.bodies;
    const std::int64_t rate = model.config.timing.tick_rate;
    const Length farthest = to<20>(limits::max_speed) / rate;
    const Aabb target = Aabb::between(to<20>(bounds.lower), to<20>(bounds.upper));

    const FilterSet seeker{
        filter.category, filter.mask, filter.group,
        static_cast<std::uint8_t>(FilterSet::shoved | (min_mass ? FilterSet::other_solid : 0))};

    std::vector<BodyId> found;
    model.broad.tree().query(target.grown(farthest * 2 + rounding * 2), seeker, [&](const Entry& entry) {
        const Proxy& proxy = model.broad.proxies[entry.id];
        const Motion& motion = bodies.awake[proxy.body].motion;
        if (proxy.shape == none || (motion.velocity == Vec2{} && motion.angular_velocity == 0)) {
            return;
        }
        const Speed rim_speed =
            to<20>(abs(exact(motion.angular_velocity)) * bodies.sims[proxy.body].max_extent);
        const Length arc = min(rim_speed / rate, farthest);
        const Point translation{to<20>(motion.velocity.x) / rate, to<20>(motion.velocity.y) / rate};
        if (!proxy.aabb.swept(arc + rounding, translation).overlaps(target)) {
            return;
        }
        const ShapeSlot& shape = bodies.shapes[proxy.shape];
        const BodySlot& body = bodies[shape.body.index];
        if (!shape.sensor &&
            (body.is_dynamic() ? min_mass && body.mass_data.mass >= *min_mass : !body.character) &&
            bodies.placed(shape).aabb().swept(arc, translation).overlaps(target)) {
            found.push_back(shape.body);
        }
    });
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

}  // namespace instep::physics::character
