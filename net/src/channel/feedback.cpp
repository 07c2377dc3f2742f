#include "channel/feedback.hpp"

#include <instep/net/transport.hpp>

namespace instep::net {
namespace {

// A short time is one byte, in steps of 2 ms.
constexpr Time short_time_step = 2ms;

void write_short_time(Writer& writer, Time time) {
    writer.word(static_cast<std::uint8_t>(std::min<Time::rep>((time + 1ms) / short_time_step, UINT8_MAX)));
}

}  // namespace

bool Feedback::acknowledges(std::uint64_t number) const {
    const std::uint64_t bit = newest - number;
    return number <= newest && bit / 8 < bitmap.size() &&
           (bitmap[static_cast<std::size_t>(bit / 8)] & 1U << bit % 8) != 0;
}

void write_feedback(Writer& writer, const Feedback& feedback) {
    writer.count(feedback.newest);
    writer.count(feedback.newest - feedback.settled);
    writer.count(feedback.bitmap.size());
    writer.raw(feedback.bitmap);
    writer.count(feedback.bytes_received);
    writer.count(feedback.packets);
    writer.word(static_cast<std::uint8_t>(feedback.loss * UINT8_MAX));
    write_short_time(writer, feedback.reordering);
    write_short_time(writer, feedback.update_interval);
}

Feedback read_feedback(Reader& reader) {
    Feedback feedback;
    feedback.newest = reader.number();
    feedback.settled = feedback.newest - reader.number(feedback.newest);
    feedback.bitmap = reader.raw(reader.count(max_bitmap_bytes(max_packet_bytes)));
    feedback.bytes_received = reader.number();
    feedback.packets = static_cast<std::uint32_t>(reader.number(UINT32_MAX));
    feedback.loss = static_cast<double>(reader.word<std::uint8_t>()) / UINT8_MAX;
    feedback.reordering = reader.word<std::uint8_t>() * short_time_step;
    feedback.update_interval = reader.word<std::uint8_t>() * short_time_step;
    return feedback;
}

void ReceiptLog::add(std::uint64_t number) {
    while (newest_ < number) {
        arrived_[++newest_ % capacity] = false;
    }
    if (newest_ - number < capacity) {
        arrived_[number % capacity] = true;
    }
}

void ReceiptLog::mark_time(Time now, Time reordering) {
    // Each arrival is reported for this long, and at least this often, because reports get lost too.
    constexpr Time repeat_time = 250ms;
    constexpr std::size_t least_repeats = 4;
    marks_.push_back({now, newest_});
    while (marks_.size() > least_repeats + 1 && now - marks_[1].at > reordering + repeat_time) {
        marks_.pop_front();
    }
    // As in RACK (RFC 8985), a packet is lost once a later one has been here for longer than reordering
    // lasts.
    const Time patience = reordering * 9 / 8;
    for (const Mark& mark : marks_) {
        if (now - mark.at >= patience) {
            settled_ = mark.newest;
        }
    }
}

void ReceiptLog::report(Feedback& feedback, std::size_t max_bytes) {
    static_assert(8 * max_bitmap_bytes(max_packet_bytes) <= capacity);
    const std::uint64_t oldest = marks_.size() > 1 ? marks_.front().newest : 0;
    bitmap_.assign(static_cast<std::size_t>(std::min<std::uint64_t>((newest_ - oldest) / 8 + 1, max_bytes)),
                   0);
    for (std::size_t bit = 0; bit < 8 * bitmap_.size() && bit < newest_; ++bit) {
        if (arrived_[(newest_ - bit) % capacity]) {
            bitmap_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
        }
    }
    feedback.newest = newest_;
    feedback.settled = settled_;
    feedback.bitmap = bitmap_;
}

}  // namespace instep::net
