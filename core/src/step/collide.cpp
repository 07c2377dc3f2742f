// Finds the contacts of a tick.
#include "step/contact_array.hpp"
#include "step/encounter.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace instep::physics {
namespace {

/// How many pairs ahead memory is asked for.
constexpr std::size_t prefetch_lead = 4;

/// What came of looking at a pair that has no contact in the array.
struct Finding {
    enum class Kind : std::uint8_t { apart, contact, useless };

    Kind kind;
    /// If they are apart: an axis that shows it, pointing at the first shape.
    Direction normal{};
    Length gap{};
};

void end_contact(Engine& engine, const ContactState& contact) {
    if (contact.touching != 0) {
        engine.events.contact_end.push_back(engine.pair_of(contact));
    }
}

/// Leaves a pair to the sweep that follows the solve, if its rows could not stop it.
bool defer_if_fast(Engine& engine, const Encounter& encounter, const ContactState& contact,
                   const ContactLink& link) {
    const bool fast = too_fast(engine, contact, link, encounter.a.path.stride, encounter.b.path.stride);
    if (fast) {
        engine.scratch.fast_pairs.push_back({{}, contact.shape_a, contact.shape_b});
    }
    return fast;
}

/// Makes a pair a newcomer if it needs a contact. Nothing is taken on the broad phase's word.
Finding consider(Engine& engine, std::uint32_t one, std::uint32_t other, const ContactState* old) {
    if (!engine.shapes[one].alive || !engine.shapes[other].alive) {
        return {Finding::Kind::useless};
    }
    const Encounter encounter = Encounter::of(engine, one, other);
    if (!encounter.a.body->is_dynamic() || (encounter.a.body->awake | encounter.b.body->awake) == 0) {
        return {Finding::Kind::useless};
    }
    auto [axis, contact] = foresee(engine, encounter, old != nullptr);
    const Finding apart{Finding::Kind::apart, encounter.a.index == one ? axis.normal : -axis.normal,
                        axis.gap};
    if (contact.count == 0 || !encounter.a.swept().overlaps(encounter.b.swept())) {
        return apart;
    }
    if (relation_of(engine, one, other) != Relation::solid || engine.find_contact(contact.key()) != none) {
        return {Finding::Kind::useless};
    }
    ContactLink link = link_between(encounter.a, encounter.b, contact);
    if (defer_if_fast(engine, encounter, contact, link)) {
        return apart;
    }
    if (old != nullptr) {
        inherit(contact, *old);
    }
    link.fresh = true;
    engine.scratch.newcomers.push_back({contact, link});
    return {Finding::Kind::contact};
}

void review_suspects(Engine& engine) {
    for (const ContactState& suspect : engine.scratch.suspects) {
        const Finding::Kind kind = consider(engine, suspect.shape_a, suspect.shape_b, &suspect).kind;
        if (kind != Finding::Kind::contact) {
            end_contact(engine, suspect);
        }
        if (kind == Finding::Kind::apart) {
            remember_pair(engine, suspect.shape_a, suspect.shape_b);
        }
    }
    engine.scratch.suspects.clear();
}

/// Whether the gap that a pair was last seen with, less all the motion since and all that is to come in this
/// tick, proves that it can have no contact.
bool provably_apart(const Engine& engine, const Candidate& pair, std::uint32_t a, std::uint32_t b) {
    // The narrow phase may see a gap as this much smaller than it is. Beyond the long way, offsets may wrap.
    constexpr Length doubt = axis_preference * 10;
    constexpr Length long_way = whole<20>(100);
    const Scratch& scratch = engine.scratch;
    const Departure since = Departure::between(pair.stance, Stance::of(scratch.poses[a], scratch.poses[b]));
    const Length turning =
        to<20>((abs(since.turn_a) + abs(radians_of(scratch.strides[a].turn))) * engine.cached[a].swing +
               (abs(since.turn_b) + abs(radians_of(scratch.strides[b].turn))) * engine.cached[b].swing);
    const Length coming =
        min(along(pair.normal, scratch.strides[a].travel - scratch.strides[b].travel), Length{});
    const Length spare =
        pair.gap + along(pair.normal, since.offset) + coming - turning - contact_margin - doubt;
    return min(spare, long_way - abs(since.offset.x) - abs(since.offset.y)) > Length{};
}

void review_candidates(Engine& engine) {
    Scratch& scratch = engine.scratch;
    std::vector<Candidate>& pairs = engine.broad.solid_pairs;
    const std::vector<Proxy>& proxies = engine.broad.proxies;
    const auto other_body = [&](const Candidate& pair) {
        return pair.both_awake() ? proxies[pair.other].body : 0;
    };

    // Lists are thinned without branches, which could not be predicted.
    std::vector<std::uint32_t>& doubtful = scratch.indices;
    doubtful.resize(std::max(doubtful.size(), pairs.size()));
    std::size_t near_count = 0;
    for (std::uint32_t index = 0; index < pairs.size(); ++index) {
        Candidate& pair = pairs[index];
        const bool overlapping =
            scratch.swept[pair.proxy].overlaps(pair.both_awake() ? scratch.swept[pair.other] : pair.resting);
        pair.gap = overlapping ? pair.gap : Candidate::unknown_gap;
        doubtful[near_count] = index;
        near_count += overlapping ? 1 : 0;
    }
    std::size_t count = 0;
    for (const std::uint32_t index : std::span(doubtful).first(near_count)) {
        doubtful[count] = index;
        count +=
            provably_apart(engine, pairs[index], proxies[pairs[index].proxy].body, other_body(pairs[index]))
                ? 0
                : 1;
    }
    while (count > 0) {
        Candidate& pair = pairs[doubtful[--count]];
        const Candidate& soon = pairs[doubtful[count - std::min(count, prefetch_lead)]];
        Party::prefetch(engine, proxies[soon.proxy].shape, proxies[soon.proxy].body);
        Party::prefetch(engine, other_shape(engine, soon), other_body(soon));
        const Finding finding =
            consider(engine, proxies[pair.proxy].shape, other_shape(engine, pair), nullptr);
        if (finding.kind == Finding::Kind::apart) {
            pair.stance =
                Stance::of(scratch.poses[proxies[pair.proxy].body], scratch.poses[other_body(pair)]);
            pair.normal = wrap(finding.normal);
            pair.gap = pack(finding.gap);
        } else {
            pair = pairs.back();
            pairs.pop_back();
        }
    }
}

/// Drops the repeats among the newcomers, keeping the first, and wakes the sleepers that they touch.
void receive_newcomers(Engine& engine) {
    Scratch& scratch = engine.scratch;
    rank_indices(scratch, scratch.newcomers.size(),
                 [&](std::uint32_t index) { return scratch.newcomers[index].state.key(); });
    const auto woken = static_cast<std::uint32_t>(engine.awake.size());
    std::uint64_t previous = ~std::uint64_t{0};
    for (const auto& [key, index] : scratch.order) {
        auto& [contact, link] = scratch.newcomers[index];
        if (key == std::exchange(previous, key)) {
            contact.count = 0;
        } else if (link.body_a == 0 || link.body_b == 0) {
            link.body_a = rouse(engine, contact.shape_a);
            link.body_b = rouse(engine, contact.shape_b);
        }
    }
    std::erase_if(scratch.newcomers, [](const NewContact& newcomer) { return newcomer.state.count == 0; });
    predict(engine, woken);
}

/// Makes a contact's manifold again. Returns whether there still is one.
bool remake(Engine& engine, ContactState& contact, ContactLink& link) {
    const Encounter encounter{Party::moving(engine, contact.shape_a), Party::moving(engine, contact.shape_b)};
    ContactState fresh = foresee(engine, encounter, /*held=*/true).contact;
    if (fresh.count == 0) {
        return false;
    }
    inherit(fresh, contact);
    set_levers(link, fresh, encounter.a.body->build.inertia, encounter.b.body->build.inertia);
    contact = fresh;
    return !defer_if_fast(engine, encounter, contact, link);
}

/// Clears the colours whose lanes are to be dealt again, and returns a bit for each.
std::uint32_t clear_untidy_colours(Engine& engine) {
    std::uint32_t redealt = overflow_colours;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        if (engine.colours[colour].untidy() || overflows(static_cast<std::uint8_t>(colour))) {
            engine.colours[colour].clear();
            redealt |= 1U << colour;
        }
    }
    return redealt;
}

/// A contact's gaps are worked out from the stance that its manifold was made for, so no error builds up.
INSTEP_INLINE void set_clearances(Batch& batch, const ContactState& contact, const ContactLink& link,
                                  const Departure& departure, std::int64_t rate) {
    for (std::size_t point = 0; point < 2; ++point) {
        const Length gap = contact.gaps[point] + link.opening(contact.normal, point, departure);
        batch.clearance[point][link.lane % batch_width] = wrap(bound(gap * rate, max_clearance));
    }
}

/// Readies every contact for the solver as it is, and returns those whose manifolds must be made again. A
/// manifold is kept for as long as its shapes hardly move against each other, an idea from Box2D.
std::span<const std::uint32_t> carry_contacts(Engine& engine) {
    const std::uint32_t redealt = clear_untidy_colours(engine);
    const Pose* const poses = engine.scratch.poses.data();
    const Stride* const strides = engine.scratch.strides.data();
    const std::int64_t rate = engine.timing.rate;
    const Length fastest = engine.timing.fastest_closing;
    std::vector<std::uint32_t>& due = engine.scratch.indices;
    due.resize(std::max(due.size(), engine.contacts.size()));
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < engine.contacts.size(); ++index) {
        const ContactState& contact = engine.contacts[index];
        ContactLink& link = engine.links[index];
        const Pose& a = poses[link.body_a];
        const Pose& b = poses[link.body_b];
        if ((redealt & (1U << contact.colour)) != 0) {
            seat(engine, contact, link);
        }
        const Departure departure = Departure::between(contact.stance, Stance::of(a, b));
        set_clearances(engine.colours[contact.colour].batch_of(link.lane), contact, link, departure, rate);
        bool outdated = link.motion(departure) > to<20>(contact.leeway);
        if (a.pace + b.pace > fastest) {
            outdated =
                outdated || too_fast(engine, contact, link, strides[link.body_a], strides[link.body_b]);
        }
        due[count] = index;
        count += (outdated ? 1 : 0) & (std::exchange(link.fresh, false) ? 0 : 1);
    }
    return std::span(due).first(count);
}

void remake_contacts(Engine& engine, std::span<const std::uint32_t> due) {
    std::vector<std::uint32_t>& ended = engine.scratch.places;
    ended.clear();
    for (std::size_t i = 0; i < due.size(); ++i) {
        const std::uint32_t soon = due[std::min(i + prefetch_lead, due.size() - 1)];
        Party::prefetch(engine, engine.contacts[soon].shape_a, engine.links[soon].body_a);
        Party::prefetch(engine, engine.contacts[soon].shape_b, engine.links[soon].body_b);
        ContactState& contact = engine.contacts[due[i]];
        ContactLink& link = engine.links[due[i]];
        if (remake(engine, contact, link)) {
            Batch& batch = engine.colours[contact.colour].batch_of(link.lane);
            const Stance now =
                Stance::of(engine.scratch.poses[link.body_a], engine.scratch.poses[link.body_b]);
            prepare(batch, contact, link, engine.cached[link.body_a].inertia,
                    engine.cached[link.body_b].inertia);
            set_clearances(batch, contact, link, Departure::between(contact.stance, now), engine.timing.rate);
        } else {
            end_contact(engine, contact);
            unseat(engine, contact, link, /*seated=*/true);
            remember_pair(engine, contact.shape_a, contact.shape_b);
            ended.push_back(due[i]);
        }
    }
    erase_contacts(engine, ended);
}

}  // namespace

void update_contacts(Engine& engine) {
    engine.scratch.fast_pairs.clear();
    cover_strides(engine);
    find_pairs(engine);
    review_suspects(engine);
    review_candidates(engine);
    receive_newcomers(engine);
    admit_contacts(engine);
    remake_contacts(engine, carry_contacts(engine));
}

}  // namespace instep::physics
