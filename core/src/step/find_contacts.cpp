#include "collision/precision.hpp"
#include "step/narrow_phase.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

/// What testing some pairs leaves to commit.
struct Tested {
    std::vector<NewContact> contacts;
    std::vector<FastPair> fast_pairs;
    /// The indices of the pairs that leave the list.
    std::vector<std::uint32_t> indices;
    /// Of stale contacts.
    std::vector<ShapePair> ended;
    std::vector<CandidatePair> parted;

    void clear() {
        contacts.clear();
        fast_pairs.clear();
        ended.clear();
        parted.clear();
    }
};

/// What came of testing a pair that has no contact in the array.
struct PairResult {
    enum class Kind : std::uint8_t { apart, contact, filtered };

    Kind kind;
    /// If they are apart: a separating axis, pointing at the first shape.
    Direction normal{};
    Length gap{};
};

/// Gives a pair a new contact if it needs one. The broad phase is a cache, so its pairs are filtered again.
PairResult test_pair(const FindContacts& stage, std::uint32_t one, std::uint32_t other,
                     const ContactState* old, Tested& tested) {
    const CollisionView& view = stage.view;
    const NarrowPhase& narrow = *view.config.rules->narrow_phase;
    if (!view.bodies.shapes[one].alive || !view.bodies.shapes[other].alive) {
        return {PairResult::Kind::filtered};
    }
    const SweptPair pair = view.ordered_pair(one, other);
    if (!pair.a.body->is_dynamic() || (pair.a.body->awake | pair.b.body->awake) == 0) {
        return {PairResult::Kind::filtered};
    }
    auto [axis, contact] = narrow.speculate(view, pair, old != nullptr);
    const PairResult apart{PairResult::Kind::apart, pair.a.index == one ? axis.normal : -axis.normal,
                           axis.gap};
    if (contact.count == 0 || !view.aabb_of(pair.a).overlaps(view.aabb_of(pair.b))) {
        return apart;
    }
    if (view.relation(one, other) != Relation::solid || view.contacts.find(contact.key()) != none) {
        return {PairResult::Kind::filtered};
    }
    ContactSim sim = sim_of(pair, contact);
    if (too_fast(view.config.timing, contact, sim, pair.a.sweep.displacement, pair.b.sweep.displacement)) {
        tested.fast_pairs.push_back({contact.shape_a, contact.shape_b});
        return apart;
    }
    if (old != nullptr) {
        narrow.inherit(view.tolerances, contact, *old);
    }
    sim.fresh = true;
    tested.contacts.push_back({contact, sim});
    return {PairResult::Kind::contact};
}

void test_stale_contacts(const FindContacts& stage, Range range, Tested& tested) {
    const CollisionView& view = stage.view;
    tested.clear();
    for (const ContactState& stale : slice(stage.stale_contacts, range)) {
        const PairResult::Kind kind = test_pair(stage, stale.shape_a, stale.shape_b, &stale, tested).kind;
        if (kind != PairResult::Kind::contact && stale.touching != 0) {
            tested.ended.push_back(view.bodies.pair_of(stale));
        }
        if (kind == PairResult::Kind::apart) {
            tested.parted.push_back(
                candidate_for(view.tolerances, view.bodies, view.broad, stale.shape_a, stale.shape_b));
        }
    }
}

/// The awake index of a pair's second body; 0 if it is not awake.
std::uint32_t other_body(const Proxy* proxies, const CandidatePair& pair) {
    const std::uint32_t awake = bit_of(pair.both_awake());
    return proxies[pair.other * awake].body * awake;
}

/// Whether the circles around two awake shapes stay farther apart than a margin all through the tick.
INSTEP_INLINE bool circles_stay_apart(Point between, Point translation, Length reaches) {
    // The squares below fit for lengths of up to 32 m.
    constexpr Length longest = whole<20>(32);
    const Vector<10> from = to<10>(between);
    const Vector<10> along_path = to<10>(translation);
    const Q<10> reach = to<10>(reaches) + Q<10>{3};
    const Q<20> path_squared = dot(along_path, along_path);
    const Q<20> approach = min(max(-dot(from, along_path), Q<20>{}), path_squared);
    const Q<20> clearance = dot(from, from) - reach * reach;
    // The least of |from + t path|² - reach² for t in [0, 1] is at t = approach / |path|².
    const Q<40> least = clearance * path_squared + approach * (approach + dot(from, along_path) * 2);
    const Length size = abs(between.x) + abs(between.y) + abs(translation.x) + abs(translation.y) + reaches;
    return ((size - longest).raw & (-clearance).raw & ~least.raw) < 0;
}

/// Selects the pairs that the narrow phase must test. A pair is spared if its swept boxes or circles are
/// apart, or if its last separating axis still holds: the gap along it, less all motion since and all that is
/// to come in this tick, is beyond the contact margin.
void select_pairs(const FindContacts& stage, Range range, std::vector<std::uint32_t>& selected) {
    // The narrow phase may see a gap as this much smaller than it is. Beyond the largest offset, poses may
    // wrap.
    constexpr Length gap_error = axis_preference * 10;
    constexpr Length max_offset = whole<20>(100);
    const Length margin = stage.view.tolerances.contact_margin + gap_error;
    CandidatePair* const pairs = stage.pairs.data();
    const Proxy* const proxies = stage.view.broad.proxies.data();
    const Aabb* const swept = stage.swept_aabbs.data();
    const Pose* const poses = stage.poses.data();
    const Displacement* const displacements = stage.view.displacements.data();
    const BodySim* const sims = stage.view.bodies.sims.data();

    select(range, selected, [&](std::uint32_t index) {
        CandidatePair& pair = pairs[index];
        const unsigned overlaps = overlap_bit(swept[pair.proxy], pair.other_aabb(swept));
        pair.gap = wrap(min(pair.gap, CandidatePair::unknown_gap + Length{std::int64_t{overlaps} << 32}));
        return overlaps != 0;
    });
    keep_selected(selected, [&](std::uint32_t index) {
        const CandidatePair& pair = pairs[index];
        if (!pair.both_awake()) {
            return true;
        }
        const Proxy& a = proxies[pair.proxy];
        const Proxy& b = proxies[pair.other];
        return !circles_stay_apart(wrap(poses[a.body].center - poses[b.body].center),
                                   displacements[a.body].translation - displacements[b.body].translation,
                                   a.reach + b.reach + margin);
    });
    keep_selected(selected, [&](std::uint32_t index) {
        const CandidatePair& pair = pairs[index];
        const std::uint32_t a = proxies[pair.proxy].body;
        const std::uint32_t b = other_body(proxies, pair);
        const PoseDelta since = PoseDelta::between(pair.relative_pose, RelativePose::of(poses[a], poses[b]));
        const Length arcs =
            to<20>((abs(since.turn_a) + abs(radians_of(displacements[a].turn))) * sims[a].max_extent +
                   (abs(since.turn_b) + abs(radians_of(displacements[b].turn))) * sims[b].max_extent);
        const Length coming =
            min(along(pair.normal, displacements[a].translation - displacements[b].translation), Length{});
        const Length spare = pair.gap + along(pair.normal, since.offset) + coming - arcs - margin;
        return min(spare, max_offset - abs(since.offset.x) - abs(since.offset.y)) <= Length{};
    });
}

void test_pairs(const FindContacts& stage, Range range, Tested& tested) {
    const BroadPhase& broad = stage.view.broad;
    const Proxy* const proxies = broad.proxies.data();
    std::vector<std::uint32_t>& selected = tested.indices;
    tested.clear();
    select_pairs(stage, range, selected);
    std::size_t next = 0;
    keep_selected(selected, [&](std::uint32_t index) {
        CandidatePair& pair = stage.pairs[index];
        const CandidatePair& soon =
            stage.pairs[selected[std::min(next++ + prefetch_lead, selected.size() - 1)]];
        SweptShape::prefetch(stage.view.bodies, proxies[soon.proxy].shape, proxies[soon.proxy].body);
        SweptShape::prefetch(stage.view.bodies, other_shape(broad, soon), other_body(proxies, soon));
        const PairResult result =
            test_pair(stage, proxies[pair.proxy].shape, other_shape(broad, pair), nullptr, tested);
        pair.relative_pose =
            RelativePose::of(stage.poses[proxies[pair.proxy].body], stage.poses[other_body(proxies, pair)]);
        pair.normal = wrap(result.normal);
        pair.gap = pack(result.gap);
        return result.kind != PairResult::Kind::apart;
    });
}

void commit(const FindContacts& stage, const Tested& tested) {
    append(stage.new_contacts, tested.contacts);
    append(stage.fast_pairs, tested.fast_pairs);
    append(stage.contact_end, tested.ended);
    append(stage.pairs, tested.parted);
}

}  // namespace

void find_contacts(const FindContacts& stage) {
    auto& parts = stage.scratch.as<std::vector<Part<Tested>>>();
    for (const Tested& tested :
         stage.workers.for_each(stage.stale_contacts.size(), narrow_phase_grain, parts,
                                [&](Range range, Tested&part) { test_stale_contacts(stage, range, part); })) {
        commit(stage, tested);
    }
    const std::span tested =
        stage.workers.for_each(stage.pairs.size(), 8 * narrow_phase_grain, parts,
                               [&](Range range, Tested& part) { test_pairs(stage, range, part); });
    for (std::size_t part = tested.size(); part-- > 0;) {
        commit(stage, tested[part]);
        swap_remove(stage.pairs, tested[part].indices);
    }
}

}  // namespace instep::physics
