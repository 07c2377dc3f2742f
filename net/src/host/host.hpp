#pragma once

#include "host/desync_judge.hpp"
#include "host/handshaker.hpp"
#include "host/host_match.hpp"
#include "role.hpp"

namespace instep::net {

/// The host's part. host.cpp has its update, host_requests.cpp what its user asks of it, and host_inbox.cpp
/// what its clients do.
class Host final : public Role {
public:
    /// The options and profiles have been checked, and the password stretched.
    Host(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game, HostOptions options,
         const std::vector<Bytes>& profiles, const Key& password, const Token& salt);

    Host* as_host() override { return this; }
    [[nodiscard]] SessionPhase phase() const override;
    [[nodiscard]] SeatSet waiting_for() const override { return match_ ? match_->waiting_for() : 0; }
    [[nodiscard]] std::optional<PeerStats> stats(PeerId id) const override;
    [[nodiscard]] std::optional<Token> ticket() const override { return std::nullopt; }

    Status set_ready(bool ready) override;
    Status set_profile(std::size_t player, ByteView profile) override;
    Status submit(std::size_t player, int seat, ByteView command) override;
    Status set_input_delay(int seat, std::optional<std::uint32_t> ticks) override;
    Status set_paused(bool paused) override;
    Status send_message(ByteView message, std::span<const PeerId> recipients) override;

    Status swap_seats(int first, int second);
    Status start(std::unique_ptr<Simulation> state);
    Status set_speed(std::uint32_t percent);
    Status end_match();
    Status kick(PeerId id, std::string_view reason);

private:
    void advance(Time elapsed, const SessionBase::InputSource& source) override;
    [[nodiscard]] bool in_match() const { return match_ && !match_->ended(); }
    [[nodiscard]] Member& self() { return *roster_.find(host_peer); }

    void receive();
    void admit(Applicant applicant);
    void check_member(Member& member);
    void drop(Member& member);
    void remove(Member& member, const Goodbye& why);
    [[nodiscard]] bool is_settled(const Member& member, Time since) const;
    void start_if_ready();
    void begin_match(std::unique_ptr<Simulation> state);
    void follow_round_trips();
    void send_packets();
    void deliver(PeerId sender, ByteView message, std::span<const PeerId> recipients);

    void read_packet(Member& member, ByteView packet);
    Status read_frames(Member& member, StreamId stream);
    Status read_inputs(Member& member, ByteView entry);
    Status count_request(Member& member);
    Status handle(Member& member, const JoinRequest& request);
    Status handle(Member& member, const InputsFrom& from);
    Status handle(Member& member, CommandOrder order);
    Status handle(Member& member, const Say& say);
    Status handle(Member& member, const SetReady& request);
    Status handle(Member& member, SetProfile request);
    Status handle(Member& member, const SetPaused& request);
    Status handle(Member& member, const OwnStats& own);
    Status handle(Member& member, const FirstDifference& answer);
    Status handle(Member& member, OddState state);
    Status handle(Member& member, const Leave& leave);

    // First, since every connection points to it.
    std::unique_ptr<Transport> transport_;
    HostOptions options_;
    Roster roster_;
    ClosingConnections closing_;
    std::optional<Handshaker> handshaker_;
    std::unique_ptr<HostMatch> match_;
    std::unique_ptr<DesyncJudge> judge_;
    std::uint8_t match_tag_ = 0;
    // A match that waits for the players to finish the last one.
    std::unique_ptr<Simulation> next_match_;
    Time next_match_since_{};
    std::optional<Time> closing_since_;
    std::map<int, std::optional<std::uint32_t>> ordered_delays_;

    Arrival arrival_;
    Record inputs_;
    Bytes note_;
};

}  // namespace instep::net
