#pragma once

#include "solver/batch.hpp"
#include "solver/contact.hpp"

#include <vector>

namespace instep::physics {

/// Colours are solved in order. Those of contacts with a static or kinematic body come last, so that nothing
/// is left pushed into a wall. Each range ends with an overflow colour, solved one contact at a time.
inline constexpr std::uint8_t dynamic_overflow = 22;
inline constexpr std::uint8_t first_static_colour = 23;
inline constexpr std::uint8_t static_overflow = 31;
inline constexpr std::size_t colour_count = 32;
inline constexpr std::uint32_t overflow_colours = (1U << dynamic_overflow) | (1U << static_overflow);

constexpr bool overflows(std::uint8_t colour) {
    return colour == dynamic_overflow || colour == static_overflow;
}

/// The first colour of its range that is not among those taken.
std::uint8_t pick_colour(std::uint32_t taken, bool against_static);

/// The contacts of one colour, as the kernels want them. Which lane a contact has changes no result.
class Colour {
public:
    /// Finds a lane. An overflow contact gets a batch of its own, after all others.
    std::uint32_t take_lane(bool overflow);
    void release_lane(std::uint32_t lane);
    void clear();

    /// True once so many lanes are empty, or out of the array's order, that they should be assigned again.
    [[nodiscard]] bool fragmented() const {
        return free_.size() > batch_width + batches_.size() ||
               turnover_ > (batches_.size() + 32) * batch_width;
    }

    Batch& batch_of(std::uint32_t lane) { return batches_[lane / batch_width]; }
    std::vector<Batch>& batches() { return batches_; }

private:
    std::vector<Batch> batches_;
    std::vector<std::uint32_t> free_;
    /// Lanes released since they were last assigned.
    std::size_t turnover_ = 0;
};

/// Works out a contact's levers from its manifold.
void set_levers(ContactSim& sim, const ContactState& contact, const Inertia& a, const Inertia& b);

/// Fills a contact's lane, all but its separations.
void prepare(Batch& batch, const ContactState& contact, const ContactSim& sim, const Inertia& a,
             const Inertia& b);

}  // namespace instep::physics
