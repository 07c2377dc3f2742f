#pragma once

#include "client/client_match.hpp"
#include "client/client_state.hpp"
#include "client/desync_responder.hpp"
#include "client/dialer.hpp"
#include "client/takeover.hpp"
#include "play/role.hpp"

namespace instep::net {

/// A client's part. client.cpp has its update and its connection, client_requests.cpp what its user asks of
/// it, client_inbox.cpp what the host sends, and client_room.cpp how it outlives its host.
class Client final : public Role {
public:
    /// The options and profiles have been checked.
    Client(SessionState& session, JoinOptions options, std::vector<Bytes> profiles,
           std::optional<Token> old_ticket);
    /// A host that has lost its room looks for its successor.
    Client(SessionState& session, Legacy legacy);

    Client* as_client() override { return this; }
    /// Set once this peer is ready to become the host.
    [[nodiscard]] std::optional<Inheritance>& inheritance() { return inheritance_; }

    void update(Time elapsed, const SessionBase::InputSource& source) override;

    [[nodiscard]] SessionPhase phase() const override;
    [[nodiscard]] SeatSet waiting_for() const override { return match_ ? match_->waiting_for() : 0; }
    [[nodiscard]] std::optional<PeerStats> stats(PeerId id) const override;
    [[nodiscard]] std::optional<Token> ticket() const override { return ticket_; }

    Status set_ready(bool ready) override;
    Status set_profile(std::size_t player, ByteView profile) override;
    Status submit(std::size_t player, int seat, ByteView command) override;
    Status set_remote_delay(int seat, std::optional<std::uint32_t> ticks) override;
    Status set_paused(bool paused) override;
    Status send_message(ByteView message, std::span<const PeerId> recipients) override;

private:
    /// The only way in which the state changes. False if the event has no meaning in this state.
    bool apply(ClientEvent event);
    [[nodiscard]] bool is_online() const {
        return state_ == ClientState::admitted || state_ == ClientState::following;
    }
    /// False from `close` or the host's `Goodbye` on.
    [[nodiscard]] bool is_staying() const { return state_ < ClientState::leaving; }
    [[nodiscard]] bool was_ever_admitted() const { return ticket_.has_value(); }

    void receive();
    void request_to_join(std::unique_ptr<Connection> connection);
    void watch_connection();
    void keep_dialing();
    void time_out(Time patience);
    void lose_connection();
    void hang_up();
    void leave();
    void play_last_ticks();
    void load_snapshot();
    void send_packets();
    void send_own_stats();
    void end(CloseReason reason, std::string text);
    /// Ends the session with a message that names the host.
    void fail(CloseReason reason, const std::string& text);

    // In a room.
    [[nodiscard]] RoomRequest room_request() const;
    [[nodiscard]] bool has_match_state() const { return match_ && match_->playback() != nullptr; }
    [[nodiscard]] bool has_first_state() const;
    [[nodiscard]] bool can_host() const;
    [[nodiscard]] Time claim_delay() const;
    [[nodiscard]] Time rejoin_patience() const;
    Status accept_charter(const Welcome& welcome);
    void keep_first_state(const Snapshot& snapshot);
    void watch_room();
    void follow_epoch();
    void take_over();
    void inherit();

    template <class Message>
    Status request(const Message& message);

    void read_packet(ByteView packet);
    Status read_frames(StreamId stream);
    Status read_message(ByteView bytes);
    Status check_peer(const PeerUpdate& update) const;
    Status handle(const Welcome& welcome);
    Status handle(const Goodbye& goodbye);
    Status handle(const PeerUpdate& update);
    Status handle(const PeerGone& gone);
    Status handle(const Begin& begin);
    Status handle(Snapshot snapshot);
    Status handle(DeliverMessage delivery);
    Status handle(const SetDelay& order);
    Status handle(const HashQuery& query);
    Status handle(const StateQuery& query);
    Status handle(const Verdict& verdict);
    Status handle(ReportFile report);
    Status handle(const Resync& order);
    Status handle(const RegistryUpdate& update);
    Status handle(const StreamQuery& query);
    Status handle(const HandOver& notice);

    JoinOptions options_;
    std::vector<Bytes> profiles_;
    Dialer dialer_;

    ClientState state_ = ClientState::dialing;
    /// When the session began, lost the host or began to leave. Each starts a deadline.
    Time since_{};
    /// From `requesting` to `leaving`.
    std::unique_ptr<Connection> connection_;
    /// Once `dismissed`.
    Goodbye goodbye_;

    /// The ticket of an earlier process, and the one that the host has given this one.
    std::optional<Token> old_ticket_;
    std::optional<Token> ticket_;
    /// The host knew the ticket on the latest welcome, so it still counts this peer's commands.
    bool recognised_ = false;
    /// Asked for while there was no connection.
    std::optional<bool> pending_ready_;
    TokenBucket requests_{max_messages_per_second, max_message_burst};

    std::unique_ptr<ClientMatch> match_;
    std::optional<Snapshot> snapshot_;
    DesyncResponder desyncs_;
    Time stats_sent_at_{};
    std::uint32_t reported_tick_ = 0;

    /// None unless the host may be succeeded.
    std::optional<Charter> charter_;
    /// The hash of `PeerState::game`, in a room, and the first host's state if that differs and has come.
    std::uint64_t own_state_hash_ = 0;
    std::optional<Snapshot> first_state_;
    /// When this peer last heard its host, and was last heard by it.
    Time heard_host_at_{};
    Time host_heard_at_{};
    Time requested_at_{};
    /// The first update after the request. The one that made it may have spent seconds on the password.
    std::optional<Time> waiting_since_;
    /// The room's epoch as last seen, and since when.
    std::uint32_t epoch_ = 0;
    Time epoch_since_{};
    /// From the host's notice until the next welcome.
    std::optional<HandOver> hand_over_;
    std::uint32_t hand_over_epoch_ = 0;
    bool awaits_begin_ = false;
    bool has_answered_query_ = false;
    bool has_announced_outage_ = false;
    /// What the last `route` event said.
    std::optional<bool> is_direct_;
    /// While `taking_over`. It points to the charter and the match.
    std::unique_ptr<Takeover> takeover_;
    std::optional<Inheritance> inheritance_;

    Arrival arrival_;
    HostNote host_note_;
    Bytes note_;
};

}  // namespace instep::net
