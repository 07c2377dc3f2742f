#pragma once

#include "step/step_data.hpp"

#include <optional>

namespace instep::physics {

/// What two shapes need for their predicted displacements.
struct SpeculativeContact {
    /// How they stand when the tick begins.
    Separation axis;
    /// Without impulses. It has points only if the shapes come within the contact margin of each other.
    ContactState contact;
};

/// Decides whether two shapes have a contact, and which. Its functions only read, and a world reaches them
/// through its rules.
struct NarrowPhase {
    /// `had_contact` lets a one-way shape keep holding what has sunk into it.
    SpeculativeContact (*speculate)(const CollisionView& view, const SweptPair& pair, bool had_contact);
    /// The contact of shapes that a sweep has brought together at a time, unless they may pass each other.
    std::optional<ContactState> (*contact_at)(const CollisionView& view, const SweptPair& pair,
                                              TickFraction fraction);
    /// Hands a contact's history to the one that replaces it. Impulses are kept unless the normal has turned.
    void (*inherit)(const Tolerances& tolerances, ContactState& contact, const ContactState& old);
};

extern const NarrowPhase narrow_phase;

/// How many pairs ahead a loop over the narrow phase asks for memory.
inline constexpr std::size_t prefetch_lead = 4;

/// Whether the shapes of a contact close faster than its rows could stop them.
inline bool too_fast(const Timing& timing, const ContactState& contact, const ContactSim& sim,
                     const Displacement& a, const Displacement& b) {
    const PoseDelta whole_tick = delta_of(a, b);
    const Length change = min(sim.gap_change(contact.normal, 0, whole_tick),
                              sim.gap_change(contact.normal, contact.count - 1, whole_tick));
    return -change > timing.max_approach;
}

}  // namespace instep::physics
