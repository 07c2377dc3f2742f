#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <instep/net/events.hpp>
#include <instep/replay/recorder.hpp>

namespace instep::net {

/// The `seat` of a notice that the host itself gave.
inline constexpr std::uint8_t no_seat = 255;

/// A session's recorder. It waits for a match to begin, and turns a failure into one warning, since a full
/// disk must not end a match.
class Recording {
public:
    explicit Recording(std::vector<SessionEvent>& events) : events_(&events) {}

    /// True while an output waits or is being written.
    [[nodiscard]] bool is_busy() const { return output_ != nullptr || recorder_.has_value(); }

    void request(std::unique_ptr<Output> output, RecorderOptions options);

    /// Each of these does nothing if nothing was requested.
    void begin(const Simulation& state, std::uint32_t tick, const MatchSettings& settings,
               std::uint32_t speed, bool paused);
    void append(const Record& record, const Simulation& state, std::uint64_t hash);
    void replace_state(const Simulation& replacement, const Simulation& discarded);
    void finish(const Simulation& state);
    /// Leaves the file as one that was cut short.
    void abandon();

private:
    void check(const Status& status);

    std::vector<SessionEvent>* events_;
    std::unique_ptr<Output> output_;
    RecorderOptions options_;
    std::optional<Recorder> recorder_;
};

}  // namespace instep::net
