#pragma once

#include <array>
#include <optional>
#include <string>

#include <instep/net/transport.hpp>

#include "channel/congestion_control.hpp"
#include "channel/erasure_code.hpp"
#include "channel/link_meter.hpp"
#include "channel/packet_cipher.hpp"
#include "channel/reliable_stream.hpp"
#include "channel/transfer.hpp"

namespace instep::net {

/// `main` carries ticks and all that must stay in order with them. `side` carries what may be large, so that
/// ticks never wait behind it.
enum class StreamId : std::uint8_t { main, side };

/// The most bytes in the note of a regular packet.
inline constexpr std::size_t max_note_bytes = 200;

/// How often a connection sends a regular packet.
struct Cadence {
    /// The time between two packets.
    Time interval = 20ms;
    /// No ticks are running, so with nothing to say a few packets a second will do.
    bool quiet = true;
};

/// An encrypted connection with two reliable streams. It hangs up when destroyed.
///
/// A *regular* packet leaves about once a tick. It has the acknowledgements, the newest bytes of each stream
/// and a *note*: unreliable data of which only the newest counts. What does not fit goes in *extra* packets,
/// at the pace of congestion control. docs/protocol.md gives the layout.
class Connection {
public:
    Connection(Transport& transport, ConnectionId id, const PacketCipher& cipher, Time now);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { transport_->close(id_); }

    [[nodiscard]] ConnectionId id() const { return id_; }
    [[nodiscard]] const std::string& address() const { return address_; }

    /// The largest frame that the other end may send. A larger one is a fault.
    void set_frame_limit(std::size_t bytes);
    /// The largest transfer that is kept, unpacked; 0, as at first, keeps none. Any other is skipped, which
    /// is no fault. That holds for one under way too.
    void set_transfer_limit(std::size_t bytes);
    /// True once for each skipped transfer, as soon as `next_frame` has come to its start.
    [[nodiscard]] bool take_skipped_transfer() { return transfer_in_.take_skipped(); }
    /// Acts as a build without zstd does. Call it before the first packet.
    void disable_compression() { compresses_ = false; }

    /// Takes a packet. Returns its note if it is the newest or an extra one; that is valid until the next
    /// call.
    ByteView receive(ByteView packet, Time now);

    /// The next frame, valid until the next call of this or `receive`. A finished transfer comes as a message
    /// on the side stream.
    std::optional<Frame> next_frame(StreamId id);

    /// What was wrong with an authentic packet; empty if nothing was. After that, nothing more is received.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    void send(StreamId id, FrameKind kind, ByteView bytes) { stream(id).out.push(kind, bytes); }
    /// Queues a message of any size for the side stream.
    void transfer(SharedBytes message);
    /// Drops the transfers that are queued or half sent, and the other end forgets its half. One whose last
    /// bytes are already on their way still arrives.
    void cancel_transfers() { transfer_out_.cancel(stream(StreamId::side).out); }
    /// The time since new bytes of the side stream were acknowledged or received, or a transfer was queued.
    [[nodiscard]] Time transfer_silence(Time now) const { return now - transfer_progress_at_.value_or(now); }

    /// True if it is time for `send_packet`. `news` says that the note has something urgent.
    [[nodiscard]] bool is_due(Time now, Cadence cadence, bool news = false);
    /// Sends a regular packet.
    void send_packet(Time now, ByteView note = {});
    /// Sends a note of up to `max_extra_note_bytes` in a packet of its own. It is delivered even if it is
    /// overtaken. False if the link has no room for it.
    bool send_extra_note(Time now, ByteView note);
    [[nodiscard]] std::size_t max_extra_note_bytes() const;
    /// Sends as many extra packets as congestion control allows. Call it once in every update.
    void send_backlog(Time now);
    /// `send_packet` if it is due, with no note, and `send_backlog`.
    void send_due(Time now);

    /// Bytes in the streams that are not yet acknowledged, transfers aside.
    [[nodiscard]] std::size_t backlog() const;
    /// True until the other end has acknowledged the last transfer.
    [[nodiscard]] bool is_transferring() const;
    /// True if the other end has everything.
    [[nodiscard]] bool is_drained() const { return backlog() == 0 && !is_transferring(); }

    /// True once an authentic packet has come.
    [[nodiscard]] bool has_heard() const { return bytes_received_ != 0; }
    [[nodiscard]] Time silence(Time now) const { return now - heard_at_; }
    /// When this end sent the newest packet that the other is known to have had. Nothing until the other has
    /// acknowledged the main stream up to the last `mark_main_stream`.
    [[nodiscard]] std::optional<Time> acknowledged_at() const {
        return stream(StreamId::main).out.acknowledged() >= mark_ ? acknowledged_at_ : std::nullopt;
    }
    void mark_main_stream() { mark_ = stream(StreamId::main).out.end(); }
    /// True while the link is trusted to deliver, so that nothing is repeated or repaired.
    [[nodiscard]] bool sends_once() const { return sends_once_; }
    [[nodiscard]] const LinkMeter& meter() const { return meter_; }
    [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }
    [[nodiscard]] std::uint64_t bytes_received() const { return bytes_received_; }

private:
    // Both directions of one stream.
    struct ReliableStream {
        explicit ReliableStream(const CongestionControl::Policy& policy) : congestion(policy) {}

        SendStream out;
        RepairEncoder repairs_out;
        CongestionControl congestion;
        // False while each regular packet carries all that is unacknowledged.
        bool overflows = false;
        // How far `out` is acknowledged, and since when it has waited for more.
        std::uint64_t progress = 0;
        std::optional<Time> waiting_since;

        ReceiveStream in;
        RepairDecoder repairs_in;
        // How many more packets acknowledge what last came in.
        int acknowledgements_owed = 0;
    };

    // What a packet has for one stream.
    struct StreamPart {
        bool accepted = true;
        std::uint64_t segment_end = 0;
    };

    ReliableStream& stream(StreamId id) { return streams_[static_cast<std::size_t>(id)]; }
    [[nodiscard]] const ReliableStream& stream(StreamId id) const {
        return streams_[static_cast<std::size_t>(id)];
    }

    std::array<CongestionControl*, 3> controls() {
        return {&streams_[0].congestion, &streams_[1].congestion, &redundancy_};
    }

    static StreamPart read_stream(Reader& reader, unsigned flags, ReliableStream& own);
    void read_timing(Reader& reader, unsigned flags, std::uint64_t number, std::uint64_t main_end, Time now);
    void on_feedback(const Feedback& feedback, std::uint16_t sent, Time now);

    [[nodiscard]] bool is_bulk(StreamId id) const;
    [[nodiscard]] bool needs_repairs(StreamId id) const;
    [[nodiscard]] bool is_down(Time now) const;
    [[nodiscard]] std::size_t max_segment_bytes() const;
    void begin_update(Time now);
    void judge_reliability(Time now);
    Range choose_regular_segment(StreamId id, std::size_t room, Time now);
    void write_new_segment(Writer& writer, StreamId id, Range range);
    unsigned write_timing(Time now);
    bool send_extra_segment(StreamId id, std::size_t leave_unsent, Time now);
    void send_repairs(StreamId id, Time now);
    std::size_t emit(unsigned flags, ByteView note, Time now);

    Transport* transport_;
    ConnectionId id_;
    std::string address_;
    std::size_t packet_limit_ = min_packet_bytes;
    PacketCipher cipher_;
    std::array<ReliableStream, 2> streams_;
    CongestionControl redundancy_;
    TransferSender transfer_out_;
    TransferReceiver transfer_in_;
    bool compresses_ = has_compression();
    bool other_end_compresses_ = false;

    LinkMeter meter_;
    ReceiptLog receipts_;
    int feedback_owed_ = 0;
    DeliveryRate delivery_;
    RateMeter sent_;
    // Nothing until there has been feedback.
    std::optional<double> outward_loss_;
    TokenBucket regular_packets_{1, 2};

    Time updated_at_;
    Time update_interval_ = 17ms;
    Time heard_at_;
    Time sent_at_;
    Time forgot_at_;
    // When the other end last said that it hears this one, and the packets sent since.
    Time answered_at_;
    std::uint64_t unanswered_packets_ = 0;
    std::optional<Time> acknowledged_at_;
    std::uint64_t mark_ = 0;
    // Nothing from when a transfer is queued until the connection is next told the time.
    std::optional<Time> transfer_progress_at_;
    bool sent_news_ = false;
    bool sends_once_ = false;
    Time distrusted_until_ = Time::min();
    std::uint64_t newest_note_ = 0;
    std::uint64_t bytes_sent_ = 0;
    std::uint64_t bytes_received_ = 0;
    std::string fault_;

    Bytes incoming_;
    Bytes transferred_;
    // The parts of the packet that is being made, and all of it.
    Bytes stream_parts_;
    Bytes timing_part_;
    Bytes outgoing_;
    Bytes sealed_;
};

}  // namespace instep::net
