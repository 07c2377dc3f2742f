#pragma once

#include "world/engine.hpp"

// Takes contacts into and out of the ordered array, keeping their links, colours and lanes in step.
namespace instep::physics {

/// The link of a contact that is already coloured, with a lane; or, if an edit has outdated the contact, a
/// link without bodies.
ContactLink relink(Engine& engine, const ContactState& contact);

/// Gives a contact that has its colour a lane, and fills it.
void seat(Engine& engine, const ContactState& contact, ContactLink& link);

/// Gives up a contact's colour, and unless its colour is being dealt again, its lane.
void unseat(Engine& engine, const ContactState& contact, const ContactLink& link,
            std::uint32_t redealt = overflow_colours);

/// Moves the contacts that edits have outdated from the array to the suspects.
void withdraw_edited_contacts(Engine& engine);

/// Colours the newcomers, whose keys must differ and be new, and merges them and the arrivals into the array.
/// Arrivals that edits have outdated become suspects.
void admit_contacts(Engine& engine);

/// Keeps, in order, the contacts for which `keep(contact, link)` is true.
template <class Keep>
void retain_contacts(Engine& engine, const Keep& keep) {
    const std::size_t count = engine.contacts.size();
    ContactState* const contacts = engine.contacts.data();
    ContactLink* const links = engine.links.data();
    std::size_t kept = 0;
    for (std::size_t index = 0; index < count; ++index) {
        if (keep(contacts[index], links[index])) {
            if (kept != index) {
                contacts[kept] = contacts[index];
                links[kept] = links[index];
            }
            ++kept;
        }
    }
    engine.contacts.resize(kept);
    engine.links.resize(kept);
}

}  // namespace instep::physics
