// Takes a tick's impacts in the order of time. Each bends the paths of the bodies in it, which are then swept
// again for the rest of the tick, and may add later impacts.
#include "collision/precision.hpp"
#include "collision/seams.hpp"
#include "step/hits.hpp"
#include "step/impact_group.hpp"
#include "step/narrow_phase.hpp"
#include "step/rebounds.hpp"
#include "step/stages.hpp"
#include "step/sweep_body.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace instep::physics {
namespace {

/// Two shapes that are due to meet, unless a path bends first.
struct PendingImpact {
    /// They touch; they are as deep in each other as they may go; or one enters the other, a sensor.
    enum class Kind : std::uint8_t { touch, deep, sensor };

    TickFraction time;
    std::uint32_t shape_a;
    std::uint32_t shape_b;
    Kind kind;
    /// How often the pair has touched, on these paths, with nothing coming of it.
    std::uint8_t misses = 0;
    /// The bends of both paths when it was foreseen.
    std::array<std::uint32_t, 2> bends{};
};

bool later(const PendingImpact& one, const PendingImpact& other) {
    const auto rank = [](const PendingImpact& m) {
        return std::tuple(m.time.raw, m.shape_a, m.shape_b, m.kind, m.misses, m.bends[0], m.bends[1]);
    };
    return rank(other) < rank(one);
}

/// After this many misses, a pair is only kept from sinking deep.
constexpr std::uint8_t max_misses = 3;
/// The least work that an impact may do while the step has any left.
constexpr std::int64_t min_share = 256;
/// Impacts this close together may be two halves of a symmetric one.
constexpr TickFraction same_instant = end_of_tick / 256;

struct ResolveImpactsScratch {
    Paths paths;
    Neighbours neighbours;
    ImpactGroup group;
    /// A heap, with the earliest on top.
    std::vector<PendingImpact> pending;
    std::vector<std::uint32_t> bent;
    SortOrder record_order;
    SortOrder woken_order;
};

class ImpactQueue {
public:
    ImpactQueue(const ResolveImpacts& stage, ResolveImpactsScratch& scratch)
        : stage_(stage),
          view_(stage.view),
          scratch_(scratch),
          paths_(scratch.paths),
          work_left_(limits::max_impact_work +
                     limits::impact_work_per_body * std::int64_t{view_.bodies.awake_size()}) {
        paths_.begin(stage.model, stage.motions);
        scratch.neighbours.begin(stage.model, paths_);
        scratch.group.begin(view_, paths_, scratch.neighbours);
    }

    void run() {
        for (const Impact& impact : stage_.impacts) {
            add({impact.fraction, impact.shape_a, impact.shape_b,
                 impact.kind == Impact::Kind::fast ? PendingImpact::Kind::touch : PendingImpact::Kind::deep});
        }
        // How often a crossing is listed depends on the broad phase, and must not change the shares of work.
        const auto key = [](const Impact& crossing) {
            return std::tuple(crossing.shape_a, crossing.shape_b, crossing.fraction.raw);
        };
        std::ranges::sort(stage_.sensor_crossings, {}, key);
        drop_repeats(stage_.sensor_crossings, key);
        for (const Impact& crossing : stage_.sensor_crossings) {
            add({crossing.fraction, crossing.shape_a, crossing.shape_b, PendingImpact::Kind::sensor});
        }
        stage_.sensor_crossings.clear();
        for (const auto& [a, b] : stage_.deferred_pairs) {
            mark_bullets(a, b);
            foresee(a, b, TickFraction{}, 0);
        }
        std::vector<PendingImpact>& pending = scratch_.pending;
        while (!pending.empty()) {
            std::pop_heap(pending.begin(), pending.end(), later);
            const PendingImpact impact = pending.back();
            pending.pop_back();
            if (impact.bends == bends_of(impact)) {
                meet(impact);
            }
        }
        paths_.finish();
    }

private:
    [[nodiscard]] std::uint32_t body_of(std::uint32_t shape) const {
        return view_.bodies.owner_of(shape).awake;
    }

    [[nodiscard]] std::array<std::uint32_t, 2> bends_of(const PendingImpact& impact) const {
        return {paths_[body_of(impact.shape_a)].bends, paths_[body_of(impact.shape_b)].bends};
    }

    /// Bodies that may bounce, or meet a moving one, are swept against moving bodies once their paths bend.
    void mark_bullets(std::uint32_t a, std::uint32_t b) {
        const BodySet& bodies = view_.bodies;
        if (bodies.owner_of(a).bullet || !bodies.owner_of(b).is_static() || bodies.shapes[a].rebounds() ||
            bodies.shapes[b].rebounds()) {
            paths_.mark_bullet(body_of(a));
            paths_.mark_bullet(body_of(b));
        }
    }

    void add(PendingImpact impact) {
        mark_bullets(impact.shape_a, impact.shape_b);
        impact.bends = bends_of(impact);
        scratch_.pending.push_back(impact);
        std::push_heap(scratch_.pending.begin(), scratch_.pending.end(), later);
    }

    /// For shapes that touch already: when, in the rest of the tick, a point comes down that would bounce or
    /// hit, or else sink in further than the next tick's contact should have to undo.
    std::optional<TickFraction> next_point(const SweptPair& pair, TickFraction time) {
        const ContactState contact = contact_now(view_, pair);
        if (contact.count == 0) {
            return std::nullopt;
        }
        const ContactSim sim = sim_of(pair, contact);
        // The substeps may have left a heavy blow alone, so it must not sink in meanwhile.
        const Speed rebound = rebound_speed(view_.config, *pair.a.shape, *pair.b.shape);
        const bool first_blow = sim.uneven() && time.raw == 0;
        const Speed notable = max(first_blow ? min(rebound, min_blow_speed / 2) : rebound,
                                  pull_along(view_.bodies, contact, sim));
        const PoseDelta rest = delta_of(pair.a.sweep.displacement, pair.b.sweep.displacement);
        const Velocity a = paths_.velocity(sim.body_a, time);
        const Velocity b = paths_.velocity(sim.body_b, time);
        const Length slack =
            pair.b.body->is_static() ? view_.tolerances.release_gap : view_.tolerances.contact_margin;
        std::optional<TickFraction> first;
        for (std::size_t point = 0; point < contact.count; ++point) {
            const Speed closing = closing_speed(contact, sim, point, a, b, pair.a.body->mass_data.inertia,
                                                pair.b.body->mass_data.inertia);
            const Length gap = max(contact.gaps[point], Length{});
            const Length approach = -sim.gap_change(contact.normal, point, rest);
            if (closing > Speed{} && approach - gap > (closing > notable ? Length{} : slack)) {
                first = min(first.value_or(end_of_tick), quotient<24>(gap, approach));
            }
        }
        return first;
    }

    /// Adds the next impact of two solid shapes, if they have one.
    void foresee(std::uint32_t one, std::uint32_t other, TickFraction time, std::uint8_t misses) {
        const SweptPair pair = paths_.pair(one, other, time);
        const Sweep& a = pair.a.sweep;
        const Sweep& b = pair.b.sweep;
        if (paths_.attached(one, other) || (b.hull->form == Form::link && !in_front(a.start(), b.start()))) {
            return;
        }
        const bool touching = separate(a.start(), b.start()).gap <= view_.tolerances.touch_gap;
        std::optional<TickFraction> touch;
        if (misses < max_misses) {
            touch = touching ? next_point(pair, time) : time_of_impact(a, b, Length{});
        }
        // The time of first touch is sure only for shapes that are apart and do not turn.
        const bool sure =
            !touching && misses < max_misses && a.displacement.arc_length(max_extent_of(a)).raw == 0;
        const std::optional<Impact> deep = sure ? std::nullopt : sweep_solid_pair(pair);
        const auto in_tick = [&](TickFraction share) { return time + to<24>((end_of_tick - time) * share); };
        if (deep && (!touch || deep->fraction < *touch)) {
            add({in_tick(deep->fraction), pair.a.index, pair.b.index, PendingImpact::Kind::deep, misses});
        } else if (touch) {
            add({in_tick(*touch), pair.a.index, pair.b.index, PendingImpact::Kind::touch, misses});
        }
    }

    void sweep(std::uint32_t body, TickFraction time) {
        for (const auto& [own, other, relation] :
             scratch_.neighbours.find(body, time, Neighbours::Reach::rest_of_tick)) {
            work_left_ -= work_per_pair;
            if (relation == Relation::solid) {
                foresee(own, other, time, 0);
                continue;
            }
            const SweptPair pair = paths_.pair(own, other, time);
            const auto share = time_of_impact(pair.a.sweep, pair.b.sweep, -sweep_tolerance);
            if (share && share->raw > 0) {
                add({time + to<24>((end_of_tick - time) * *share), pair.a.index, pair.b.index,
                     PendingImpact::Kind::sensor});
            }
        }
    }

    /// Bends the paths of the bodies in `bent`, and of those that move with them, and sweeps them. One that
    /// is past a limit stays where it is instead, which is always safe.
    void bend_paths(TickFraction time) {
        std::vector<std::uint32_t>& bent = scratch_.bent;
        std::ranges::sort(bent);
        drop_repeats(bent, [](std::uint32_t body) { return body; });
        for (std::size_t i = 0; i < bent.size(); ++i) {
            const std::uint32_t body = bent[i];
            Paths::Path& path = paths_[body];
            path.stopped = path.stopped || path.bends >= limits::max_bends;
            paths_.bend(body, time);
            scratch_.neighbours.update(body);
            for (std::uint32_t guest = path.first_guest; guest != none && --work_left_ > 0;
                 guest = paths_[guest].next_guest) {
                bent.push_back(guest);
            }
        }
        for (const std::uint32_t body : bent) {
            if (work_left_ <= 0) {
                paths_[body].stopped = true;
                paths_.bend(body, time);
            } else if (paths_[body].bends <= limits::max_bends + 1) {
                sweep(body, time);
            }
        }
    }

    /// Each impact gets a share of the work that is left, so that in a crowd none spreads far.
    ImpactGroup::Outcome resolve(const ContactState& contact, TickFraction time) {
        const std::vector<PendingImpact>& pending = scratch_.pending;
        const std::int64_t share = work_left_ / (static_cast<std::int64_t>(pending.size()) + 2);
        const std::int64_t work = work_left_ <= 0 ? 0 : std::clamp(share, min_share, limits::max_impact_work);
        const bool eager =
            share > min_share && !pending.empty() && pending.front().time - time <= same_instant;
        return scratch_.group.resolve(contact, time, work, eager);
    }

    /// For shapes whose paths lead deep into each other although their velocities do not. A path that the
    /// solve gave is bent to follow the velocity, and one that does so already ends here, unless a kinematic
    /// body would run over it.
    void hold_back(const PendingImpact& impact) {
        const bool overtaken = view_.bodies.owner_of(impact.shape_b).type == BodyType::kinematic_body;
        for (const std::uint32_t body : {body_of(impact.shape_a), body_of(impact.shape_b)}) {
            const bool bent = paths_[body].bends > 0;
            if (view_.bodies.sims[body].dynamic && !paths_[body].stopped && !(bent && overtaken)) {
                paths_[body].stopped = bent;
                scratch_.bent.push_back(body);
            }
        }
    }

    void meet(const PendingImpact& impact) {
        if (impact.kind == PendingImpact::Kind::sensor) {
            stage_.sensor_crossings.push_back({impact.time, impact.shape_a, impact.shape_b});
            return;
        }
        const bool deep = impact.kind == PendingImpact::Kind::deep;
        const SweptPair pair = paths_.pair(impact.shape_a, impact.shape_b, impact.time);
        const bool against_static = pair.b.body->is_static();
        ContactState contact = contact_now(view_, pair);
        if (deep && contact.count == 0) {
            contact = view_.config.rules->narrow_phase->contact_at(view_, pair, {}).value_or(contact);
        }
        // Waking may copy slots, so `pair` is not used from here on.
        std::vector<std::uint32_t>& bent = scratch_.bent;
        bent.clear();
        if (contact.count > 0 && (deep || contact.gaps[contact.deepest()] <= view_.tolerances.touch_gap)) {
            const ImpactGroup::Outcome outcome = resolve(contact, impact.time);
            work_left_ -= outcome.work;
            bent = scratch_.group.deflected;
            if (outcome.closes && against_static) {
                paths_[body_of(impact.shape_a)].stopped = true;
                bent.push_back(body_of(impact.shape_a));
            } else if (deep && bent.empty()) {
                hold_back(impact);
            }
        }
        bend_paths(impact.time);
        if (!deep && impact.bends == bends_of(impact)) {
            foresee(impact.shape_a, impact.shape_b, impact.time,
                    static_cast<std::uint8_t>(impact.misses + 1));
        }
    }

    const ResolveImpacts& stage_;
    const CollisionView& view_;
    ResolveImpactsScratch& scratch_;
    Paths& paths_;
    std::int64_t work_left_;
};

/// The contact of a pair that was struck. It is made if the pair has none.
ContactState& contact_for(const ResolveImpacts& stage, const SortOrder& woken, const NewContact& at_impact) {
    const std::uint64_t key = at_impact.state.key();
    if (const std::uint32_t index = stage.view.contacts.find(key); index != none) {
        return stage.contacts[index];
    }
    const auto found = std::lower_bound(woken.begin(), woken.end(), std::pair(key, 0U));
    if (found != woken.end() && found->first == key) {
        return stage.model.pending.woken_contacts[found->second];
    }
    return stage.new_contacts.emplace_back(at_impact).state;
}

/// Has each pair that was struck touch, adds its impulses to its contact, and reports its fastest hit.
void store_records(const ResolveImpacts& stage, ResolveImpactsScratch& scratch) {
    const std::vector<ImpactRecord>& records = scratch.group.records;
    const std::vector<ContactState>& woken = stage.model.pending.woken_contacts;
    SortOrder& order = scratch.record_order;
    sort_indices(order, records.size(),
                 [&](std::uint32_t index) { return records[index].contact.state.key(); });
    sort_indices(scratch.woken_order, woken.size(), [&](std::uint32_t index) { return woken[index].key(); });
    for (std::size_t next = 0; next < order.size();) {
        const auto [key, first] = order[next];
        ContactState& contact = contact_for(stage, scratch.woken_order, records[first].contact);
        const HitEvent* fastest = &records[first].hit;
        for (; next < order.size() && order[next].first == key; ++next) {
            const ImpactRecord& record = records[order[next].second];
            add_to_total(contact, record.impulse);
            fastest = record.hit.speed > fastest->speed ? &record.hit : fastest;
        }
        if (std::exchange(contact.touching, 1) == 0) {
            stage.contact_begin.push_back(stage.view.bodies.pair_of(contact));
        }
        if (fastest->speed > 0) {
            stage.hits.push_back(*fastest);
        }
    }
}

}  // namespace

void resolve_impacts(const ResolveImpacts& stage) {
    stage.motions.stops.assign(stage.view.bodies.awake.size(), end_of_tick);
    if (stage.impacts.empty() && stage.deferred_pairs.empty()) {
        return;
    }
    auto& scratch = stage.scratch.as<ResolveImpactsScratch>();
    ImpactQueue(stage, scratch).run();
    store_records(stage, scratch);
    const JointSet& joints = stage.view.joints;
    for (const std::uint32_t slot : scratch.group.overloaded_joints) {
        const JointSlot& joint = joints[slot];
        stage.joints_broken.push_back({joints.id(slot), stage.view.bodies.id(joint.bodies[0]),
                                       stage.view.bodies.id(joint.bodies[1]), joint.setup.tag});
    }
}

}  // namespace instep::physics
