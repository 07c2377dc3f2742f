#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdint>
#include <memory>

#include <instep/replay/file.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {

/// The most bytes that a context takes in a replay, with the names of its fields. A larger one is left out.
inline constexpr std::size_t max_embedded_context_bytes = std::size_t{1} << 24;

/// What a recording begins with, besides the state.
struct RecorderOptions {
    MatchSettings settings;
    /// The tick of the first state: 0, or later for a recording that begins in mid-match.
    std::uint32_t first_tick = 0;
    Metadata metadata;
    /// The least time between keyframes, in seconds of play; 0 for none after the first state. They come more
    /// seldom where they would otherwise take over twice the bytes of the rest of the file.
    std::uint32_t keyframe_seconds = 5;
    /// Puts the game's Context in the file, if it has `fields`, so that the replay can be played after a
    /// patch.
    bool embed_context = false;
};

/// Streams a match to a replay file. It writes after every half second of play and after every notice, so a
/// killed process leaves a file that lacks no more than that. Its memory does not grow with the match.
///
/// The first failure sticks: later calls do nothing and return it again, and what was written still opens.
class Recorder {
public:
    /// Begins a recording at `state`.
    static Result<Recorder> start(std::unique_ptr<Output> output, const Simulation& state,
                                  const RecorderOptions& options);

    Recorder(Recorder&& other) noexcept;
    Recorder& operator=(Recorder&& other) noexcept;
    /// Writes what is pending. Without `finish`, the file reads as one that was cut short.
    ~Recorder();

    /// Adds the next record of the stream. For a tick, `state` is the state after it and `hash` is that
    /// state's hash. For a notice neither is looked at.
    Status append(const Record& record, const Simulation& state, std::uint64_t hash);
    Status append(const Record& record, const Simulation& state);

    /// Notes that the state of the last tick appended was swapped for another, as after a desync. Playback
    /// swaps it too. Given the `discarded` state, verification can name the fields in which that was wrong.
    Status replace_state(const Simulation& replacement, const Simulation* discarded = nullptr);

    /// Writes what is pending now.
    Status flush();

    /// Ends the file with its index. Given the last state, it adds that as a keyframe if there is room, so
    /// that a failed verification can name fields. The metadata is added to that of the start, and wins over
    /// it.
    Status finish(const Simulation* last_state = nullptr, const Metadata& metadata = {});

    /// The last tick appended.
    [[nodiscard]] std::uint32_t tick() const;
    /// The size of the file so far.
    [[nodiscard]] std::uint64_t bytes_written() const;
    /// The failure that stopped the recording, if any.
    [[nodiscard]] const Status& status() const;

private:
    class Implementation;
    explicit Recorder(std::unique_ptr<Implementation> implementation);

    std::unique_ptr<Implementation> implementation_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
