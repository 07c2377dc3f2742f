// When a connection sends, and what goes into each packet.

#include <instep/net/limits.hpp>

#include "channel/connection.hpp"
#include "channel/packet_flags.hpp"
#include "channel/room_link.hpp"

namespace instep::net {
namespace {

// After this long or this many packets without an answer, the link is taken to be down and is only probed.
constexpr Time outage_time = 1s;
constexpr std::uint64_t outage_packets = 4096;
constexpr Time probe_interval = 100ms;
// That keeps the 15 bits of a packet's number, and ENet's own 16, from wrapping in the longest outage. As
// many packets again as make an outage may be on their way when it begins, and twice that is allowed for.
static_assert(3 * outage_packets + max_timeout / probe_interval < PacketCipher::max_gap);

// The flags, the timestamp and the cipher's part.
constexpr std::size_t packet_header_bytes = 2 + 2 + PacketCipher::overhead;
constexpr std::size_t max_offset_bytes = 7;
constexpr std::size_t segment_header_bytes = max_offset_bytes + 2;
// A regular packet may carry this much of the main stream, and repeat this much, whatever congestion control
// says.
constexpr std::size_t least_segment_bytes = 128;
constexpr std::size_t congested_repeat_bytes = 48;
constexpr std::size_t max_repeated_side_bytes = 200;
// Repeating more than this in each packet could congest a link, so it takes feedback.
constexpr std::size_t max_unwatched_backlog = 192;
// A reliable link that leaves bytes unacknowledged for this long and two round trips has lost some after all,
// as when a relay drops what is over a limit. It then counts as lossy for a while.
constexpr Time reliable_patience = 200ms;
constexpr Time distrust_time = 5s;

void write_segment(Writer& writer, const SendStream& stream, Range range) {
    writer.count(range.begin);
    writer.count(range.size());
    writer.raw(stream.bytes(range));
}

}  // namespace

bool Connection::is_down(Time now) const {
    return now - answered_at_ > outage_time || unanswered_packets_ >= outage_packets;
}

// A transfer is in no hurry, so its losses are made good by sending again alone.
bool Connection::is_bulk(StreamId id) const {
    return id == StreamId::side && is_transferring();
}

bool Connection::needs_repairs(StreamId id) const {
    return stream(id).overflows && !is_bulk(id) && !sends_once_;
}

// A segment leaves room for the header of a repair, which is as long as the longest segment that it covers.
std::size_t Connection::max_segment_bytes() const {
    return packet_limit_ - packet_header_bytes - repair_header_bytes;
}

std::size_t Connection::max_extra_note_bytes() const {
    return packet_limit_ - packet_header_bytes;
}

bool Connection::is_due(Time now, Cadence cadence, bool news) {
    const Time waited = now - sent_at_;
    if (is_down(now)) {
        return waited >= probe_interval;
    }
    // The rate is a little above one a tick, so that news soon leaves at once again after a bunch.
    regular_packets_.set_limits(1.03 / seconds(cadence.interval), 2);
    const ReliableStream& main = stream(StreamId::main);
    const ReliableStream& side = stream(StreamId::side);
    news = news || main.out.unsent() != 0 || (side.out.unsent() != 0 && !is_bulk(StreamId::side));
    const bool idle = cadence.quiet && is_drained() && main.acknowledgements_owed == 0 &&
                      side.acknowledgements_owed == 0 && feedback_owed_ == 0;
    // The next tick's news is expected one interval on, and a mere repeat should not go just before it.
    const Time repeat_after = sent_news_ ? cadence.interval * 3 / 2 : cadence.interval * 19 / 20;
    if ((!news && waited < (idle ? probe_interval : repeat_after)) || !regular_packets_.take(now)) {
        return false;
    }
    sent_news_ = news;
    return true;
}

void Connection::judge_reliability(Time now) {
    const RoomLink* room = transport_->room();
    if (room == nullptr || !room->is_reliable(id_)) {
        sends_once_ = false;
        return;
    }
    for (ReliableStream& each : streams_) {
        const std::uint64_t acknowledged = each.out.acknowledged();
        if (std::exchange(each.progress, acknowledged) != acknowledged || acknowledged == each.out.sent()) {
            each.waiting_since.reset();
        } else if (!each.waiting_since) {
            each.waiting_since = now;
        } else if (now - *each.waiting_since > reliable_patience + 2 * meter_.round_trip()) {
            distrusted_until_ = now + distrust_time;
        }
    }
    sends_once_ = now >= distrusted_until_;
}

void Connection::begin_update(Time now) {
    packet_limit_ = std::clamp(transport_->packet_limit(id_), min_packet_bytes, max_packet_bytes);
    if (now <= updated_at_) {
        return;
    }
    const Time elapsed = now - std::exchange(updated_at_, now);
    update_interval_ += (std::min<Time>(elapsed, 2 * update_interval_ + 20ms) - update_interval_) / 8;
    sent_.advance(elapsed);
    judge_reliability(now);
    for (CongestionControl* control : controls()) {
        control->advance(now, elapsed, update_interval_, packet_limit_);
    }
    for (ReliableStream& each : streams_) {
        each.repairs_in.begin_update();
    }
    transfer_out_.begin_update();
    transfer_in_.begin_update();
}

// While the backlog is small, each regular packet repeats all of it, so that a loss costs one tick and no
// round trip. Beyond that it has the new bytes, and repeats only the last few. It repeats little on a
// congested link, where the queue makes the backlog longer and repeating that would make the queue longer.
Range Connection::choose_regular_segment(StreamId id, std::size_t room, Time now) {
    ReliableStream& own = stream(id);
    const SendStream& out = own.out;
    const bool has_budget = out.backlog() <= congested_repeat_bytes || own.congestion.may_send(now);
    const bool is_tight = out.backlog() > congested_repeat_bytes &&
                          (redundancy_.is_limiting(now) || !redundancy_.may_send(now));
    room = std::min(room, has_budget ? max_segment_bytes() : least_segment_bytes);
    const std::size_t whole_limit = id == StreamId::main ? room : max_repeated_side_bytes;
    own.overflows = out.backlog() > std::min(room, is_tight ? congested_repeat_bytes : whole_limit);
    if (!own.overflows) {
        return {sends_once_ ? out.sent() : out.acknowledged(), out.end()};
    }
    if (id == StreamId::side && (is_bulk(id) || !has_budget)) {
        return {};
    }
    Range range = out.next_new(room);
    if (sends_once_) {
        return range;
    }
    const std::size_t repeated = std::min(room, is_tight ? congested_repeat_bytes : least_segment_bytes);
    range.begin =
        range.end - std::min<std::uint64_t>(std::max(range.size(), repeated), range.end - out.acknowledged());
    return range;
}

// Writes a segment that is not a lost one.
void Connection::write_new_segment(Writer& writer, StreamId id, Range range) {
    ReliableStream& own = stream(id);
    if (range.end > own.out.sent()) {
        own.repairs_out.add_source({own.out.sent(), range.end}, needs_repairs(id));
    }
    own.out.on_sent(range, cipher_.next_number());
    write_segment(writer, own.out, range);
}

// Fills in what follows the timestamp of a regular packet, and returns its flags.
unsigned Connection::write_timing(Time now) {
    VectorSink sink(timing_part_);
    Writer writer(sink);
    unsigned flags = packet_flag::regular;
    Feedback feedback{.bytes_received = bytes_received_,
                      .packets = meter_.unreported_packets(),
                      .loss = meter_.loss(),
                      .reordering = meter_.reordering(),
                      .update_interval = update_interval_};
    if (const std::optional<TimingReport> report = meter_.take_report()) {
        flags |= packet_flag::report;
        writer.word(report->complete_through);
        if (report->least_transit) {
            // It is close to the transit that this difference would be, so one byte mostly holds it.
            flags |= packet_flag::transit;
            writer.count(to_zigzag(static_cast<std::int16_t>(
                *report->least_transit - (LinkMeter::timestamp(now) - report->complete_through))));
        }
    }
    receipts_.mark_time(now, meter_.reordering());
    if (feedback_owed_ > 0) {
        --feedback_owed_;
        flags |= packet_flag::feedback;
        receipts_.report(feedback, max_bitmap_bytes(packet_limit_));
        write_feedback(writer, feedback);
    }
    return flags;
}

void Connection::send_packet(Time now, ByteView note) {
    begin_update(now);
    sent_at_ = now;
    for (const StreamId id : {StreamId::main, StreamId::side}) {
        ReliableStream& own = stream(id);
        own.overflows = own.overflows || own.out.backlog() > max_segment_bytes();
        own.repairs_out.begin_round(own.out.acknowledged(), outward_loss_.value_or(meter_.loss()),
                                    needs_repairs(id));
    }
    // The regular packet comes last, so that the tick is complete when it and all before it have arrived.
    while (send_extra_segment(StreamId::main, max_segment_bytes() / 2, now)) {
    }

    unsigned flags = write_timing(now);
    const std::size_t others = packet_header_bytes + timing_part_.size() + note.size();
    VectorSink sink(stream_parts_);
    Writer writer(sink);
    std::size_t side_bytes = 0;
    std::size_t redundant_bytes = 0;
    for (const StreamId id : {StreamId::main, StreamId::side}) {
        ReliableStream& own = stream(id);
        if (own.acknowledgements_owed > 0) {
            --own.acknowledgements_owed;
            flags |= packet_flag::acknowledgement << packet_flag::shift(id);
            writer.count(own.in.received());
        }
        writer.flush();
        // With room for the side stream's acknowledgement, which comes later.
        const std::size_t used = others + stream_parts_.size() + segment_header_bytes + max_offset_bytes;
        const Range range = choose_regular_segment(id, packet_limit_ - std::min(used, packet_limit_), now);
        const auto repeated = static_cast<std::size_t>(range.size() != 0 ? own.out.sent() - range.begin : 0);
        const std::size_t optional = repeated - std::min(repeated, congested_repeat_bytes);
        redundant_bytes += optional;
        side_bytes = range.size() - optional;
        if (range.size() != 0) {
            flags |= packet_flag::segment << packet_flag::shift(id);
            write_new_segment(writer, id, range);
        }
    }
    writer.flush();
    stream(StreamId::main).congestion.on_sent(emit(flags, note, now) - side_bytes - redundant_bytes);
    redundancy_.on_sent(redundant_bytes);
    stream(StreamId::side).congestion.on_sent(side_bytes);
}

bool Connection::send_extra_note(Time now, ByteView note) {
    if (is_down(now) || !redundancy_.may_send(now)) {
        return false;
    }
    redundancy_.on_sent(emit(packet_flag::wants_feedback, note, now));
    return true;
}

void Connection::send_repairs(StreamId id, Time now) {
    ReliableStream& own = stream(id);
    while (own.repairs_out.is_due() && !is_down(now) && redundancy_.may_send(now)) {
        VectorSink sink(stream_parts_);
        Writer writer(sink);
        if (own.repairs_out.write(writer, own.out)) {
            writer.flush();
            redundancy_.on_sent(emit(packet_flag::repair << packet_flag::shift(id), {}, now));
        }
    }
}

// Sends lost bytes or new ones, if there are any and the rate allows. New bytes stay where they are if there
// are no more than `leave_unsent`.
bool Connection::send_extra_segment(StreamId id, std::size_t leave_unsent, Time now) {
    // Repairs must go before the symbols that they are for leave their window.
    send_repairs(id, now);
    ReliableStream& own = stream(id);
    std::size_t room = max_segment_bytes();
    if (is_bulk(id)) {
        // A tick that follows a packet through a narrow link waits for all of it, so none takes over 20 ms.
        room = std::clamp(static_cast<std::size_t>(own.congestion.rate() / 50), room / 3, room);
    }
    const Range lost = own.out.next_lost(room);
    const Range fresh = own.out.unsent() > leave_unsent ? own.out.next_new(room) : Range{};
    if ((lost.size() == 0 && fresh.size() == 0) || is_down(now) || !own.congestion.may_send(now)) {
        return false;
    }
    VectorSink sink(stream_parts_);
    Writer writer(sink);
    if (lost.size() != 0) {
        write_segment(writer, own.out, lost);
        own.out.on_resent(lost, cipher_.next_number());
    } else {
        own.overflows = true;
        write_new_segment(writer, id, fresh);
    }
    writer.flush();
    own.congestion.on_sent(emit(packet_flag::segment << packet_flag::shift(id), {}, now));
    return true;
}

// Puts the parts together and sends them. Returns the bytes that this takes on the link.
std::size_t Connection::emit(unsigned flags, ByteView note, Time now) {
    for (const ReliableStream& each : streams_) {
        if (each.overflows || each.out.backlog() > max_unwatched_backlog) {
            flags |= packet_flag::wants_feedback;
        }
    }
    if (compresses_ && !meter_.has_round_trip()) {
        flags |= packet_flag::compression;
    }
    outgoing_.clear();
    VectorSink sink(outgoing_);
    Writer writer(sink);
    writer.count(flags);
    writer.raw(stream_parts_);
    writer.word(LinkMeter::timestamp(now));
    writer.raw(timing_part_);
    writer.raw(note);
    writer.flush();
    stream_parts_.clear();
    timing_part_.clear();

    cipher_.close(outgoing_, sealed_);
    transport_->send(id_, sealed_);
    const std::size_t size = sealed_.size() + transport_->packet_overhead();
    bytes_sent_ += size;
    sent_.add(static_cast<double>(size));
    ++unanswered_packets_;
    return size;
}

void Connection::send_backlog(Time now) {
    begin_update(now);
    transfer_progress_at_ = transfer_progress_at_.value_or(now);
    // A little is left to the next regular packet.
    while (send_extra_segment(StreamId::main, max_segment_bytes(), now)) {
    }
    do {
        transfer_out_.feed(stream(StreamId::side).out, compresses_ && other_end_compresses_);
    } while (send_extra_segment(StreamId::side, is_bulk(StreamId::side) ? 0 : least_segment_bytes, now));
}

void Connection::send_due(Time now) {
    if (is_due(now, {})) {
        send_packet(now);
    }
    send_backlog(now);
}

}  // namespace instep::net
