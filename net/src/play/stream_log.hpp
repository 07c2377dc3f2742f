#pragma once

#include <deque>
#include <functional>

#include "protocol/to_client.hpp"

namespace instep::net {

inline constexpr std::size_t max_stream_log_bytes = std::size_t{4} * 1024 * 1024;

/// How many records a log keeps. A client notices an outage after one timeout, and by default tries for
/// another.
inline std::size_t records_to_keep(const SessionConfig& config) {
    return static_cast<std::size_t>((2 * seconds(config.timeout()) + 30) * config.settings.tick_rate);
}

ResumePoint point_after(const ResumePoint& point, ByteView record);

/// The recent part of a confirmed stream, encoded. With it a peer that returns after an outage, or finds a
/// new host, goes on where it stopped, and its recording has no gap.
class StreamLog {
public:
    /// Keeps at most `max_records` records and `max_stream_log_bytes`.
    StreamLog(const ResumePoint& start, std::size_t max_records) : end_(start), max_records_(max_records) {}

    void append(ByteView record);

    /// The point after the last record.
    [[nodiscard]] const ResumePoint& end() const { return end_; }

    /// True if the stream passes this point, and all records after it are kept.
    [[nodiscard]] bool reaches(const ResumePoint& point) const;
    /// Calls `visit` with each of those.
    void for_each_after(const ResumePoint& point, const std::function<void(ByteView)>& visit) const;

private:
    struct Entry {
        std::uint64_t digest_before = 0;
        std::uint32_t length = 0;
    };

    ResumePoint end_;
    std::size_t max_records_;
    std::deque<std::uint8_t> bytes_;
    std::deque<Entry> entries_;
};

}  // namespace instep::net
