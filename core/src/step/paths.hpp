#pragma once

#include "step/step_data.hpp"
#include "world/model.hpp"

namespace instep::physics {

/// The path of each awake body through the tick, as impacts bend it. It begins as the straight line that the
/// solve gave. An impact that changes a velocity by Δv at the time t adds Δv to the velocity that the tick
/// ends with, and Δv (1 - t) to the displacement. Bodies go by awake index, and 0 is the ground.
class Paths {
public:
    struct Path {
        /// Its last bend: when that was, how far the body had come, and how far it goes from there.
        TickFraction since{};
        Displacement done{};
        Displacement rest{};
        /// The bends so far. What was foreseen for an earlier count no longer holds.
        std::uint32_t bends = 0;
        /// It stays where it is until the tick ends.
        bool stopped = false;
        /// It is swept against moving bodies too.
        bool bullet = false;
        /// What gravity and forces add to its velocity in the tick, as far as it gives way to them.
        std::optional<Vector<20>> acceleration;

        /// If it has stopped on a hit: the slot and awake index of its host, the body that it moves with.
        std::uint32_t host_slot = none;
        std::uint32_t host = 0;
        /// At that hit: its centre from the host's, and how far each had turned.
        Point arm{};
        Turns turn{};
        Turns host_turn{};
        /// The list of the bodies whose host it is.
        std::uint32_t first_guest = none;
        std::uint32_t next_guest = none;
    };

    void begin(Model& model, BodyMotions& motions);
    /// Gives each body that has bent its whole displacement.
    void finish();

    [[nodiscard]] Path& operator[](std::uint32_t body) { return paths_[body]; }

    /// Has a body swept against moving ones from now on. In a busy island, only a true bullet is.
    void mark_bullet(std::uint32_t body) {
        paths_[body].bullet = !motions_->is_busy(body) || model_->bodies.sims[body].bullet;
    }

    /// Wakes the body of a shape, and returns its awake index.
    std::uint32_t wake(std::uint32_t shape);

    /// How far a body has come at a time no earlier than its last bend, and how far it has yet to go.
    [[nodiscard]] Displacement done(std::uint32_t body, TickFraction time) const;
    [[nodiscard]] Displacement rest(std::uint32_t body, TickFraction time) const;
    [[nodiscard]] Point center(std::uint32_t body, TickFraction time) const;
    [[nodiscard]] Point center_at_start(std::uint32_t body) const;
    [[nodiscard]] Velocity velocity(std::uint32_t body, TickFraction time);

    /// A shape, or two in the roles of a contact, with sweeps that run from a time to the end of the tick.
    [[nodiscard]] SweptShape shape(std::uint32_t index, TickFraction time) const;
    [[nodiscard]] SweptPair pair(std::uint32_t one, std::uint32_t other, TickFraction time) const;

    /// Changes a body's velocity at a time. Its path follows only with `bend`.
    void add_velocity(std::uint32_t body, TickFraction time, Vector<20> linear, Speed spin);
    /// From this time on a body goes by its velocity, or with its host; or nowhere, if it is stopped.
    void bend(std::uint32_t body, TickFraction time);

    /// Has a body move with the one in a slot. Returns false if it has a host, or is that body's.
    bool attach(std::uint32_t body, std::uint32_t host_slot, TickFraction time);
    /// Whether the body of one of two shapes is the host of the other's.
    [[nodiscard]] bool attached(std::uint32_t one, std::uint32_t other) const;

private:
    Vector<20> acceleration(std::uint32_t body);
    Displacement follow_host(std::uint32_t body, TickFraction time);
    void set_rest(std::uint32_t body, TickFraction time, const Displacement& rest);

    Model* model_ = nullptr;
    BodyMotions* motions_ = nullptr;
    std::vector<Path> paths_;
};

}  // namespace instep::physics
