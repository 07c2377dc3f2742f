#include "host/stream_log.hpp"

namespace instep::net {

ByteView StreamLog::append(const Record& record) {
    latest_.clear();
    // The sequencer keeps every record within the coder's limits. Going on without one would desync everyone.
    if (const Status coded = coder_.encode(record, latest_); !coded) {
        detail::abort_with("the host made a record that cannot be coded", coded.error().message);
    }
    ++size_;
    bytes_.insert(bytes_.end(), latest_.begin(), latest_.end());
    lengths_.push_back(static_cast<std::uint32_t>(latest_.size()));
    while (lengths_.size() > max_records_ || bytes_.size() > max_stream_log_bytes) {
        bytes_.erase(bytes_.begin(), bytes_.begin() + lengths_.front());
        lengths_.pop_front();
    }
    return latest_;
}

Bytes StreamLog::baseline() const {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    coder_.write_baseline(writer);
    writer.flush();
    return bytes;
}

void StreamLog::send_after(std::uint64_t count, Connection& connection) const {
    std::uint64_t index = size_ - lengths_.size();
    auto start = bytes_.begin();
    for (const std::uint32_t length : lengths_) {
        if (index++ >= count) {
            connection.send(StreamId::main, FrameKind::entry, Bytes(start, start + length));
        }
        start += length;
    }
}

}  // namespace instep::net
