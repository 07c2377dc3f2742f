#include "world/contact_set.hpp"

#include "world/shape_pair.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {

std::uint32_t ContactSet::find(std::uint64_t key) const {
    if (states.empty()) {
        return none;
    }
    // Bisection without branches, which could not be predicted.
    const ContactState* first = states.data();
    for (std::size_t count = states.size(); count > 1; count -= count / 2) {
        INSTEP_PREFETCH(first + count / 4);
        INSTEP_PREFETCH(first + count / 2 + count / 4);
        first += first[count / 2].key() <= key ? count / 2 : 0;
    }
    return first->key() == key ? static_cast<std::uint32_t>(first - states.data()) : none;
}

void ContactSet::claim_colour(const BodySet& bodies, const ContactState& contact, const ContactSim& sim) {
    const std::uint32_t bit = (1U << contact.colour) & ~overflow_colours;
    body_colours_[sim.body_a] |= bit;
    body_colours_[sim.body_b] |= bodies.sims[sim.body_b].dynamic ? bit : 0;
}

void ContactSet::assign_colour(const BodySet& bodies, NewContact& contact) {
    body_colours_.resize(bodies.awake.size());
    contact.state.colour = pick_colour(colours_at(contact.sim), !bodies.sims[contact.sim.body_b].dynamic);
    claim_colour(bodies, contact.state, contact.sim);
}

/// The sim of a contact that keeps its colour; or one without bodies, if the contact is stale.
ContactSim ContactSet::reclaim_colour(const BodySet& bodies, bool statics_edited,
                                      const ContactState& contact) {
    if (!bodies.shapes[contact.shape_a].alive || !bodies.shapes[contact.shape_b].alive) {
        return {};
    }
    const SweptPair pair{SweptShape::at_rest(bodies, contact.shape_a),
                         SweptShape::at_rest(bodies, contact.shape_b)};
    const BodySlot& a = *pair.a.body;
    const BodySlot& b = *pair.b.body;
    const auto unedited = [&](const BodySlot& body) {
        return body.awake != 0 && bodies.awake[body.awake].edited == 0;
    };
    if (!a.is_dynamic() || !unedited(a) || !(b.is_static() ? !statics_edited : unedited(b))) {
        return {};
    }
    // No contact that a step made fails the rest, but one from a forged snapshot may.
    const ContactSim sim = sim_of(pair, contact);
    body_colours_.resize(bodies.awake.size());
    if (&a == &b ||
        (b.is_dynamic() && (contact.colour >= first_static_colour || contact.shape_a > contact.shape_b)) ||
        (colours_at(sim) & (1U << contact.colour)) != 0) {
        return {};
    }
    claim_colour(bodies, contact, sim);
    return sim;
}

void ContactSet::reclaim_colours(const BodySet& bodies, bool statics_edited, std::vector<ContactState>& woken,
                                 std::vector<NewContact>& added, std::vector<ContactState>& stale,
                                 SortOrder& order) {
    sort_indices(order, woken.size(), [&](std::uint32_t index) { return woken[index].key(); });
    std::uint64_t previous = ~std::uint64_t{0};
    for (const auto& [key, index] : order) {
        // Only a forged snapshot has a pair twice.
        if (key != std::exchange(previous, key) && find(key) == none) {
            if (const ContactSim sim = reclaim_colour(bodies, statics_edited, woken[index]);
                sim.body_a != 0) {
                added.push_back({woken[index], sim});
            } else {
                stale.push_back(woken[index]);
            }
        }
    }
    woken.clear();
}

void ContactSet::insert(const BodySet& bodies, std::vector<NewContact>& added, SortOrder& order) {
    sort_indices(order, added.size(), [&](std::uint32_t index) { return added[index].state.key(); });
    // Lanes are assigned in the order of the array, so that walking it walks each colour's batches.
    for (const auto& [key, index] : order) {
        assign_lane(bodies, added[index].state, added[index].sim);
    }
    // A merge in place, from the back.
    std::size_t old_count = states.size();
    std::size_t count = old_count + order.size();
    states.resize(count);
    sims.resize(count);
    for (; !order.empty(); order.pop_back()) {
        const auto [key, index] = order.back();
        std::size_t first = old_count;
        while (first > 0 && states[first - 1].key() > key) {
            --first;
        }
        std::copy_backward(states.data() + first, states.data() + old_count, states.data() + count);
        std::copy_backward(sims.data() + first, sims.data() + old_count, sims.data() + count);
        count -= old_count - first + 1;
        old_count = first;
        states[count] = added[index].state;
        sims[count] = added[index].sim;
    }
    added.clear();
}

void ContactSet::restore(const BodySet& bodies, bool statics_edited) {
    sims.reserve(states.size());
    for (const ContactState& contact : states) {
        ContactSim& sim = sims.emplace_back(reclaim_colour(bodies, statics_edited, contact));
        if (sim.body_a != 0) {
            assign_lane(bodies, contact, sim);
        }
    }
}

void ContactSet::assign_lane(const BodySet& bodies, const ContactState& contact, ContactSim& sim) {
    may_resist_rolling = may_resist_rolling || sim.rolling_arm.raw != 0;
    may_be_uneven = may_be_uneven || sim.uneven();
    may_be_overloaded =
        may_be_overloaded || contact.overloaded != 0 || (sim.lopsided() && bodies.sims[sim.body_b].dynamic);
    if (overflows(contact.colour)) {
        may_overflow_ = true;
    } else {
        sim.lane = colours[contact.colour].take_lane(/*overflow=*/false);
        fill_lane(bodies, contact, sim);
    }
}

void ContactSet::fill_lane(const BodySet& bodies, const ContactState& contact, const ContactSim& sim) {
    prepare(batch_of(contact, sim), contact, sim, bodies.sims[sim.body_a].inertia,
            bodies.sims[sim.body_b].inertia);
}

std::uint32_t ContactSet::reassign_lanes() {
    std::uint32_t cleared = may_overflow_ ? overflow_colours : 0;
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        cleared |= colours[colour].fragmented() ? 1U << colour : 0;
        if ((cleared & (1U << colour)) != 0) {
            colours[colour].clear();
        }
    }
    for (std::size_t index = 0; cleared != 0 && index < states.size(); ++index) {
        if (const std::uint8_t colour = states[index].colour; (cleared & (1U << colour)) != 0) {
            sims[index].lane = colours[colour].take_lane(overflows(colour));
        }
    }
    may_overflow_ =
        !colours[dynamic_overflow].batches().empty() || !colours[static_overflow].batches().empty();
    return cleared;
}

void ContactSet::release(const ContactState& contact, const ContactSim& sim, bool has_overflow_lane) {
    const std::uint32_t bit = 1U << contact.colour;
    body_colours_[sim.body_a] &= ~bit;
    body_colours_[sim.body_b] &= ~bit;
    if (has_overflow_lane || !overflows(contact.colour)) {
        colours[contact.colour].release_lane(sim.lane);
    }
}

void ContactSet::erase(std::span<const std::uint32_t> indices) {
    const auto close_up = [&](auto& items) {
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const std::size_t end = i + 1 < indices.size() ? indices[i + 1] : items.size();
            std::copy(items.data() + indices[i] + 1, items.data() + end, items.data() + indices[i] - i);
        }
        items.resize(items.size() - indices.size());
    };
    close_up(states);
    close_up(sims);
}

void ContactSet::renumber_bodies(std::uint32_t count, std::span<const std::uint32_t> new_indices) {
    body_colours_.resize(new_indices.size());
    for (std::uint32_t old = count; old < new_indices.size(); ++old) {
        if (new_indices[old] != none) {
            body_colours_[new_indices[old]] = body_colours_[old];
        }
    }
    body_colours_.resize(count);
    for (std::size_t index = 0; index < sims.size(); ++index) {
        ContactSim& sim = sims[index];
        if (sim.body_a < count && sim.body_b < count) {
            continue;
        }
        sim.body_a = sim.body_a < count ? sim.body_a : new_indices[sim.body_a];
        sim.body_b = sim.body_b < count ? sim.body_b : new_indices[sim.body_b];
        if (!overflows(states[index].colour)) {
            Batch& batch = batch_of(states[index], sim);
            batch.body_a[sim.lane % batch_width] = sim.body_a;
            batch.body_b[sim.lane % batch_width] = sim.body_b;
        }
    }
}

}  // namespace instep::physics
