#pragma once

#include "client/client_match.hpp"
#include "client/dialer.hpp"
#include "role.hpp"

namespace instep::net {

/// A client's part. client.cpp keeps the connection and serves the user; client_inbox.cpp takes what the host
/// sends.
class Client final : public Role {
public:
    /// The options and profiles have been checked.
    Client(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game, JoinOptions options,
           std::vector<Bytes> profiles, std::optional<Token> ticket);

    [[nodiscard]] SessionPhase phase() const override;
    [[nodiscard]] SeatSet waiting_for() const override { return match_ ? match_->waiting_for() : 0; }
    [[nodiscard]] std::optional<PeerStats> stats(PeerId id) const override;
    [[nodiscard]] std::optional<Token> ticket() const override { return admitted_ ? ticket_ : std::nullopt; }

    Status set_ready(bool ready) override;
    Status set_profile(std::size_t player, ByteView profile) override;
    Status submit(std::size_t player, int seat, ByteView command) override;
    Status set_input_delay(int seat, std::optional<std::uint32_t> ticks) override;
    Status set_paused(bool paused) override;
    Status send_message(ByteView message, std::span<const PeerId> recipients) override;

private:
    void advance(Time elapsed, const SessionBase::InputSource& source) override;
    void receive();
    void keep_connected();
    void hang_up();
    void begin_leaving();
    void part();
    void load_snapshot();
    void send_packets();
    void send_own_stats();
    template <class Message>
    Status request(const Message& message);
    /// Closes the session with a message that names the host.
    void fail(CloseReason reason, const std::string& text);

    void read_packet(ByteView packet);
    Status read_frames(StreamId stream);
    Status check_peer(const PeerUpdate& update) const;
    Status handle(const Welcome& welcome);
    Status handle(const Goodbye& goodbye);
    Status handle(const PeerUpdate& update);
    Status handle(const PeerGone& gone);
    Status handle(const Begin& begin);
    Status handle(Snapshot snapshot);
    Status handle(Heard heard);
    Status handle(const SetDelay& order);
    Status handle(const HashQuery& query);
    Status handle(const Verdict& verdict);
    Status handle(ReportFile report);
    Status handle(const Resync& order);

    // First, since the connection points to it.
    std::unique_ptr<Transport> transport_;
    JoinOptions options_;
    std::vector<Bytes> profiles_;
    std::optional<Token> ticket_;
    Dialer dialer_;
    std::unique_ptr<Connection> connection_;
    // The host has ever let this peer in, and has on this connection.
    bool admitted_ = false;
    bool welcomed_ = false;
    // It knew the ticket, so it still counts this peer's commands.
    bool recognised_ = false;
    // A `Begin` has come on this connection, so entries belong to `match_`.
    bool following_ = false;
    bool hung_up_on_ = false;
    Time dialing_since_{};
    std::optional<bool> ready_wish_;
    std::optional<Time> leaving_since_;
    std::optional<Goodbye> goodbye_;

    std::unique_ptr<ClientMatch> match_;
    std::optional<Snapshot> snapshot_;
    Time stats_sent_at_{};
    std::uint32_t reported_tick_ = 0;

    Arrival arrival_;
    HostNote host_note_;
    Bytes note_;
};

}  // namespace instep::net
