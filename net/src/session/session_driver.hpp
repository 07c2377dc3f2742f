#pragma once

#include "play/role.hpp"
#include "session/callback_guard.hpp"

namespace instep::net {

/// A session behind its public face: its state, and the role that it plays. It keeps the clock, hands out the
/// events and guards the user's callbacks. Its parts point to it, so it stays where it is.
class SessionDriver {
public:
    SessionDriver(std::unique_ptr<Transport> transport, std::unique_ptr<Simulation> game,
                  LocalOptions options);
    SessionDriver(const SessionDriver&) = delete;
    SessionDriver& operator=(const SessionDriver&) = delete;
    ~SessionDriver() = default;

    /// Each gives the session its role, from options and profiles that have been checked. A host keeps the
    /// `PeerId` that the state has.
    Status become_host(HostOptions options, const std::vector<Bytes>& profiles);
    Status become_client(JoinOptions options, std::vector<Bytes> profiles);

    std::span<const SessionEvent> update(Time now, const SessionBase::InputSource& source);

    [[nodiscard]] SessionState& state() { return state_; }
    [[nodiscard]] Role& role() { return *role_; }

    [[nodiscard]] SessionPhase phase() const { return state_.ending ? SessionPhase::closed : role_->phase(); }
    [[nodiscard]] Status status() const;
    /// True while the session is in the middle of something, and has called the user's code.
    [[nodiscard]] bool is_in_callback() const { return callbacks_.is_running(); }

private:
    void guard(std::function<Status(const PeerInfo&)>& approve);
    bool change_role();
    void watch_room();
    void run_role(Time elapsed, const SessionBase::InputSource& source);

    SessionState state_;
    CallbackGuard callbacks_;
    // After the state, whose transport its connections point to.
    std::unique_ptr<Role> role_;
    // Added to the caller's time to give the session's. There is none before the first update.
    std::optional<Time> clock_offset_;
    std::vector<SessionEvent> delivered_;
    // An exception closed the session.
    bool failed_ = false;
    bool has_announced_room_ = false;
};

}  // namespace instep::net
