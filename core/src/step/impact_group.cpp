#include "step/impact_group.hpp"

#include "step/narrow_phase.hpp"
#include "step/rebounds.hpp"

namespace instep::physics {
namespace {

/// An eager group takes in bodies until it has this many.
constexpr std::size_t eager_bodies = 32;
/// Enough for the rounds of a lone pair.
constexpr std::int64_t min_solving_work = 64;
/// The pair that met is stopped unless it closes slower than this.
constexpr FineSpeed negligible_speed = to<32>(0.001_fx);

/// Whether a contact between moving bodies pushed in the last substep, within about 60° of gravity.
bool bears_weight(const CollisionView& view, const ContactState& contact, const ContactSim& sim) {
    if (sim.body_b == 0 ||
        pull_along(view.bodies, contact, sim) * 2 <= rough_length(pull_on(view.bodies, sim.body_a))) {
        return false;
    }
    const std::uint32_t index = view.contacts.find(contact.key());
    return index != none &&
           view.contacts.states[index].impulses[0] + view.contacts.states[index].impulses[1] > Speed{};
}

}  // namespace

ContactState contact_now(const CollisionView& view, SweptPair pair) {
    pair.a.sweep.displacement = {};
    pair.b.sweep.displacement = {};
    const bool one_way = pair.a.shape->one_way != Vec2{} || pair.b.shape->one_way != Vec2{};
    const bool had_contact = one_way && view.contacts.find(pair_key(pair.a.index, pair.b.index)) != none;
    return view.config.rules->narrow_phase->speculate(view, pair, had_contact).contact;
}

void ImpactGroup::begin(const CollisionView& view, Paths& paths, Neighbours& neighbours) {
    view_ = &view;
    paths_ = &paths;
    neighbours_ = &neighbours;
    records.clear();
    overloaded_joints.clear();
}

std::uint32_t ImpactGroup::member_for(std::uint32_t body) {
    const BodySet& bodies = view_->bodies;
    member_of_.resize(std::max(member_of_.size(), bodies.awake.size()));
    if (body != 0 && member_of_[body] == 0) {
        member_of_[body] = static_cast<std::uint32_t>(members_.size());
        members_.push_back({body});
        const Velocity velocity = paths_->velocity(body, time_);
        solver_.bodies.push_back({.velocity = {to<32>(velocity.x), to<32>(velocity.y), to<32>(velocity.spin)},
                                  .inertia = bodies.sims[body].inertia,
                                  .mass = bodies[bodies.awake[body].slot].mass_data.mass});
        if (bullets_) {
            paths_->mark_bullet(body);
        }
    }
    return member_of_[body];
}

bool ImpactGroup::has_rows(std::uint32_t body) const {
    return body < member_of_.size() && solver_.bodies[member_of_[body]].complete;
}

bool ImpactGroup::has_room() const {
    return solver_.rows.size() < limits::max_impact_rows && work_ < max_work_ / 2;
}

void ImpactGroup::add_contact(const ContactState& contact, bool first) {
    const Config& config = view_->config;
    const Tolerances& tolerances = view_->tolerances;
    const Length reach =
        tolerances.touch_gap + (first ? max(contact.gaps[contact.deepest()], Length{}) : Length{});
    if (contact.count == 0 || contact.gaps[contact.deepest()] > reach) {
        return;
    }
    const std::uint32_t body_a = paths_->wake(contact.shape_a);
    const std::uint32_t body_b = paths_->wake(contact.shape_b);
    const std::uint32_t a = member_for(body_a);
    const std::uint32_t b = member_for(body_b);
    const ContactSim sim = sim_of(view_->pair(contact.shape_a, contact.shape_b), contact);
    ContactRows touch{{contact, sim}, static_cast<std::uint32_t>(solver_.rows.size()), {}, 0};
    const bool loaded = bears_weight(*view_, contact, sim);
    Point arm_a{};
    Point arm_b{};
    for (std::uint8_t point = 0; point < contact.count; ++point) {
        if (contact.gaps[point] <= reach) {
            ImpactRow& row = solver_.add_row(ImpactRow::Kind::point,
                                             {a, b, contact.normal, sim.lever_a[point], sim.lever_b[point]});
            row.restitution = sim.restitution;
            row.bears_weight = loaded;
            row.bounce_speed =
                to<32>(max(to<20>(config.settings.bounce_speed), pull_along(view_->bodies, contact, sim)));
            row.stop_speed =
                first ? negligible_speed : to<32>(tolerances.contact_margin * config.timing.tick_rate);
            arm_a = arm_a + contact.points[point];
            arm_b = arm_b + contact.points[point] + contact.relative_pose.offset;
            touch.points[touch.count++] = point;
        }
    }
    if (sim.friction > 0) {
        const Direction tangent = left_perp(contact.normal);
        const auto lever = [&](Point arms) { return to<20>(cross(arms, tangent)) / touch.count; };
        ImpactRow& row =
            solver_.add_row(ImpactRow::Kind::friction, {a, b, tangent, lever(arm_a), lever(arm_b)});
        row.point_count = touch.count;
        row.friction = sim.friction;
        row.surface_speed = to<32>(sim.surface_speed);
    }
    touches_.push_back(touch);
    stop_on_hit(touch);
}

/// If a pair hits and one of its shapes stops on a hit, a bond takes the place of its contact.
void ImpactGroup::stop_on_hit(const ContactRows& touch) {
    const auto& [contact, sim] = touch.contact;
    const ShapeSlot& a = view_->bodies.shapes[contact.shape_a];
    const ShapeSlot& b = view_->bodies.shapes[contact.shape_b];
    if (!a.stop_on_hit && !b.stop_on_hit) {
        return;
    }
    std::array<Speed, 2> closing{};
    for (std::size_t i = 0; i < touch.count; ++i) {
        closing[touch.points[i]] = to<20>(-solver_.speed(solver_.rows[touch.first_row + i]));
    }
    const bool a_stops = a.stop_on_hit || !view_->bodies.sims[sim.body_b].dynamic;
    const std::uint32_t body = a_stops ? sim.body_a : sim.body_b;
    if (max(closing[0], closing[1]) < to<20>(view_->config.settings.hit_speed) ||
        !paths_->attach(body, (a_stops ? b : a).body.index, time_)) {
        return;
    }
    record(touch, closing, max(closing[0], closing[1]));
    solver_.rows.resize(touch.first_row);
    touches_.back().count = 0;
    deflected.push_back(body);
    add_bond(body);
}

void ImpactGroup::add_bond(std::uint32_t body) {
    const std::uint32_t host = (*paths_)[body].host;
    const std::uint32_t a = member_for(body);
    const std::uint32_t b = member_for(host);
    if (!members_[a].bonded) {
        members_[a].bonded = true;
        add_pin(ImpactRow::Kind::bond, a, b, {},
                host == 0 ? Point{} : paths_->center(body, time_) - paths_->center(host, time_));
        if (solver_.bodies[a].inertia.inv_inertia.raw != 0) {
            add_lock(ImpactRow::Kind::bond, a, b, 1);
        }
    }
}

void ImpactGroup::add_rows_of(std::uint32_t member) {
    const std::uint32_t body = members_[member].body;
    if ((*paths_)[body].host_slot != none) {
        add_bond(body);
    }
    if (view_->bodies.sims[body].lock_x) {
        solver_.add_row(ImpactRow::Kind::joint, {member, 0, {whole_ratio, {}}, {}, {}});
    }
    if (view_->bodies.sims[body].lock_y) {
        solver_.add_row(ImpactRow::Kind::joint, {member, 0, {{}, whole_ratio}, {}, {}});
    }
    if (!has_room()) {
        return;
    }
    for (std::uint32_t guest = (*paths_)[body].first_guest; guest != none && has_room();
         guest = (*paths_)[guest].next_guest) {
        add_bond(guest);
    }
    if (bullets_) {
        add_joints_of(body);
    }
    const std::uint64_t first = touches_.front().contact.state.key();
    for (const auto& [own, other, relation] : neighbours_->find(body, time_, Neighbours::Reach::now)) {
        work_ += work_per_pair;
        if (relation == Relation::solid && has_room() && pair_key(own, other) != first &&
            !has_rows(view_->bodies.owner_of(other).awake) && !paths_->attached(own, other)) {
            add_contact(contact_now(*view_, paths_->pair(own, other, time_)), /*first=*/false);
        }
    }
}

bool ImpactGroup::closing(const ContactRows& touch) const {
    for (std::size_t i = 0; i < touch.count; ++i) {
        if (-solver_.speed(solver_.rows[touch.first_row + i]) > negligible_speed) {
            return true;
        }
    }
    return false;
}

void ImpactGroup::record(const ContactRows& touch, std::array<Speed, 2> closing, Speed impulse) {
    const auto& [contact, sim] = touch.contact;
    const std::size_t point = closing[1] > closing[0] ? 1 : 0;
    records.push_back({touch.contact, impulse,
                       closing[point] < to<20>(view_->config.settings.hit_speed)
                           ? HitEvent{}
                           : make_hit(view_->bodies, contact, point, closing[point],
                                      paths_->done(sim.body_a, time_), paths_->done(sim.body_b, time_))});
}

void ImpactGroup::store_results() {
    for (const ContactRows& touch : touches_) {
        std::array<Speed, 2> closing{};
        Speed impulse{};
        for (std::size_t i = 0; i < touch.count; ++i) {
            const ImpactRow& row = solver_.rows[touch.first_row + i];
            closing[touch.points[i]] = to<20>(row.closing);
            impulse += to<20>(row.total);
        }
        if (impulse > Speed{}) {
            record(touch, closing, impulse);
        }
    }
    for (const HeldJoint& joint : joints_) {
        if (overloaded(joint)) {
            overloaded_joints.push_back(joint.slot);
        }
    }
    for (std::size_t member = 1; member < members_.size(); ++member) {
        const ImpactBody& body = solver_.bodies[member];
        const auto change = [&](std::size_t i) {
            return to_mirrored<20>(body.velocity[i] - body.initial[i]);
        };
        const Speed largest = max(max(abs(change(0)), abs(change(1))), abs(change(2)));
        if (largest.raw != 0) {
            paths_->add_velocity(members_[member].body, time_, {change(0), change(1)}, change(2));
        }
        if (to<32>(largest) > negligible_speed / 4) {
            deflected.push_back(members_[member].body);
        }
    }
}

ImpactGroup::Outcome ImpactGroup::resolve(const ContactState& contact, TickFraction time,
                                          std::int64_t max_work, bool eager) {
    time_ = time;
    max_work_ = max_work;
    work_ = work_per_pair;
    bullets_ = !view_->bodies.owner_of(contact.shape_b).is_static() ||
               (*paths_)[view_->bodies.owner_of(contact.shape_a).awake].bullet;
    solver_.clear();
    members_.assign(1, {});
    touches_.clear();
    joints_.clear();
    deflected.clear();
    add_contact(contact, /*first=*/true);
    if (touches_.front().count == 0 || closing(touches_.front())) {
        for (std::uint32_t member = 1; member < members_.size() && eager && members_.size() < eager_bodies;
             ++member) {
            solver_.complete(member, *this);
        }
        const ContactSim sim = touches_.front().contact.sim;
        solver_.complete(member_of_[sim.body_a], *this);
        solver_.complete(member_of_[sim.body_b], *this);
        const std::int64_t solving = solver_.resolve(*this, std::max(max_work - work_, min_solving_work));
        work_ += solving;
        store_results();
    }
    for (const Member& member : members_) {
        member_of_[member.body] = 0;
    }
    return {work_, closing(touches_.front())};
}

}  // namespace instep::physics
