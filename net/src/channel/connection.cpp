#include "channel/connection.hpp"

namespace instep::net {
namespace {

// The first byte of a payload: three bits for the main stream, three for the side stream, and the echo.
constexpr unsigned has_acknowledgement = 1;
constexpr unsigned has_ranges = 2;
constexpr unsigned has_segment = 4;
constexpr unsigned bits_per_stream = 3;
constexpr unsigned has_echo = 64;
constexpr unsigned known_packet_flags = 127;

constexpr std::size_t max_ranges = 32;
// Keeps sums of offsets far from overflow.
constexpr std::uint64_t max_stream_offset = std::uint64_t{1} << 48U;
constexpr std::size_t segment_header_bytes = 7 + 2;
// After this much silence the link is taken to be down, and is only probed.
constexpr Time outage_silence = 1s;
constexpr Time probe_interval = 100ms;

unsigned write_acknowledgement(Writer& writer, std::uint64_t offset, std::span<const Range> ranges) {
    writer.count(offset);
    if (ranges.empty()) {
        return has_acknowledgement;
    }
    writer.count(ranges.size());
    for (const Range range : ranges) {
        writer.count(range.begin - offset);
        writer.count(range.end - range.begin);
        offset = range.end;
    }
    return has_acknowledgement | has_ranges;
}

}  // namespace

Connection::Connection(Transport& transport, ConnectionId id, const PacketCipher& seal, Time now)
    : transport_(&transport),
      id_(id),
      address_(transport.address(id)),

      cipher_(seal),
      heard_at_(now),
      sent_at_(now - probe_interval),
      transfer_progress_at_(now) {}

void Connection::transfer(SharedBytes message) {
    transfer_out_.add(std::move(message));
    transfer_progress_at_.reset();
}

void Connection::set_frame_limit(std::size_t bytes) {
    for (ReliableStream& stream : ends_) {
        stream.in.set_frame_limit(bytes);
    }
}

void Connection::read_stream(Reader& reader, unsigned flags, ReliableStream& stream) {
    if ((flags & has_acknowledgement) != 0) {
        const std::uint64_t offset = reader.number(max_stream_offset);
        ranges_.resize((flags & has_ranges) != 0 ? reader.count(max_ranges) : 0);
        std::uint64_t at = offset;
        for (Range& range : ranges_) {
            range.begin = at + reader.number(stream_window_bytes);
            range.end = at = range.begin + reader.number(stream_window_bytes);
        }
        if (reader.ok() && !stream.out.acknowledge(offset, ranges_)) {
            reader.fail("it acknowledges bytes that were never sent");
        }
    }
    if ((flags & has_segment) != 0) {
        const std::uint64_t offset = reader.number(max_stream_offset);
        stream.in.accept({offset, reader.raw(reader.count(max_packet_bytes))});
        stream.acknowledgements_owed = 2;
    }
}

ByteView Connection::receive(ByteView packet, Time now) {
    const std::optional<std::uint64_t> number =
        fault_.empty() ? cipher_.open(packet, incoming_) : std::nullopt;
    if (!number) {
        return {};
    }
    heard_at_ = now;
    bytes_received_ += packet.size() + transport_->packet_overhead();
    meter_.on_received(*number);
    if (*number > newest_) {
        newest_ = *number;
        echo_since_ = now;
    }

    Reader reader(incoming_);
    const unsigned flags = reader.word<std::uint8_t>();
    if ((flags & ~known_packet_flags) != 0) {
        reader.fail("it has an unknown flag");
    }
    if ((flags & has_echo) != 0) {
        const auto echoed = reader.word<std::uint16_t>();
        meter_.on_echo(echoed, std::chrono::milliseconds(reader.word<std::uint8_t>()), now);
    }
    read_stream(reader, flags, end(StreamId::main));
    ReliableStream& side = end(StreamId::side);
    const std::pair progress{side.out.backlog(), side.in.received()};
    read_stream(reader, flags >> bits_per_stream, side);
    if (progress != std::pair{side.out.backlog(), side.in.received()}) {
        transfer_progress_at_ = now;
    }
    if (!reader.ok()) {
        fault_ = "a packet is malformed: " + reader.message();
    }
    if (reader.remaining() == 0 || *number < newest_note_) {
        return {};
    }
    newest_note_ = *number;
    return reader.raw(reader.remaining());
}

std::optional<Frame> Connection::next_frame(StreamId stream) {
    transferred_ = Bytes();
    ReceiveStream& in = end(stream).in;
    while (fault_.empty()) {
        const std::optional<Frame> frame = in.next_frame();
        if (in.broken()) {
            fault_ = "a frame is too long";
        }
        if (!frame || stream == StreamId::main || frame->kind == FrameKind::message) {
            return frame;
        }
        const TransferReceiver::Outcome outcome = transfer_in_.accept(frame->bytes);
        if (outcome == TransferReceiver::Outcome::complete) {
            transferred_ = transfer_in_.take();
            return Frame{FrameKind::message, transferred_};
        }
        if (outcome == TransferReceiver::Outcome::malformed) {
            fault_ = "a transfer is malformed";
        }
    }
    return std::nullopt;
}

bool Connection::is_large(StreamId stream) {
    // What a packet is sure to have room for, besides acknowledgements and a note.
    const std::size_t small = stream == StreamId::main ? packet_limit_ - 300 : 200;
    return end(stream).out.backlog() > small;
}

bool Connection::is_due(Time now, Cadence cadence, bool news) {
    const Time waited = now - sent_at_;
    if (silence(now) > outage_silence) {
        return waited >= probe_interval;
    }
    // The rate is a little above one a tick, so that news soon leaves at once again after a bunch.
    packets_.set_limits(1.03 / seconds(cadence.interval), 2);
    news = news || end(StreamId::main).out.unsent() != 0 ||
           (end(StreamId::side).out.unsent() != 0 && !is_large(StreamId::side));
    const bool idle = cadence.quiet && backlog() == 0 && ends_[0].acknowledgements_owed == 0 &&
                      ends_[1].acknowledgements_owed == 0;
    // The next tick's news is expected one interval on, and a mere repeat should not go just before it.
    const Time repeat_after = sent_news_ ? cadence.interval * 3 / 2 : cadence.interval * 19 / 20;
    if ((!news && waited < (idle ? probe_interval : repeat_after)) || !packets_.take(now)) {
        return false;
    }
    sent_news_ = news;
    return true;
}

unsigned Connection::write_echo(Writer& writer, Time now) {
    unsigned flags = 0;
    const auto held = std::chrono::floor<std::chrono::milliseconds>(now - echo_since_.value_or(now)).count();
    if (echo_since_ && held <= UINT8_MAX) {
        flags = has_echo;
        writer.word(static_cast<std::uint16_t>(newest_));
        writer.word(static_cast<std::uint8_t>(held));
    }
    echo_since_.reset();
    return flags;
}

std::span<const Range> Connection::reported_ranges(StreamId stream) {
    const std::span<const Range> all = end(stream).in.beyond();
    static_assert(max_packet_bytes / 40 <= max_ranges);
    return all.first(std::min(all.size(), packet_limit_ / (stream == StreamId::main ? 64 : 40)));
}

Segment Connection::choose_segment(StreamId stream, std::size_t room, Time now, bool regular) {
    SendStream& out = end(stream).out;
    const bool large = is_large(stream);
    if (regular && !large && out.backlog() <= room) {
        return out.repeat_all(now);
    }
    // A regular packet moves the main stream on even when the transfer rate is used up.
    if (regular ? stream == StreamId::side && large : !large) {
        return {};
    }
    constexpr Time acknowledgement_delay = 50ms;
    return out.next_piece(room, now, now - meter_.round_trip() - 4 * meter_.jitter() - acknowledgement_delay);
}

bool Connection::emit(Time now, ByteView note, bool regular) {
    outgoing_.assign(1, 0);
    VectorSink sink(outgoing_);
    Writer writer(sink);
    unsigned flags = regular ? write_echo(writer, now) : 0;
    for (const StreamId stream : {StreamId::main, StreamId::side}) {
        ReliableStream& own = end(stream);
        unsigned stream_flags = 0;
        if (regular && own.acknowledgements_owed > 0) {
            --own.acknowledgements_owed;
            stream_flags = write_acknowledgement(writer, own.in.received(), reported_ranges(stream));
        }
        writer.flush();
        // The side stream's acknowledgement comes later: at most 8 bytes, and 6 for each range.
        const std::size_t reserved =
            stream == StreamId::main ? 8 + 6 * reported_ranges(StreamId::side).size() : 0;
        const std::size_t used =
            outgoing_.size() + note.size() + reserved + segment_header_bytes + PacketCipher::overhead;
        const Segment segment =
            used < packet_limit_ ? choose_segment(stream, packet_limit_ - used, now, regular) : Segment{};
        if (!segment.bytes.empty()) {
            stream_flags |= has_segment;
            writer.count(segment.offset);
            writer.count(segment.bytes.size());
            writer.raw(segment.bytes);
        }
        flags |= stream == StreamId::main ? stream_flags : stream_flags << bits_per_stream;
    }
    if (!regular && flags == 0) {
        return false;
    }
    writer.raw(note);
    writer.flush();
    outgoing_[0] = static_cast<std::uint8_t>(flags);
    meter_.on_sent(cipher_.close(outgoing_, sealed_), now);
    transport_->send(id_, sealed_);
    bytes_sent_ += sealed_.size() + transport_->packet_overhead();
    return true;
}

void Connection::send_packet(Time now, ByteView note) {
    sent_at_ = now;
    packet_limit_ = std::clamp(transport_->packet_limit(id_), min_packet_bytes, max_packet_bytes);
    emit(now, note, true);
}

void Connection::send_backlog(Time now) {
    transfer_progress_at_ = transfer_progress_at_.value_or(now);
    transfer_out_.feed(end(StreamId::side).out);
    const double rate = meter_.transfer_rate();
    transfer_budget_.set_limits(rate, std::max(rate / 40, 4.0 * max_packet_bytes));
    while ((is_large(StreamId::main) || is_large(StreamId::side)) && silence(now) <= outage_silence) {
        const bool limited = transfer_budget_.available(now) <= 0;
        meter_.on_transfer(limited);
        if (limited) {
            return;
        }
        transfer_out_.feed(end(StreamId::side).out);
        if (!emit(now, {}, false)) {
            return;
        }
        transfer_budget_.spend(static_cast<double>(sealed_.size()));
    }
}

void Connection::send_due(Time now) {
    if (is_due(now, {})) {
        send_packet(now);
    }
    send_backlog(now);
}

}  // namespace instep::net
