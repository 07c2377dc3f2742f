#pragma once

#include "world/engine.hpp"

#include <algorithm>
#include <span>

// Takes contacts into and out of the ordered array, keeping their links, colours and lanes in step.
namespace instep::physics {

/// The link of a contact that is already coloured, with a lane; or, if an edit has outdated the contact, a
/// link without bodies.
ContactLink relink(Engine& engine, const ContactState& contact);

/// Gives a contact that has its colour a lane, and fills it.
void seat(Engine& engine, const ContactState& contact, ContactLink& link);

/// Gives up a contact's colour and lane. An overflow contact has a lane only while it is known to be
/// `seated`.
void unseat(Engine& engine, const ContactState& contact, const ContactLink& link, bool seated = false);

/// Closes up the array over the contacts at these places, which ascend.
void erase_contacts(Engine& engine, std::span<const std::uint32_t> places);

/// Moves the contacts that edits have outdated from the array to the suspects.
void withdraw_edited_contacts(Engine& engine);

/// Colours the newcomers, whose keys must differ and be new, and merges them and the arrivals into the array.
/// Arrivals that edits have outdated become suspects.
void admit_contacts(Engine& engine);

/// Fills the scratch order with the indices below a count, each after its `rank(index)`, ascending.
template <class Rank>
void rank_indices(Scratch& scratch, std::size_t count, const Rank& rank) {
    scratch.order.clear();
    for (std::uint32_t index = 0; index < count; ++index) {
        scratch.order.emplace_back(rank(index), index);
    }
    std::ranges::sort(scratch.order);
}

/// Removes the contacts for which `leaves(contact, link)` is true.
template <class Leaves>
void erase_contacts_if(Engine& engine, const Leaves& leaves) {
    std::vector<std::uint32_t>& places = engine.scratch.indices;
    places.clear();
    for (std::uint32_t place = 0; place < engine.contacts.size(); ++place) {
        if (leaves(engine.contacts[place], engine.links[place])) {
            places.push_back(place);
        }
    }
    erase_contacts(engine, places);
}

}  // namespace instep::physics
