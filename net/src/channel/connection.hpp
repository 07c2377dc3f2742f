#pragma once

#include <array>
#include <optional>
#include <string>

#include <instep/net/transport.hpp>

#include "channel/link_meter.hpp"
#include "channel/packet_cipher.hpp"
#include "channel/reliable_stream.hpp"
#include "channel/transfer.hpp"

namespace instep::net {

/// `main` carries ticks and all that must stay in order with them. `side` carries what may be large, so that
/// ticks never wait behind it.
enum class StreamId : std::uint8_t { main, side };

/// The most bytes in the note of a packet.
inline constexpr std::size_t max_note_bytes = 200;

/// How often a connection sends.
struct Cadence {
    /// The time between two packets.
    Time interval = 20ms;
    /// No ticks are running, so with nothing to say a few packets a second will do.
    bool quiet = true;
};

/// A sealed connection: two reliable streams, and in each packet a note, which is never repeated and of which
/// only the newest counts. docs/protocol.md gives the layout. It hangs up when destroyed.
class Connection {
public:
    Connection(Transport& transport, ConnectionId id, const PacketCipher& seal, Time now);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { transport_->close(id_); }

    [[nodiscard]] ConnectionId id() const { return id_; }
    [[nodiscard]] const std::string& address() const { return address_; }

    /// The largest frame that the other end may send. A larger one is a fault.
    void set_frame_limit(std::size_t bytes);
    /// The largest transfer that is kept, unpacked; 0, as at first, keeps none. Any other is skipped, which
    /// is no fault. That holds for one under way too.
    void set_transfer_limit(std::size_t bytes) { transfer_in_.set_limit(bytes); }
    /// True once for each skipped transfer, as soon as `next_frame` has come to its start.
    [[nodiscard]] bool take_skipped_transfer() { return transfer_in_.take_skipped(); }

    /// Takes a packet. Returns its note if it is the newest; that is valid until the next call.
    ByteView receive(ByteView packet, Time now);

    /// The next frame, valid until the next call of this or `receive`. A finished transfer comes as a message
    /// on the side stream.
    std::optional<Frame> next_frame(StreamId stream);

    /// What was wrong with an authentic packet; empty if nothing was. After that, nothing more is received.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    void send(StreamId stream, FrameKind kind, ByteView bytes) { end(stream).out.push(kind, bytes); }
    /// Queues a message of any size for the side stream.
    void transfer(SharedBytes message);
    /// Drops the transfers that are queued or half sent, and the other end forgets its half. One whose last
    /// bytes are already on their way still arrives.
    void cancel_transfers() { transfer_out_.cancel(end(StreamId::side).out); }
    /// The time since new bytes of the side stream were acknowledged or received, or a transfer was queued.
    [[nodiscard]] Time transfer_silence(Time now) const { return now - transfer_progress_at_.value_or(now); }

    /// True if it is time for `send_packet`. `news` says that the note has something urgent.
    [[nodiscard]] bool is_due(Time now, Cadence cadence, bool news = false);
    /// Sends acknowledgements, the note and all of a small backlog.
    void send_packet(Time now, ByteView note = {});
    /// Sends as much of a large backlog as the transfer rate allows.
    void send_backlog(Time now);
    /// Both of these, as far as they are due, with no note.
    void send_due(Time now);

    /// Bytes in the streams that are not yet acknowledged.
    [[nodiscard]] std::size_t backlog() const { return ends_[0].out.backlog() + ends_[1].out.backlog(); }
    [[nodiscard]] bool is_transferring() const { return !transfer_out_.empty(); }
    /// True if the other end has everything.
    [[nodiscard]] bool is_drained() const { return backlog() == 0 && transfer_out_.empty(); }

    /// True once an authentic packet has come.
    [[nodiscard]] bool has_heard() const { return bytes_received_ != 0; }
    [[nodiscard]] Time silence(Time now) const { return now - heard_at_; }
    [[nodiscard]] const LinkMeter& meter() const { return meter_; }
    [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }
    [[nodiscard]] std::uint64_t bytes_received() const { return bytes_received_; }

private:
    struct ReliableStream {
        SendStream out;
        ReceiveStream in;
        // How many more packets acknowledge what last came in.
        int acknowledgements_owed = 0;
    };

    ReliableStream& end(StreamId stream) { return ends_[static_cast<std::size_t>(stream)]; }
    [[nodiscard]] bool is_large(StreamId stream);
    void read_stream(Reader& reader, unsigned flags, ReliableStream& stream);
    unsigned write_echo(Writer& writer, Time now);
    std::span<const Range> reported_ranges(StreamId stream);
    Segment choose_segment(StreamId stream, std::size_t room, Time now, bool regular);
    bool emit(Time now, ByteView note, bool regular);

    Transport* transport_;
    ConnectionId id_;
    std::string address_;
    std::size_t packet_limit_ = min_packet_bytes;
    PacketCipher cipher_;
    std::array<ReliableStream, 2> ends_;
    TransferSender transfer_out_;
    TransferReceiver transfer_in_;
    LinkMeter meter_;
    TokenBucket packets_{1, 2};
    TokenBucket transfer_budget_{1, 4 * max_packet_bytes};

    Time heard_at_;
    Time sent_at_;
    // Nothing from when a transfer is queued until the connection is next told the time.
    std::optional<Time> transfer_progress_at_;
    bool sent_news_ = false;
    std::uint64_t newest_ = 0;
    std::uint64_t newest_note_ = 0;
    std::optional<Time> echo_since_;
    std::uint64_t bytes_sent_ = 0;
    std::uint64_t bytes_received_ = 0;
    std::string fault_;

    Bytes incoming_;
    Bytes outgoing_;
    Bytes sealed_;
    Bytes transferred_;
    std::vector<Range> ranges_;
};

}  // namespace instep::net
