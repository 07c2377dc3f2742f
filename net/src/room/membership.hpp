#pragma once

#include "room/room_finder.hpp"

namespace instep::net::relay {

/// Keeps a peer's place in its room: the heartbeats, the lease, and the way back in after a relay's restart.
class Membership {
public:
    Membership(Entry entry, MemberId self, bool hidden, Time now);

    /// `in_a_hurry` asks for news of the host more often.
    void update(Time now, bool in_a_hurry);
    void on_state(const RoomState& state, Time now);

    [[nodiscard]] RelayClient& relay() { return relay_; }
    [[nodiscard]] Code code() const { return code_; }
    [[nodiscard]] const Term& term() const { return term_; }
    [[nodiscard]] bool is_host() const { return term_.host == self_ && given_up_ != term_.epoch; }
    [[nodiscard]] std::optional<Time> lease_until() const { return is_host() ? lease_until_ : std::nullopt; }
    [[nodiscard]] std::uint32_t reclaims() const { return reclaims_; }
    /// This peer, as the relay sees it.
    [[nodiscard]] const Endpoint& public_address() const { return public_address_; }
    [[nodiscard]] const std::optional<Credentials>& credentials() const { return credentials_; }

    /// Those of another room are ignored.
    void set_credentials(const Credentials& credentials);
    void set_seats(std::uint32_t taken, std::uint32_t all);
    void set_claiming(bool claiming);
    /// To `nobody`, it lets the lease run out.
    void give_up(MemberId successor);
    void close();
    /// Drops the lease, and takes none that counts from before `now`.
    void forget_lease(Time now);

private:
    [[nodiscard]] Wish wish() const;
    [[nodiscard]] Time interval(Time now, bool in_a_hurry) const;
    void hurry() { sent_at_ = long_ago; }

    RelayClient relay_;
    MemberId self_;
    bool hidden_;
    Code code_;
    std::optional<Credentials> credentials_;

    /// The link on which the relay last agreed on the room, or 0.
    std::uint32_t entered_on_ = 0;
    std::uint32_t greeted_on_ = 0;
    std::uint32_t incarnation_;
    std::uint32_t reclaims_ = 0;
    Term term_;
    Endpoint public_address_;
    bool trusted_ = false;
    bool closed_ = false;
    std::optional<Time> lease_until_;
    Time leases_from_{};

    std::uint32_t seats_taken_ = 0;
    std::uint32_t seats_ = 0;
    bool claiming_ = false;
    bool closing_ = false;
    std::optional<std::uint32_t> given_up_;
    MemberId successor_ = nobody;
    Time sent_at_ = long_ago;
};

}  // namespace instep::net::relay
