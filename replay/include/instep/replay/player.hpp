#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <instep/replay/info.hpp>

namespace instep {

/// How a replay is played.
struct PlayerOptions {
    /// Memory for states kept on the way, which make seeking backwards quick; 0 keeps none.
    std::size_t checkpoint_bytes = std::size_t{64} << 20;
    /// Whether each tick is hashed and compared with the recording.
    bool check_hashes = true;
    /// Called during a long seek.
    ProgressCallback progress;
    /// Plays a replay of other content with the context that it carries, if it has one.
    bool use_embedded_context = false;
};

/// Plays a replay by simulating it, and seeks in either direction.
class ReplayPlayer {
public:
    /// Opens a replay at its first tick. `game` is any simulation of the right game, and is cloned. A file of
    /// another game, other content or a newer format is refused by name.
    static Result<ReplayPlayer> open(const Source& source, const Simulation& game,
                                     PlayerOptions options = {});

    ReplayPlayer(ReplayPlayer&& other) noexcept;
    ReplayPlayer& operator=(ReplayPlayer&& other) noexcept;
    ~ReplayPlayer();

    /// Goes one tick on. It returns false at the end, whole or cut, and at damage. Either way the state stays
    /// that of the last sound tick, and seeking still works.
    bool advance();

    /// The damage that stopped the last `advance` or `seek`, if any did.
    [[nodiscard]] const Status& status() const;

    /// Goes to a tick, or to the first or last if it lies outside them. An intact keyframe carries it past
    /// damage.
    Status seek(std::uint32_t tick);

    /// What the file says of itself.
    [[nodiscard]] const FileHeader& header() const;
    /// The range of ticks.
    [[nodiscard]] std::uint32_t first_tick() const;
    [[nodiscard]] std::uint32_t last_tick() const;
    /// True if the file has its ending.
    [[nodiscard]] bool complete() const;

    /// The present tick and its state. The reference holds for the player's life.
    [[nodiscard]] std::uint32_t tick() const;
    [[nodiscard]] const Simulation& state() const;

    /// Of the last `advance`: its record, the events of the notices before it, and its effects. A seek
    /// empties them.
    [[nodiscard]] const Record& record() const;
    [[nodiscard]] std::span<const StreamEvent> notices() const;
    [[nodiscard]] std::span<const EmittedEffect> effects() const;

    /// The earliest tick played so far whose hash differs from the recorded one. Play goes on past it.
    [[nodiscard]] std::optional<std::uint32_t> first_mismatch() const;

    /// Whether it plays with the file's context and not the game's, and the assets in which those differ.
    [[nodiscard]] bool used_embedded_context() const;
    [[nodiscard]] const std::vector<std::string>& changed_assets() const;

private:
    class Implementation;
    explicit ReplayPlayer(std::unique_ptr<Implementation> implementation);

    std::unique_ptr<Implementation> implementation_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
