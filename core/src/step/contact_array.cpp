#include "step/contact_array.hpp"

#include "step/encounter.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace instep::physics {
namespace {

/// The colours that a contact's bodies have. A body that cannot give way is in no contact's way.
std::uint32_t colours_around(const Engine& engine, const ContactLink& link) {
    return engine.cached[link.body_a].colours | engine.cached[link.body_b].colours;
}

void claim_colour(Engine& engine, const ContactState& contact, const ContactLink& link) {
    const std::uint32_t bit = (1U << contact.colour) & ~overflow_colours;
    engine.cached[link.body_a].colours |= bit;
    engine.cached[link.body_b].colours |= engine.cached[link.body_b].dynamic ? bit : 0;
}

/// Overflow contacts get their lanes anew in every tick.
void seat_unless_overflow(Engine& engine, const ContactState& contact, ContactLink& link) {
    if (!overflows(contact.colour)) {
        seat(engine, contact, link);
    }
}

/// Colouring in the order of the keys would give a stack a grain, along which it sways. This is the
/// finaliser of SplitMix64, which maps no two keys to one number.
std::uint64_t scrambled(std::uint64_t key) {
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

void take_arrivals(Engine& engine) {
    Scratch& scratch = engine.scratch;
    rank_indices(scratch, engine.arrivals.size(),
                 [&](std::uint32_t index) { return engine.arrivals[index].key(); });
    std::uint64_t previous = ~std::uint64_t{0};
    for (const auto& [key, index] : scratch.order) {
        // Only a forged snapshot has a pair twice.
        if (key != std::exchange(previous, key) && engine.find_contact(key) == none) {
            const ContactState& contact = engine.arrivals[index];
            if (const ContactLink link = relink(engine, contact); link.body_a != 0) {
                scratch.newcomers.push_back({contact, link});
            } else {
                scratch.suspects.push_back(contact);
            }
        }
    }
    engine.arrivals.clear();
}

}  // namespace

ContactLink relink(Engine& engine, const ContactState& contact) {
    if (!engine.shapes[contact.shape_a].alive || !engine.shapes[contact.shape_b].alive) {
        return {};
    }
    const Party a = Party::standing(engine, contact.shape_a);
    const Party b = Party::standing(engine, contact.shape_b);
    const auto unedited = [&](const BodySlot& body) {
        return body.awake != 0 && engine.awake[body.awake].edited == 0;
    };
    if (!a.body->is_dynamic() || !unedited(*a.body) ||
        !(b.body->is_static() ? !engine.statics_edited : unedited(*b.body))) {
        return {};
    }
    // No contact that a step made fails the rest, but one from a forged snapshot may.
    ContactLink link = link_between(a, b, contact);
    if (a.body == b.body ||
        (b.body->is_dynamic() &&
         (contact.colour >= first_firm_colour || contact.shape_a > contact.shape_b)) ||
        (colours_around(engine, link) & (1U << contact.colour)) != 0) {
        return {};
    }
    claim_colour(engine, contact, link);
    seat_unless_overflow(engine, contact, link);
    return link;
}

void seat(Engine& engine, const ContactState& contact, ContactLink& link) {
    Colour& colour = engine.colours[contact.colour];
    link.lane = colour.take_lane(overflows(contact.colour));
    prepare(colour.batch_of(link.lane), contact, link, engine.cached[link.body_a].inertia,
            engine.cached[link.body_b].inertia);
}

void unseat(Engine& engine, const ContactState& contact, const ContactLink& link, bool seated) {
    const std::uint32_t bit = 1U << contact.colour;
    engine.cached[link.body_a].colours &= ~bit;
    engine.cached[link.body_b].colours &= ~bit;
    if (seated || !overflows(contact.colour)) {
        engine.colours[contact.colour].give_back(link.lane);
    }
}

void erase_contacts(Engine& engine, std::span<const std::uint32_t> places) {
    const auto close_up = [&](auto& items) {
        for (std::size_t i = 0; i < places.size(); ++i) {
            const std::size_t end = i + 1 < places.size() ? places[i + 1] : items.size();
            std::copy(items.data() + places[i] + 1, items.data() + end, items.data() + places[i] - i);
        }
        items.resize(items.size() - places.size());
    };
    close_up(engine.contacts);
    close_up(engine.links);
}

void withdraw_edited_contacts(Engine& engine) {
    erase_contacts_if(engine, [&](const ContactState& contact, const ContactLink& link) {
        const bool edited =
            engine.awake[link.body_a].edited != 0 ||
            (link.body_b == 0 ? engine.statics_edited : engine.awake[link.body_b].edited != 0);
        if (link.body_a != 0 && !edited) {
            return false;
        }
        if (link.body_a != 0) {
            unseat(engine, contact, link);
        }
        engine.scratch.suspects.push_back(contact);
        return true;
    });
}

void admit_contacts(Engine& engine) {
    Scratch& scratch = engine.scratch;
    std::vector<NewContact>& newcomers = scratch.newcomers;
    const std::size_t uncoloured = newcomers.size();
    take_arrivals(engine);
    const auto key_at = [&](std::uint32_t index) { return newcomers[index].state.key(); };
    rank_indices(scratch, uncoloured, [&](std::uint32_t index) { return scrambled(key_at(index)); });
    for (const auto& [rank, index] : scratch.order) {
        auto& [contact, link] = newcomers[index];
        contact.colour = pick_colour(colours_around(engine, link), !engine.cached[link.body_b].dynamic);
        claim_colour(engine, contact, link);
    }

    rank_indices(scratch, newcomers.size(), key_at);
    // Lanes are dealt in the order of the array, so that walking it walks each colour's batches.
    for (const auto& [key, index] : scratch.order) {
        if (index < uncoloured) {
            seat_unless_overflow(engine, newcomers[index].state, newcomers[index].link);
        }
    }
    std::size_t old_count = engine.contacts.size();
    std::size_t count = old_count + scratch.order.size();
    engine.contacts.resize(count);
    engine.links.resize(count);
    for (; !scratch.order.empty(); scratch.order.pop_back()) {
        const auto [key, index] = scratch.order.back();
        const auto staying = std::ranges::lower_bound(std::span(engine.contacts).first(old_count), key, {},
                                                      &ContactState::key);
        const auto first = static_cast<std::size_t>(std::to_address(staying) - engine.contacts.data());
        std::copy_backward(engine.contacts.data() + first, engine.contacts.data() + old_count,
                           engine.contacts.data() + count);
        std::copy_backward(engine.links.data() + first, engine.links.data() + old_count,
                           engine.links.data() + count);
        count -= old_count - first + 1;
        old_count = first;
        engine.contacts[count] = newcomers[index].state;
        engine.links[count] = newcomers[index].link;
    }
    newcomers.clear();
}

}  // namespace instep::physics
