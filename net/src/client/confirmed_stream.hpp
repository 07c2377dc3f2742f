#pragma once

#include <deque>
#include <map>

#include "play/stream_log.hpp"
#include "play/timeline.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// One match's confirmed stream as a client receives it: the records that wait to be simulated, and the hints
/// of what will follow them.
class ConfirmedStream {
public:
    /// The last `kept_records` stay in the log.
    ConfirmedStream(const Begin& begin, const MatchSettings& settings, std::size_t input_bytes,
                    std::size_t kept_records);
    /// Goes on from where this peer stopped as the host.
    ConfirmedStream(StreamLog log, StreamCoder coder, const MatchSettings& settings)
        : log_(std::move(log)), seats_(settings.seats), coder_(std::move(coder)) {}

    /// Says if the baseline was malformed, a record is, or too many wait.
    [[nodiscard]] const std::optional<Goodbye>& failure() const { return failure_; }
    /// Ends the stream: no more records come out.
    void fail(Goodbye why) { failure_ = std::move(why); }

    [[nodiscard]] const StreamLog& log() const { return log_; }
    /// It stands after the last record that `peek` gave.
    [[nodiscard]] const StreamCoder& coder() const { return coder_; }
    [[nodiscard]] MatchId match() const { return log_.end().match; }
    /// The seats and inputs before the first record.
    [[nodiscard]] const Record& baseline() const { return baseline_; }

    void push(ByteView entry);
    /// Pushes records that lie one after the other, if they are sound and lead to `end`. Else it changes
    /// nothing. No record may be waiting.
    void extend(ByteView records, const ResumePoint& end);
    [[nodiscard]] std::size_t waiting() const { return entries_.size(); }

    /// The next record, or null. It stays until `pop`.
    const Record* peek();
    void pop();

    void add_hints(std::span<const Hint> hints, std::uint32_t confirmed);
    /// Overwrites the guesses that there are hints for.
    void correct(std::uint32_t tick, Record& guess) const;

private:
    StreamLog log_;
    std::uint32_t seats_;
    StreamCoder coder_;
    Record baseline_;
    std::deque<Bytes> entries_;
    std::size_t waiting_bytes_ = 0;
    Record next_;
    bool decoded_ = false;
    std::map<std::pair<std::uint32_t, std::uint8_t>, Bytes> hints_;
    std::optional<Goodbye> failure_;
};

}  // namespace instep::net
