#include "play/stream_log.hpp"

#include <instep/replay/hash.hpp>

namespace instep::net {

ResumePoint point_after(const ResumePoint& point, ByteView record) {
    return {point.match, point.records + 1, hash_bytes(record, point.digest)};
}

void StreamLog::append(ByteView record) {
    bytes_.insert(bytes_.end(), record.begin(), record.end());
    entries_.push_back({end_.digest, static_cast<std::uint32_t>(record.size())});
    end_ = point_after(end_, record);
    while (entries_.size() > max_records_ || bytes_.size() > max_stream_log_bytes) {
        bytes_.erase(bytes_.begin(), bytes_.begin() + entries_.front().length);
        entries_.pop_front();
    }
}

bool StreamLog::reaches(const ResumePoint& point) const {
    if (point.match != end_.match || point.records >= end_.records) {
        return point == end_;
    }
    const std::uint64_t missed = end_.records - point.records;
    return missed <= entries_.size() &&
           entries_[entries_.size() - static_cast<std::size_t>(missed)].digest_before == point.digest;
}

void StreamLog::for_each_after(const ResumePoint& point, const std::function<void(ByteView)>& visit) const {
    std::uint64_t index = end_.records - entries_.size();
    auto start = bytes_.begin();
    for (const Entry& entry : entries_) {
        if (index++ >= point.records) {
            visit(Bytes(start, start + entry.length));
        }
        start += entry.length;
    }
}

}  // namespace instep::net
