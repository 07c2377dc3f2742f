#include "channel/reliable_stream.hpp"

#include <cstring>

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

Segment SendStream::launch(Range range, Time now) {
    if (range.begin == range.end) {
        return {};
    }
    flights_.push_back({range, now});
    sent_ = std::max(sent_, range.end);
    return {range.begin, ByteView(buffer_).subspan(static_cast<std::size_t>(range.begin - base_),
                                                   static_cast<std::size_t>(range.end - range.begin))};
}

Segment SendStream::repeat_all(Time now) {
    flights_.clear();
    return launch({acknowledged_, end()}, now);
}

Segment SendStream::next_piece(std::size_t room, Time now, Time overdue) {
    if (flights_.empty() || flights_.front().sent_at > overdue) {
        return launch({sent_, std::min({end(), sent_ + room, acknowledged_ + stream_window_bytes})}, now);
    }
    Range& lost = flights_.front().range;
    const Range piece{lost.begin, std::min(lost.end, lost.begin + room)};
    lost.begin = piece.end;
    if (lost.begin == lost.end) {
        flights_.pop_front();
    }
    return launch(piece, now);
}

bool SendStream::acknowledge(std::uint64_t offset, std::span<const Range> beyond) {
    if (offset > sent_ || (!beyond.empty() && beyond.back().end > sent_)) {
        return false;
    }
    acknowledged_ = std::max(acknowledged_, offset);
    std::erase_if(flights_, [&](const Flight& flight) {
        return flight.range.end <= acknowledged_ ||
               std::any_of(beyond.begin(), beyond.end(), [&](Range range) {
                   return range.begin <= flight.range.begin && flight.range.end <= range.end;
               });
    });
    for (Flight& flight : flights_) {
        flight.range.begin = std::max(flight.range.begin, acknowledged_);
    }
    base_ += discard_front(buffer_, static_cast<std::size_t>(acknowledged_ - base_));
    return true;
}

void ReceiveStream::accept(Segment segment) {
    constexpr std::size_t max_gaps = 256;
    const std::uint64_t horizon = std::min(consumed_ + 4 * frame_limit_, received_ + stream_window_bytes);
    Range range{std::max(segment.offset, received_),
                std::min(segment.offset + segment.bytes.size(), horizon)};
    if (range.begin >= range.end || (range.begin > received_ && beyond_.size() >= max_gaps)) {
        return;
    }
    base_ += discard_front(buffer_, static_cast<std::size_t>(consumed_ - base_));
    buffer_.resize(std::max(buffer_.size(), static_cast<std::size_t>(range.end - base_)));
    std::memcpy(&buffer_[static_cast<std::size_t>(range.begin - base_)],
                &segment.bytes[static_cast<std::size_t>(range.begin - segment.offset)],
                static_cast<std::size_t>(range.end - range.begin));

    const auto first =
        std::find_if(beyond_.begin(), beyond_.end(), [&](Range had) { return had.end >= range.begin; });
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
