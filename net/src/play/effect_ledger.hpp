#pragma once

#include <map>
#include <vector>

#include <instep/net/events.hpp>
#include <instep/replay/tick.hpp>

namespace instep::net {

/// Turns the effects of ticks that are simulated many times into one event each, and then one more that
/// confirms or cancels it.
class EffectLedger {
public:
    explicit EffectLedger(std::vector<SessionEvent>& events) : events_(&events) {}

    /// Marks the effects from now on as long past, or not.
    void set_catching_up(bool catching_up) { catching_up_ = catching_up; }

    /// A tick was simulated, perhaps not for the first time.
    void on_simulated(std::uint32_t tick, std::vector<EmittedEffect>& effects);
    /// The ticks from this one on were undone.
    void on_undone(std::uint32_t tick);
    void on_confirmed(std::uint32_t tick);
    /// No more ticks will be confirmed, so all that is open is cancelled.
    void on_ended();

private:
    struct Entry {
        std::uint32_t tick = 0;
        /// Zero until the user has been told.
        std::uint64_t handle = 0;
        EmittedEffect effect;
    };

    struct Undone {
        std::uint64_t handle = 0;
        std::uint32_t window = 0;
    };

    void announce(Entry& entry);
    void conclude(const Entry& entry, SessionEvent::Kind kind);

    std::vector<SessionEvent>* events_;
    bool catching_up_ = false;
    std::uint64_t last_handle_ = 0;
    // Emitted by the ticks as they now stand, in tick order.
    std::vector<Entry> live_;
    // Those that were announced and then undone, by key and tick. They are kept until no
    // correction can bring them back.
    std::multimap<std::pair<std::uint64_t, std::uint32_t>, Undone> undone_;
};

}  // namespace instep::net
