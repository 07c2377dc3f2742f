#pragma once

#include "common/invocation.hpp"
#include "viewer/panels.hpp"

#include <instep/replay/player.hpp>

#include <memory>
#include <string>

namespace instep::app {

/// Steps and seeks through the ticks of a scene, a replay, a desync report or a snapshot.
class Playback {
public:
    /// What is known of the file once it is open.
    struct Info {
        std::uint32_t first_tick = 0;
        /// None for a scene, which can run for ever.
        std::optional<std::uint32_t> last_tick;
        /// The tick shown first.
        std::uint32_t initial_tick = 0;
        std::uint32_t tick_rate = 60;
        std::vector<SceneBody> names;
        /// For a desync report: the fields that differ.
        TextPanel differences;
        /// A replay is played with the context that it carries, since the game's is another.
        bool has_own_context = false;
    };

    Playback() = default;
    Playback(const Playback&) = delete;
    Playback& operator=(const Playback&) = delete;
    virtual ~Playback() = default;

    [[nodiscard]] const Info& info() const { return info_; }
    /// The present tick. After a step its previous state is the tick before; after a seek it is the same.
    [[nodiscard]] virtual Frame frame() const = 0;
    /// Goes one tick on; false if it cannot.
    virtual bool step() = 0;
    /// Steps on to a position in ticks, which may lie between two, and gives the frame of that instant.
    /// Nothing if it ends before then.
    std::optional<Frame> play_to(double position);
    /// Goes to a tick within the file, or as near as damage allows.
    virtual void seek(std::uint32_t tick) = 0;
    /// Damage or a mismatch that has been met; empty if none has.
    [[nodiscard]] virtual std::string warning() const { return {}; }

protected:
    Info& mutable_info() { return info_; }

private:
    Info info_;
};

std::unique_ptr<Playback> play_replay(const GameAdapter& game, ReplayPlayer player);

/// Opens a replay, a desync report or a snapshot of the game. It throws a CommandError if that fails.
std::unique_ptr<Playback> open_recorded(const Source& source, const GameAdapter& game);

/// The same for a path, which may also be that of a scene.
std::unique_ptr<Playback> open_playback(const std::string& path, const GameAdapter& game);

}  // namespace instep::app
