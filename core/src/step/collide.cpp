// Finds the contacts of a tick.
#include "step/contact_array.hpp"
#include "step/encounter.hpp"
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

/// What came of looking at a pair that has no contact in the array.
enum class Finding : std::uint8_t { apart, contact, useless };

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
        engine.scratch.fast_pairs.push_back({{}, contact.shape_a, contact.shape_b, false});
    }
    return fast;
}

/// Makes a pair a newcomer if it needs a contact. Nothing is taken on the broad phase's word.
Finding consider(Engine& engine, std::uint32_t one, std::uint32_t other, const ContactState* old) {
    if (!engine.shapes[one].alive || !engine.shapes[other].alive) {
        return Finding::useless;
    }
    const Encounter encounter = Encounter::of(engine, one, other);
    if (!encounter.a.body->is_dynamic() || (encounter.a.body->awake | encounter.b.body->awake) == 0) {
        return Finding::useless;
    }
    std::optional<ContactState> contact = foresee(engine, encounter, old != nullptr);
    if (!contact || !encounter.a.swept().overlaps(encounter.b.swept())) {
        return Finding::apart;
    }
    if (relation_of(engine, one, other) != Relation::solid || engine.find_contact(contact->key()) != none) {
        return Finding::useless;
    }
    ContactLink link = link_between(encounter.a, encounter.b, *contact);
    if (defer_if_fast(engine, encounter, *contact, link)) {
        return Finding::apart;
    }
    if (old != nullptr) {
        inherit(*contact, *old);
    }
    link.leeway = wrap(-link.leeway);
    engine.scratch.newcomers.push_back({*contact, link});
    return Finding::contact;
}

void review_suspects(Engine& engine) {
    for (const ContactState& suspect : engine.scratch.suspects) {
        const Finding finding = consider(engine, suspect.shape_a, suspect.shape_b, &suspect);
        if (finding != Finding::contact) {
            end_contact(engine, suspect);
        }
        if (finding == Finding::apart) {
            remember_pair(engine, suspect.shape_a, suspect.shape_b);
        }
    }
    engine.scratch.suspects.clear();
}

void review_candidates(Engine& engine) {
    const std::vector<Extent>& swept = engine.scratch.swept;
    const std::vector<Proxy>& proxies = engine.broad.proxies;
    std::erase_if(engine.broad.solid_pairs, [&](const Candidate& pair) {
        if (!swept[pair.proxy].overlaps(pair.both_awake() ? swept[pair.other] : pair.resting)) {
            return false;
        }
        return consider(engine, proxies[pair.proxy].shape, other_shape(engine, pair), nullptr) !=
               Finding::apart;
    });
}

/// Drops the repeats among the newcomers, keeping the first, and wakes the sleepers that they touch.
void receive_newcomers(Engine& engine) {
    Scratch& scratch = engine.scratch;
    scratch.order.clear();
    for (std::uint32_t index = 0; index < scratch.newcomers.size(); ++index) {
        scratch.order.emplace_back(scratch.newcomers[index].state.key(), index);
    }
    std::ranges::sort(scratch.order);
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
    std::optional<ContactState> fresh = foresee(engine, encounter, /*held=*/true);
    if (!fresh) {
        return false;
    }
    inherit(*fresh, contact);
    fit_link(link, encounter.a, encounter.b, *fresh);
    contact = *fresh;
    return !defer_if_fast(engine, encounter, contact, link);
}

/// Clears the colours whose lanes are to be dealt again, and returns a bit for each.
std::uint32_t clear_sparse_colours(Engine& engine) {
    std::uint32_t redealt = overflow_colours;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        if (engine.colours[colour].sparse() || overflows(static_cast<std::uint8_t>(colour))) {
            engine.colours[colour].clear();
            redealt |= 1U << colour;
        }
    }
    return redealt;
}

/// A manifold is kept for as long as its shapes hardly move against each other, an idea from Box2D. Its gaps
/// are worked out from the stance that it was made for, so no error builds up in them.
void refresh_contacts(Engine& engine) {
    const std::uint32_t redealt = clear_sparse_colours(engine);
    const Pose* const poses = engine.scratch.poses.data();
    const Stride* const strides = engine.scratch.strides.data();
    const std::int64_t rate = engine.timing.rate;
    const Length fastest = engine.timing.fastest_closing;

    retain_contacts(engine, [&](ContactState& contact, ContactLink& link) {
        const Pose& a = poses[link.body_a];
        const Pose& b = poses[link.body_b];
        const Stance now = Stance::of(a, b);
        Departure departure = Departure::between(contact.stance, now);
        bool remade = false;
        if (link.leeway.raw < 0) {
            link.leeway = wrap(-link.leeway);
        } else if (link.outgrown(departure) ||
                   (a.pace + b.pace > fastest &&
                    too_fast(engine, contact, link, strides[link.body_a], strides[link.body_b]))) {
            if (!remake(engine, contact, link)) {
                end_contact(engine, contact);
                unseat(engine, contact, link, redealt);
                remember_pair(engine, contact.shape_a, contact.shape_b);
                return false;
            }
            departure = Departure::between(contact.stance, now);
            remade = true;
        }
        Colour& colour = engine.colours[contact.colour];
        if ((redealt & (1U << contact.colour)) != 0) {
            seat(engine, contact, link);
        } else if (remade) {
            prepare(colour.batch_of(link.lane), contact, link, engine.cached[link.body_a].inertia,
                    engine.cached[link.body_b].inertia);
        }
        Batch& batch = colour.batch_of(link.lane);
        for (std::size_t point = 0; point < 2; ++point) {
            const Length gap = contact.gaps[point] + link.opening(contact.normal, point, departure);
            batch.clearance[point][link.lane % batch_width] = wrap(bound(gap * rate, max_clearance));
        }
        return true;
    });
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
    refresh_contacts(engine);
}

}  // namespace instep::physics
