// The safety net under the solver: whatever the contacts did not foresee, or could not stop, is swept along
// the way that it really went, stopped where it first meets something, and given its impulse there.
#include "collision/seams.hpp"
#include "solver/impact.hpp"
#include "step/contact_array.hpp"
#include "step/encounter.hpp"
#include "step/hits.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>

#include <utility>

namespace instep::physics {
namespace {

/// A small circle at the centroid of a shape that meets a static one. Where the shape is not held at its
/// outline, its core is: it gets no nearer than touching, or than it is now.
class Core {
public:
    explicit Core(const Encounter& encounter)
        : hull_{.count = 1,
                .radius = encounter.a.path.hull->thickness / 8,
                .reach = encounter.a.path.hull->thickness / 8},
          path_(encounter.a.path),
          wall_(encounter.b.path) {
        path_.arm = path_.arm + path_.hull->centroid;
        path_.hull = &hull_;
    }
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    /// When it would go in further, unless its middle is inside already.
    [[nodiscard]] std::optional<Moment> approach() const {
        const Separation axis = separate(path_.start(), wall_.start());
        if (axis.gap < -to<20>(hull_.radius) || excess(axis) <= Length{}) {
            return std::nullopt;
        }
        return first_approach(path_, wall_, min(Length{}, axis.gap));
    }

    /// What must be added to its way so that it slides along instead.
    [[nodiscard]] Point deflection() const {
        const Separation axis = separate(path_.start(), wall_.start());
        return toward(axis.normal, max(excess(axis) + axis_preference, Length{}));
    }

private:
    [[nodiscard]] Length excess(const Separation& axis) const {
        return min(Length{}, axis.gap) - gap_along(path_.at(end_of_tick), wall_.start(), axis.normal);
    }

    Hull hull_;
    Path path_;
    Path wall_;
};

/// Notes a collision of two shapes that would otherwise sink deeper into each other than contacts let them.
void sweep_solids(Engine& engine, const Encounter& encounter) {
    const Path& a = encounter.a.path;
    const Path& b = encounter.b.path;
    if (b.hull->form == Form::link && !in_front(a.start(), b.start())) {
        return;
    }
    const Length depth = deep_overlap(to<20>(
        encounter.b.body->is_dynamic() ? min(a.hull->thickness, b.hull->thickness) : a.hull->thickness));
    const Length gap = separate(a.start(), b.start()).gap;
    const bool sunk = gap <= sweep_tolerance - depth;
    constexpr Moment never = end_of_tick * 2;
    Moment moment = sunk ? never : first_approach(a, b, -depth).value_or(never);
    // A turning outline can slip past its sweep, but its core cannot.
    if (encounter.b.body->is_static() && (sunk || a.stride.swing(swing_of(a)) > depth)) {
        moment = min(moment, Core(encounter).approach().value_or(never));
    }
    if (moment == never) {
        return;
    }
    if (gap > sweep_tolerance) {
        moment = min(moment, first_approach(a, b, Length{}).value_or(never));
    }
    engine.scratch.collisions.push_back(
        {moment, encounter.a.index, encounter.b.index, sunk ? Collision::Kind::sunk : Collision::Kind::deep});
}

void sweep_pair(Engine& engine, std::uint32_t one, std::uint32_t other, bool bullet) {
    const Relation relation = relation_of(engine, one, other);
    if (relation == Relation::ignore) {
        return;
    }
    const Encounter encounter = Encounter::of(engine, one, other);
    if (!(bullet || encounter.b.body->is_static()) || !encounter.a.swept().overlaps(encounter.b.swept())) {
        return;
    }
    if (relation == Relation::solid) {
        sweep_solids(engine, encounter);
    } else if (const auto moment = first_approach(encounter.a.path, encounter.b.path, -sweep_tolerance);
               moment && moment->raw > 0) {
        engine.scratch.sensor_crossings.push_back({*moment, encounter.a.index, encounter.b.index});
    }
}

void sweep_body(Engine& engine, std::uint32_t place, bool bullet) {
    const BodyCache& body = engine.cached[place];
    const BroadPhase& broad = engine.broad;
    for (std::uint32_t index = body.first_proxy; index != none; index = broad.proxies[index].next) {
        const std::uint32_t shape = broad.proxies[index].shape;
        const Extent swept =
            Party::swept_extent(broad.proxies[index].tight, engine.scratch.strides[place], body.swing);
        const auto visit_resting = [&](const Entry& entry) { sweep_pair(engine, shape, entry.id, bullet); };
        broad.statics.query(swept, visit_resting);
        if (bullet) {
            broad.sleepers.query(swept, visit_resting);
            broad.query_awake(swept, [&](const Entry& entry) {
                sweep_pair(engine, shape, broad.proxies[entry.id].shape, true);
            });
        }
    }
}

void find_collisions(Engine& engine) {
    Scratch& scratch = engine.scratch;
    scratch.collisions.clear();
    scratch.sensor_crossings.clear();
    if (std::ranges::any_of(scratch.fast_bodies,
                            [&](std::uint32_t place) { return engine.cached[place].bullet; })) {
        cover_strides(engine);
    }
    for (const std::uint32_t place : scratch.fast_bodies) {
        sweep_body(engine, place, engine.cached[place].bullet);
    }
    for (const Collision& pair : scratch.fast_pairs) {
        if (const auto moment = first_approach(Party::moving(engine, pair.shape_a).path,
                                               Party::moving(engine, pair.shape_b).path, Length{})) {
            scratch.collisions.push_back({*moment, pair.shape_a, pair.shape_b});
        }
    }
    // A pair that was found twice keeps its earlier moment, and its graver kind.
    std::vector<Collision>& found = scratch.collisions;
    const auto pair_of = [](const Collision& collision) {
        return pair_key(collision.shape_a, collision.shape_b);
    };
    std::ranges::sort(found, {}, [&](const Collision& collision) {
        return std::pair(pair_of(collision), collision.moment.raw);
    });
    for (std::size_t i = found.size(); i > 1; --i) {
        if (pair_of(found[i - 1]) == pair_of(found[i - 2])) {
            found[i - 2].kind = std::max(found[i - 2].kind, found[i - 1].kind);
        }
    }
    drop_repeats(found, pair_of);
    std::ranges::sort(found, {}, [&](const Collision& collision) {
        return std::pair(collision.moment.raw, pair_of(collision));
    });
}

/// Lets the sunk bodies slide along what holds them, since stopping would keep them stuck. Returns whether
/// there were any.
bool deflect_sunk_bodies(Engine& engine) {
    Scratch& scratch = engine.scratch;
    bool any = false;
    for (const Collision& collision : scratch.collisions) {
        if (collision.kind != Collision::Kind::sunk) {
            continue;
        }
        const Encounter encounter{Party::moving(engine, collision.shape_a),
                                  Party::moving(engine, collision.shape_b)};
        const Point deflection = Core(encounter).deflection();
        if (deflection == Point{} || !contact_at(engine, encounter, {})) {
            continue;
        }
        const std::uint32_t place = encounter.a.body->awake;
        scratch.strides[place].travel = scratch.strides[place].travel + deflection;
        scratch.travels[place] = to<32>(scratch.strides[place].travel);
        Velocity& velocity = scratch.velocities[place];
        const Direction outward = polar(deflection).direction;
        const PackedVector<20> left =
            pack(velocity.linear() - toward(outward, min(along(outward, velocity.linear()), Speed{})));
        velocity.x = left.x;
        velocity.y = left.y;
        any = true;
    }
    return any;
}

/// Wakes a sleeper that was hit. It starts to move in the next tick.
std::uint32_t rouse_late(Engine& engine, std::uint32_t shape) {
    Scratch& scratch = engine.scratch;
    const auto first = static_cast<std::uint32_t>(engine.awake.size());
    const std::uint32_t place = rouse(engine, shape);
    predict(engine, first);
    for (std::size_t woken = first; woken < engine.awake.size(); ++woken) {
        scratch.strides[woken] = {};
        scratch.velocities[woken] = {};
    }
    scratch.travels.resize(first);
    scratch.travels.resize(engine.awake.size());
    scratch.stops.resize(engine.awake.size(), end_of_tick);
    return place;
}

/// The pair's contact in the array; the one given becomes a newcomer if there is none.
ContactState& lasting_contact(Engine& engine, const NewContact& fresh) {
    const std::uint32_t index = engine.find_contact(fresh.state.key());
    return index != none ? engine.contacts[index] : engine.scratch.newcomers.emplace_back(fresh).state;
}

/// How far a kinematic body B takes the point where it meets A in the rest of the tick.
Point way_left(const Encounter& encounter, const ContactState& contact, Moment moment) {
    const Path& a = encounter.a.path;
    const Point point = a.center + a.stride.until(moment).travel + contact.points[contact.deepest()];
    const Placed then = encounter.b.path.at(moment);
    const Placed last = encounter.b.path.at(end_of_tick);
    return last.origin + turned<20>(last.rotation, turned_back<20>(then.rotation, point - then.origin)) -
           point;
}

/// A kinematic body cannot be stopped, so what it hit goes along with it, as far as static shapes allow.
void carry_along(Engine& engine, std::uint32_t place, Point way) {
    Scratch& scratch = engine.scratch;
    Stride& stride = scratch.strides[place];
    stride = stride.until(std::exchange(scratch.stops[place], end_of_tick));
    stride.travel = stride.travel + way;
    scratch.travels[place] = to<32>(stride.travel);
    scratch.collisions.clear();
    sweep_body(engine, place, /*bullet=*/false);
    for (const Collision& collision : scratch.collisions) {
        scratch.stops[place] = min(scratch.stops[place], collision.moment);
    }
}

void resolve(Engine& engine, const Collision& collision) {
    Scratch& scratch = engine.scratch;
    const Encounter encounter{Party::moving(engine, collision.shape_a),
                              Party::moving(engine, collision.shape_b)};
    if (min(scratch.stops[encounter.a.body->awake], scratch.stops[encounter.b.body->awake]) <
        collision.moment) {
        return;
    }
    const std::optional<ContactState> contact = contact_at(engine, encounter, collision.moment);
    if (!contact) {
        return;
    }
    ContactLink link = link_between(encounter.a, encounter.b, *contact);
    const bool unstoppable = encounter.b.body->type == BodyType::kinematic_body;
    const Point way = unstoppable ? way_left(encounter, *contact, collision.moment) : Point{};
    const Inertia a = encounter.a.body->build.inertia;
    const Inertia b = encounter.b.body->build.inertia;
    std::array<Speed, 2> closing{};
    for (std::size_t point = 0; point < contact->count; ++point) {
        if (contact->gaps[point] <= contact->gaps[contact->deepest()] + release_gap) {
            closing[point] = closing_speed(*contact, link, point, scratch.velocities[link.body_a],
                                           scratch.velocities[link.body_b], a, b);
        }
    }
    if (collision.kind == Collision::Kind::fast && max(closing[0], closing[1]) <= Speed{}) {
        return;
    }

    link.body_a = rouse_late(engine, collision.shape_a);
    link.body_b = rouse_late(engine, collision.shape_b);
    if (scratch.stops[link.body_a] == end_of_tick && along(contact->normal, way) > Length{}) {
        scratch.carried.emplace_back(link.body_a, way);
    }
    // A slow body that is hit keeps its whole tick, so that a hail of bullets cannot hold it in place.
    const bool stop_b = is_fast(engine.cached[link.body_b], scratch.strides[link.body_b]);
    if (stop_b) {
        scratch.stops[link.body_b] = collision.moment;
    }
    if (!stop_b || is_fast(engine.cached[link.body_a], scratch.strides[link.body_a])) {
        scratch.stops[link.body_a] = collision.moment;
    }

    const Impact impact(*contact, link, a, b);
    const Speed impulse = impact.bounce(scratch.velocities[link.body_a], scratch.velocities[link.body_b],
                                        closing, to<20>(engine.settings.bounce_speed));
    impact.rub(scratch.velocities[link.body_a], scratch.velocities[link.body_b], impulse);
    report_hit(engine, *contact, link, closing);
    ContactState& lasting = lasting_contact(engine, {*contact, link});
    add_to_total(lasting, impulse);
    if (std::exchange(lasting.touching, 1) == 0) {
        engine.events.contact_begin.push_back(engine.pair_of(lasting));
    }
}

}  // namespace

void sweep_fast_bodies(Engine& engine) {
    Scratch& scratch = engine.scratch;
    scratch.stops.assign(engine.awake.size(), end_of_tick);
    scratch.carried.clear();
    find_collisions(engine);
    if (deflect_sunk_bodies(engine)) {
        find_collisions(engine);
    }
    for (const Collision& collision : scratch.collisions) {
        resolve(engine, collision);
    }
    for (const auto& [place, way] : scratch.carried) {
        carry_along(engine, place, way);
    }
    admit_contacts(engine);
}

}  // namespace instep::physics
