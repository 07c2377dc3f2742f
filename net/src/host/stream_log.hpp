#pragma once

#include <deque>

#include <instep/replay/record.hpp>

#include "channel/connection.hpp"

namespace instep::net {

inline constexpr std::size_t max_stream_log_bytes = std::size_t{4} * 1024 * 1024;

/// Encodes the confirmed stream, and keeps the recent part, so that a peer that returns after an outage goes
/// on where it stopped and its recording has no gap.
class StreamLog {
public:
    /// Keeps at most `max_records` records and `max_stream_log_bytes`.
    StreamLog(const MatchSettings& settings, std::size_t input_bytes, std::size_t max_records)
        : coder_(settings.seats, input_bytes), max_records_(max_records) {}

    /// Returns the record's bytes, valid until the next call.
    ByteView append(const Record& record);

    /// How many records there have been.
    [[nodiscard]] std::uint64_t size() const { return size_; }
    /// What a decoder needs to go on from here.
    [[nodiscard]] Bytes baseline() const;

    /// True if all records after the first `count` are kept.
    [[nodiscard]] bool reaches(std::uint64_t count) const {
        return count <= size_ && size_ - count <= lengths_.size();
    }
    /// Sends those.
    void send_after(std::uint64_t count, Connection& connection) const;

private:
    StreamCoder coder_;
    std::size_t max_records_;
    std::uint64_t size_ = 0;
    std::deque<std::uint8_t> bytes_;
    std::deque<std::uint32_t> lengths_;
    Bytes latest_;
};

}  // namespace instep::net
