#pragma once

#include <instep/net/session_base.hpp>

#include "play/session_state.hpp"

namespace instep::net {

class Client;
class Host;

/// What a host and a client do differently. `SessionBase` has checked the arguments, and that the session is
/// open. A `player` is a place among the local players.
class Role {
public:
    explicit Role(SessionState& session) : session_(&session) {}
    Role(const Role&) = delete;
    Role& operator=(const Role&) = delete;
    virtual ~Role() = default;

    /// Receives, ticks and sends.
    virtual void update(Time elapsed, const SessionBase::InputSource& source) = 0;

    /// Null on a client.
    virtual Host* as_host() { return nullptr; }

    /// Null on the host.
    virtual Client* as_client() { return nullptr; }

    /// Of a session that is not closed.
    [[nodiscard]] virtual SessionPhase phase() const = 0;
    [[nodiscard]] virtual SeatSet waiting_for() const = 0;
    [[nodiscard]] virtual std::optional<PeerStats> stats(PeerId peer) const = 0;
    [[nodiscard]] virtual std::optional<Token> ticket() const = 0;

    virtual Status set_ready(bool ready) = 0;
    virtual Status set_profile(std::size_t player, ByteView profile) = 0;
    virtual Status submit(std::size_t player, int seat, ByteView command) = 0;
    /// For a seat of another peer.
    virtual Status set_remote_delay(int seat, std::optional<std::uint32_t> ticks) = 0;
    virtual Status set_paused(bool paused) = 0;
    virtual Status send_message(ByteView message, std::span<const PeerId> recipients) = 0;

protected:
    [[nodiscard]] SessionState& session() const { return *session_; }
    [[nodiscard]] PeerState& peer() const { return session_->peer; }
    [[nodiscard]] Time now() const { return session_->now; }

private:
    SessionState* session_;
};

}  // namespace instep::net
