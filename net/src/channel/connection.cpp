// A connection's state, and how it receives. connection_send.cpp has the sending.

#include "channel/connection.hpp"

#include "channel/packet_flags.hpp"

namespace instep::net {
namespace {

// Ticks cannot wait, so the main stream assumes a fast link, and slows down only for a queue that outlasts
// what the others do about it.
constexpr CongestionControl::Policy main_stream_policy{
    .initial_rate = 2'000'000, .least_rate = 8'000, .queue = 20ms, .patience = 600ms};
// Repeats, repairs and extra notes give way to the ticks, but not to the short queue of a large command.
constexpr CongestionControl::Policy redundancy_policy{
    .initial_rate = 1'000'000, .least_rate = 1'000, .queue = 8ms, .patience = 150ms, .yields = true};
// The side stream gives way at the first sign of a queue.
constexpr CongestionControl::Policy side_stream_policy{.initial_rate = 56'000,
                                                       .least_rate = 4'000,
                                                       .queue = 8ms,
                                                       .patience = 40ms,
                                                       .yields = true,
                                                       .starts_slowly = true};

// Acknowledgements get lost too, so each goes in this many packets.
constexpr int acknowledgement_repeats = 2;
// Bytes that have been read are kept for repairs for once to twice this long.
constexpr Time repair_memory = 500ms;

}  // namespace

Connection::Connection(Transport& transport, ConnectionId id, const PacketCipher& cipher, Time now)
    : transport_(&transport),
      id_(id),
      address_(transport.address(id)),
      cipher_(cipher),
      streams_{ReliableStream(main_stream_policy), ReliableStream(side_stream_policy)},
      redundancy_(redundancy_policy),
      updated_at_(now),
      heard_at_(now),
      sent_at_(now - 1s),
      forgot_at_(now),
      answered_at_(now),
      transfer_progress_at_(now) {}

void Connection::set_frame_limit(std::size_t bytes) {
    for (ReliableStream& each : streams_) {
        each.in.set_frame_limit(bytes);
    }
}

void Connection::set_transfer_limit(std::size_t bytes) {
    transfer_in_.set_limit(bytes);
    // Only an end that is trusted with a large transfer can make this one hold a large window.
    stream(StreamId::side).in.set_window(std::min(bytes, stream_window_bytes));
}

void Connection::transfer(SharedBytes message) {
    transfer_out_.add(std::move(message));
    transfer_progress_at_.reset();
}

bool Connection::is_transferring() const {
    return !transfer_out_.empty() || stream(StreamId::side).out.acknowledged() < transfer_out_.stream_end();
}

std::size_t Connection::backlog() const {
    const SendStream& side = stream(StreamId::side).out;
    return stream(StreamId::main).out.backlog() +
           static_cast<std::size_t>(side.end() - std::max(side.acknowledged(), transfer_out_.stream_end()));
}

Connection::StreamPart Connection::read_stream(Reader& reader, unsigned flags, ReliableStream& own) {
    StreamPart part;
    if ((flags & packet_flag::acknowledgement) != 0 &&
        !own.out.acknowledge(reader.number(max_stream_offset))) {
        reader.fail("it acknowledges bytes that were never sent");
    }
    if ((flags & packet_flag::segment) != 0) {
        const std::uint64_t offset = reader.number(max_stream_offset);
        const ByteView bytes = reader.raw(reader.count(max_packet_bytes));
        part = {own.in.accept({offset, bytes}), offset + bytes.size()};
    }
    if ((flags & packet_flag::repair) != 0) {
        own.repairs_in.read(reader, own.in);
    }
    if ((flags & (packet_flag::segment | packet_flag::repair)) != 0) {
        own.repairs_in.restore(own.in);
        own.acknowledgements_owed = acknowledgement_repeats;
    }
    return part;
}

void Connection::read_timing(Reader& reader, unsigned flags, std::uint64_t number, std::uint64_t main_end,
                             Time now) {
    const auto sent = reader.word<std::uint16_t>();
    std::optional<TimingReport> report;
    if ((flags & packet_flag::report) != 0) {
        report = TimingReport{.complete_through = reader.word<std::uint16_t>()};
    }
    const bool answers = report && (flags & packet_flag::transit) != 0;
    if (answers) {
        report->least_transit = static_cast<std::uint16_t>(sent - report->complete_through +
                                                           from_zigzag(reader.number(UINT16_MAX)));
    }
    const bool has_feedback = (flags & packet_flag::feedback) != 0;
    const Feedback feedback = has_feedback ? read_feedback(reader) : Feedback{};
    if (!reader.ok()) {
        return;
    }

    meter_.on_packet(number, sent, now);
    if ((flags & packet_flag::regular) == 0) {
        return;
    }
    meter_.on_report(report, main_end, now);
    if (answers) {
        answered_at_ = now;
        unanswered_packets_ = 0;
        const std::chrono::milliseconds age(
            static_cast<std::uint16_t>(LinkMeter::timestamp(now) - report->complete_through));
        // After a freeze the age may have wrapped, but nothing was sent meanwhile.
        acknowledged_at_ = std::max(acknowledged_at_.value_or(Time::min()), std::min(now - age, sent_at_));
        for (CongestionControl* control : controls()) {
            control->on_path_delay(meter_.path_delay());
        }
    }
    if (has_feedback) {
        for (ReliableStream& each : streams_) {
            const auto [delivered, lost] = each.out.acknowledge(feedback);
            each.congestion.on_outcomes(delivered, lost, now);
        }
    }
    if (answers && has_feedback) {
        on_feedback(feedback, sent, now);
    }
}

void Connection::on_feedback(const Feedback& feedback, std::uint16_t sent, Time now) {
    outward_loss_ = feedback.loss;
    delivery_.add(feedback, sent);
    const LinkSample link{.path_delay = meter_.path_delay(),
                          .packets = feedback.packets,
                          // Some links delay packets unevenly and still keep them in order.
                          .scatter = std::max(feedback.reordering, 2 * meter_.jitter()),
                          .update_interval = std::max(feedback.update_interval, update_interval_),
                          .send_rate = sent_.rate(),
                          .delivery_rate = delivery_.rate(),
                          .loss = feedback.loss};
    for (CongestionControl* control : controls()) {
        control->on_feedback(link, now);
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
    ReliableStream& main = stream(StreamId::main);
    ReliableStream& side = stream(StreamId::side);
    if (now - forgot_at_ >= repair_memory) {
        forgot_at_ = now;
        main.in.forget_old();
        side.in.forget_old();
    }

    Reader reader(incoming_);
    const auto flags = static_cast<unsigned>(reader.number(packet_flag::all));
    const std::pair side_progress{side.out.acknowledged(), side.in.received()};
    const StreamPart main_part = read_stream(reader, flags, main);
    const StreamPart side_part = read_stream(reader, flags >> packet_flag::shift(StreamId::side), side);
    read_timing(reader, flags, *number, main_part.segment_end, now);
    if (!reader.ok()) {
        fault_ = "a packet is malformed: " + reader.message();
        return {};
    }
    meter_.on_stream_received(main.in.received());
    // A packet whose bytes found no room counts as lost, which also slows its sender down.
    if (main_part.accepted && side_part.accepted) {
        receipts_.add(*number);
    }
    if (side_progress != std::pair{side.out.acknowledged(), side.in.received()}) {
        transfer_progress_at_ = now;
    }
    if ((flags & packet_flag::wants_feedback) != 0) {
        feedback_owed_ = acknowledgement_repeats;
    }
    other_end_compresses_ = other_end_compresses_ || (flags & packet_flag::compression) != 0;

    if (reader.remaining() != 0 && (flags & packet_flag::regular) != 0) {
        if (*number < newest_note_) {
            return {};
        }
        newest_note_ = *number;
    }
    return reader.raw(reader.remaining());
}

std::optional<Frame> Connection::next_frame(StreamId id) {
    transferred_ = Bytes();
    ReceiveStream& in = stream(id).in;
    while (fault_.empty() && (id == StreamId::main || !transfer_in_.is_busy())) {
        const std::optional<Frame> frame = in.next_frame();
        if (in.broken()) {
            fault_ = "a frame is too long";
        }
        if (!frame || id == StreamId::main || frame->kind == FrameKind::message) {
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

}  // namespace instep::net
