#pragma once
#include <instep/core/detail/push_macros.hpp>

// Bodies as a player sees them: between two ticks, and through rollbacks.

#include <instep/core/world.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>

namespace instep {

/// How bodies are shown.
struct ViewOptions {
    /// The time in which the error that a rollback leaves shrinks to 37%. With 0, corrections are sharp.
    std::chrono::milliseconds smoothing{100};
    /// A body that moves this much further in a tick than its speed explains has been teleported, m.
    Fixed teleport_distance = 0.5_fx;
    /// No two bodies that are made within a few seconds have the same tag, unless it is 0. A body that a
    /// rollback makes again is then known by its tag alone, wherever and whenever it is made.
    bool unique_tags = false;
};

/// One body in one frame.
struct BodyView {
    /// Stays with the body through rollbacks, and is never given to another. Attach sprites to this.
    std::uint64_t id = 0;
    /// Its handle in the current world.
    BodyId body;
    /// Where to draw its origin, m; and its angle, rad, within ±π.
    Vec2 position;
    Fixed angle;
};

/// The views of all bodies of a world. It is no part of the state, and differs from peer to peer.
class BodyViews {
public:
    explicit BodyViews(const ViewOptions& options = {});
    /// One that was moved from may only be assigned to or destroyed.
    BodyViews(BodyViews&& other) noexcept;
    BodyViews& operator=(BodyViews&& other) noexcept;
    ~BodyViews();

    /// Call it with the worlds before and after each tick that is simulated, and again when a rollback
    /// repeats one: from `LocalOptions::on_simulated`, in a session.
    void observe(const World& previous, const World& current, std::uint32_t tick);

    /// Call it once a frame, with the time since the last. Gives the bodies of `current`, ordered by index,
    /// `fraction` of the way from `previous`. The result is valid until the next update or reset.
    std::span<const BodyView> update(const World& previous, const World& current, std::uint32_t tick,
                                     Fixed fraction, std::chrono::nanoseconds elapsed);

    /// A body's view in the last update, or null.
    [[nodiscard]] const BodyView* find(BodyId body) const;

    /// Forgets all bodies, for another match or a jump in time.
    void reset();

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
