#include "channel/reliable_stream.hpp"

#include <cstring>
#include <utility>

namespace instep::net {
namespace {

// Removes the first `count` bytes once that is worth a copy, and gives back what a large transfer took.
std::size_t discard_front(Bytes& buffer, std::size_t count) {
    constexpr std::size_t kept_capacity = std::size_t{32} * 1024;
    if (count < buffer.size() - count) {
        return 0;
    }
    buffer.erase(buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(count));
    if (buffer.capacity() > kept_capacity && buffer.size() < kept_capacity / 32) {
        buffer.shrink_to_fit();
    }
    return count;
}

}  // namespace

void SendStream::push(FrameKind kind, ByteView bytes) {
    VectorSink sink(buffer_);
    Writer writer(sink);
    writer.count(2 * std::uint64_t{bytes.size()} + (kind == FrameKind::message ? 1 : 0));
    writer.raw(bytes);
}

Range SendStream::next_new(std::size_t room) const {
    return {sent_, std::min({end(), sent_ + room, acknowledged_ + stream_window_bytes})};
}

Range SendStream::next_lost(std::size_t room) const {
    if (lost_.empty()) {
        return {};
    }
    const std::uint64_t begin = std::max(lost_.front().begin, acknowledged_);
    return {begin, std::min(lost_.front().end, begin + room)};
}

ByteView SendStream::bytes(Range range) const {
    return ByteView(buffer_).subspan(static_cast<std::size_t>(range.begin - base_), range.size());
}

void SendStream::on_resent(Range range, std::uint64_t packet) {
    flights_.push_back({range, packet});
    lost_.front().begin = range.end;
    while (!lost_.empty() && lost_.front().end <= std::max(lost_.front().begin, acknowledged_)) {
        lost_.pop_front();
    }
}

void SendStream::on_sent(Range range, std::uint64_t packet) {
    if (range.end > sent_) {
        flights_.push_back({{sent_, range.end}, packet});
        sent_ = range.end;
    }
}

bool SendStream::acknowledge(std::uint64_t offset) {
    if (offset > sent_) {
        return false;
    }
    acknowledged_ = std::max(acknowledged_, offset);
    while (!flights_.empty() && flights_.front().range.end <= acknowledged_) {
        flights_.pop_front();
        ++delivered_;
    }
    while (!lost_.empty() && lost_.front().end <= acknowledged_) {
        lost_.pop_front();
    }
    base_ += discard_front(buffer_, static_cast<std::size_t>(acknowledged_ - base_));
    return true;
}

SendStream::Outcomes SendStream::acknowledge(const Feedback& feedback) {
    Outcomes outcomes{.delivered = std::exchange(delivered_, 0)};
    const auto reported = std::partition_point(flights_.begin(), flights_.end(), [&](const Flight& flight) {
        return flight.packet <= feedback.newest;
    });
    auto kept = flights_.begin();
    for (auto flight = flights_.begin(); flight != reported; ++flight) {
        if (flight->range.end <= acknowledged_ || feedback.acknowledges(flight->packet)) {
            ++outcomes.delivered;
        } else if (flight->packet <= feedback.settled) {
            lost_.push_back(flight->range);
            ++outcomes.lost;
        } else {
            *kept++ = *flight;
        }
    }
    flights_.erase(kept, reported);
    return outcomes;
}

bool ReceiveStream::accept(Segment segment) {
    constexpr std::size_t max_gaps = 4096;
    constexpr std::uint64_t max_remembered_bytes = std::uint64_t{128} * 1024;
    const std::uint64_t end = segment.offset + segment.bytes.size();
    const std::uint64_t horizon = consumed_ + std::max(4 * frame_limit_, window_);
    Range range{std::max(segment.offset, received_), std::min(end, horizon)};
    if (range.begin >= range.end || (range.begin > received_ && beyond_.size() >= max_gaps)) {
        return end <= received_;
    }
    if (consumed_ - base_ > max_remembered_bytes) {
        base_ += discard_front(buffer_, static_cast<std::size_t>(consumed_ - base_ - max_remembered_bytes));
    }
    buffer_.resize(std::max(buffer_.size(), static_cast<std::size_t>(range.end - base_)));
    std::memcpy(&buffer_[static_cast<std::size_t>(range.begin - base_)],
                &segment.bytes[static_cast<std::size_t>(range.begin - segment.offset)], range.size());

    const auto first = std::partition_point(beyond_.begin(), beyond_.end(),
                                            [&](Range had) { return had.end < range.begin; });
    auto last = first;
    for (; last != beyond_.end() && last->begin <= range.end; ++last) {
        range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
    }
    const auto place = beyond_.erase(first, last);
    if (range.begin == received_) {
        received_ = range.end;
    } else {
        beyond_.insert(place, range);
    }
    return end <= horizon;
}

bool ReceiveStream::has(Range range) const {
    const auto around =
        std::partition_point(beyond_.begin(), beyond_.end(), [&](Range had) { return had.end < range.end; });
    return range.end <= received_ || (around != beyond_.end() && around->begin <= range.begin);
}

ByteView ReceiveStream::bytes(Range range) const {
    return ByteView(buffer_).subspan(static_cast<std::size_t>(range.begin - base_), range.size());
}

void ReceiveStream::forget_old() {
    if (old_ > base_) {
        base_ += discard_front(buffer_, static_cast<std::size_t>(old_ - base_));
    }
    old_ = consumed_;
}

std::optional<Frame> ReceiveStream::next_frame() {
    if (consumed_ == received_ || broken_) {
        return std::nullopt;
    }
    const ByteView ready = ByteView(buffer_).subspan(static_cast<std::size_t>(consumed_ - base_),
                                                     static_cast<std::size_t>(received_ - consumed_));
    Reader reader(ready);
    const std::uint64_t header = reader.number(2 * std::uint64_t{frame_limit_} + 1);
    const auto size = static_cast<std::size_t>(header / 2);
    if (!reader.ok() || reader.remaining() < size) {
        broken_ = !reader.ok() && !reader.ran_out();
        return std::nullopt;
    }
    consumed_ += reader.position() + size;
    return Frame{header % 2 == 1 ? FrameKind::message : FrameKind::entry, reader.raw(size)};
}

}  // namespace instep::net
