#pragma once

#include "solver/colours.hpp"
#include "world/body_set.hpp"

#include <bit>
#include <span>

namespace instep::physics {

/// A contact on its way into the array.
struct NewContact {
    ContactState state;
    ContactSim sim;
};

/// What the floor's friction gave a body in a substep, in the units of its `Velocity`.
struct FloorImpulse {
    /// Its slot.
    std::uint32_t body = 0;
    PackedVector<20> linear{};
    Packed<20> spin{};
};

/// The contacts of the awake bodies, and the constraint graph over them: each contact has a colour that no
/// other contact of its dynamic bodies has, and a lane in that colour's batches.
class ContactSet {
public:
    /// Strictly ascending by key.
    std::vector<ContactState> states;
    /// The warm start of the jointed bodies that rubbed on the floor in the last step, ascending by body.
    std::vector<FloorImpulse> floor_impulses;
    /// Derived. The sims lie beside the states.
    std::vector<ContactSim> sims;
    std::array<Colour, colour_count> colours;
    /// False only if no contact resists rolling; if none is overloaded or joins lopsided dynamic bodies;
    /// and if none is uneven. They spare the solver a search.
    bool may_resist_rolling = false;
    bool may_be_overloaded = false;
    bool may_be_uneven = false;

    /// The index of a pair's contact, or `none`.
    [[nodiscard]] std::uint32_t find(std::uint64_t key) const;

    [[nodiscard]] Batch& batch_of(const ContactState& contact, const ContactSim& sim) {
        return colours[contact.colour].batch_of(sim.lane);
    }

    /// How many contacts a body of some contact has, outside the overflow colours; 0 unless it is dynamic.
    [[nodiscard]] int count_at(std::uint32_t body) const { return std::popcount(body_colours_[body]); }

    /// Gives a new contact the first colour that is free at both its bodies.
    void assign_colour(const BodySet& bodies, NewContact& contact);

    /// Empties `woken` into `added`, each contact with the colour that it fell asleep with. Those that an
    /// edit has made stale go to `stale` instead. `order` is scratch, here and below.
    void reclaim_colours(const BodySet& bodies, bool statics_edited, std::vector<ContactState>& woken,
                         std::vector<NewContact>& added, std::vector<ContactState>& stale, SortOrder& order);

    /// Empties `added` into the array. Its contacts must have their colours, and keys that are not in use.
    void insert(const BodySet& bodies, std::vector<NewContact>& added, SortOrder& order);

    /// Works out all that is derived, for states that were loaded.
    void restore(const BodySet& bodies, bool statics_edited);

    /// Gives the contacts of the fragmented colours new lanes, and those of the overflow colours, which have
    /// none between steps. Returns a bit for each such colour. Their lanes are yet to be filled.
    std::uint32_t reassign_lanes();
    /// Fills a contact's lane, all but its separations.
    void fill_lane(const BodySet& bodies, const ContactState& contact, const ContactSim& sim);

    /// Frees a contact's colour and lane. An overflow contact has a lane only if the caller says so.
    void release(const ContactState& contact, const ContactSim& sim, bool has_overflow_lane = false);

    /// Closes up the array over released contacts at these indices, which ascend.
    void erase(std::span<const std::uint32_t> indices);

    /// Erases the contacts for which `leaves(contact, sim)` is true. `indices` is scratch.
    template <class Leaves>
    void erase_if(std::vector<std::uint32_t>& indices, const Leaves& leaves) {
        indices.clear();
        for (std::uint32_t index = 0; index < states.size(); ++index) {
            if (leaves(states[index], sims[index])) {
                indices.push_back(index);
            }
        }
        erase(indices);
    }

    /// Follows the closing of gaps, which gave each body from `count` on the index `new_indices[old]`.
    void renumber_bodies(std::uint32_t count, std::span<const std::uint32_t> new_indices);

private:
    [[nodiscard]] std::uint32_t colours_at(const ContactSim& sim) const {
        return body_colours_[sim.body_a] | body_colours_[sim.body_b];
    }
    void assign_lane(const BodySet& bodies, const ContactState& contact, ContactSim& sim);
    void claim_colour(const BodySet& bodies, const ContactState& contact, const ContactSim& sim);
    ContactSim reclaim_colour(const BodySet& bodies, bool statics_edited, const ContactState& contact);

    /// By awake index: one bit for each colour among a dynamic body's contacts. It grows as it is needed.
    std::vector<std::uint32_t> body_colours_;
    /// False only if no contact has an overflow colour.
    bool may_overflow_ = false;
};

}  // namespace instep::physics
