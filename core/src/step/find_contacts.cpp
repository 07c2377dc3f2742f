#include "collision/precision.hpp"
#include "step/narrow_phase.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

struct FindContactsScratch {
    IndexBuffer selected;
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
                     const ContactState* old) {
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
        stage.fast_pairs.push_back({contact.shape_a, contact.shape_b});
        return apart;
    }
    if (old != nullptr) {
        narrow.inherit(view.tolerances, contact, *old);
    }
    sim.fresh = true;
    stage.new_contacts.push_back({contact, sim});
    return {PairResult::Kind::contact};
}

void test_stale_contacts(const FindContacts& stage) {
    const CollisionView& view = stage.view;
    for (const ContactState& stale : stage.stale_contacts) {
        const PairResult::Kind kind = test_pair(stage, stale.shape_a, stale.shape_b, &stale).kind;
        if (kind != PairResult::Kind::contact && stale.touching != 0) {
            stage.contact_end.push_back(view.bodies.pair_of(stale));
        }
        if (kind == PairResult::Kind::apart) {
            stage.pairs.push_back(
                candidate_for(view.tolerances, view.bodies, view.broad, stale.shape_a, stale.shape_b));
        }
    }
}

/// The awake index of a pair's second body; 0 if it is not awake.
std::uint32_t other_body(const Proxy* proxies, const CandidatePair& pair) {
    return pair.both_awake() ? proxies[pair.other].body : 0;
}

/// Selects the pairs that the narrow phase must test. A pair is spared if its swept boxes are apart, or if
/// its last separating axis still holds: the gap along it, less all motion since and all that is to come in
/// this tick, is beyond the contact margin.
std::span<const std::uint32_t> select_pairs(const FindContacts& stage) {
    // The narrow phase may see a gap as this much smaller than it is. Beyond the largest offset, poses may
    // wrap.
    constexpr Length gap_error = axis_preference * 10;
    constexpr Length max_offset = whole<20>(100);
    const Length margin = stage.view.tolerances.contact_margin + gap_error;
    const std::span<CandidatePair> pairs = stage.pairs;
    const Proxy* const proxies = stage.view.broad.proxies.data();
    const Aabb* const swept = stage.swept_aabbs.data();
    const Pose* const poses = stage.poses.data();
    const Displacement* const displacements = stage.view.displacements.data();
    const BodySim* const sims = stage.view.bodies.sims.data();
    const std::span selected = stage.scratch.as<FindContactsScratch>().selected.room_for(pairs.size());

    std::size_t overlapping = 0;
    for (std::uint32_t index = 0; index < pairs.size(); ++index) {
        CandidatePair& pair = pairs[index];
        const bool overlaps =
            swept[pair.proxy].overlaps(pair.both_awake() ? swept[pair.other] : pair.resting);
        pair.gap = overlaps ? pair.gap : CandidatePair::unknown_gap;
        selected[overlapping] = index;
        overlapping += overlaps ? 1 : 0;
    }
    std::size_t count = 0;
    for (const std::uint32_t index : selected.first(overlapping)) {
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
        selected[count] = index;
        count += min(spare, max_offset - abs(since.offset.x) - abs(since.offset.y)) > Length{} ? 0 : 1;
    }
    return selected.first(count);
}

/// From the last to the first, so that removing a pair moves none that is still to be tested.
void test_pairs(const FindContacts& stage, std::span<const std::uint32_t> selected) {
    const BroadPhase& broad = stage.view.broad;
    const Proxy* const proxies = broad.proxies.data();
    std::vector<CandidatePair>& pairs = stage.pairs;
    for (std::size_t left = selected.size(); left > 0;) {
        CandidatePair& pair = pairs[selected[--left]];
        const CandidatePair& soon = pairs[selected[left - std::min(left, prefetch_lead)]];
        SweptShape::prefetch(stage.view.bodies, proxies[soon.proxy].shape, proxies[soon.proxy].body);
        SweptShape::prefetch(stage.view.bodies, other_shape(broad, soon), other_body(proxies, soon));
        const PairResult result =
            test_pair(stage, proxies[pair.proxy].shape, other_shape(broad, pair), nullptr);
        if (result.kind == PairResult::Kind::apart) {
            pair.relative_pose = RelativePose::of(stage.poses[proxies[pair.proxy].body],
                                                  stage.poses[other_body(proxies, pair)]);
            pair.normal = wrap(result.normal);
            pair.gap = pack(result.gap);
        } else {
            pair = pairs.back();
            pairs.pop_back();
        }
    }
}

}  // namespace

void find_contacts(const FindContacts& stage) {
    test_stale_contacts(stage);
    test_pairs(stage, select_pairs(stage));
}

}  // namespace instep::physics
