#include "room/membership.hpp"

#include <algorithm>

#include "channel/room_link.hpp"

namespace instep::net::relay {
namespace {

// A guest's heartbeats keep its router's mapping open, and show the relay a new address.
constexpr Time guest_interval = 500ms;
constexpr Time host_interval = lease_time / 5;
constexpr Time hurried_interval = 100ms;
// A relay that has been silent for this long is no longer worth hurrying for.
constexpr Time hopeless_silence = 5s;

}  // namespace

Membership::Membership(Entry entry, MemberId self, bool hidden, Time now)
    : relay_(std::move(entry.relay)),
      self_(self),
      hidden_(hidden),
      code_(entry.state.code),
      credentials_(std::move(entry.credentials)),
      incarnation_(entry.state.incarnation) {
    on_state(entry.state, now);
}

Wish Membership::wish() const {
    if (is_host()) {
        return closing_ ? Wish::close : Wish::renew;
    }
    if (claiming_) {
        return Wish::claim;
    }
    return given_up_ == term_.epoch && successor_ != nobody ? Wish::hand_over : Wish::stay;
}

Time Membership::interval(Time now, bool in_a_hurry) const {
    const Time silence = relay_.silence(now);
    const Wish wanted = wish();
    const bool waiting = in_a_hurry || entered_on_ != relay_.links() || wanted == Wish::claim ||
                         wanted == Wish::hand_over || (wanted == Wish::close && !closed_) ||
                         (is_host() && lease_until_.value_or(now) <= now) ||
                         silence > relay_.round_trip() + hurried_interval / 2;
    if (waiting && silence < hopeless_silence) {
        return hurried_interval;
    }
    return is_host() ? host_interval : guest_interval;
}

void Membership::update(Time now, bool in_a_hurry) {
    relay_.update(now);
    if (std::exchange(greeted_on_, relay_.links()) == relay_.links() &&
        now - sent_at_ < interval(now, in_a_hurry)) {
        return;
    }
    sent_at_ = now;
    if (entered_on_ == relay_.links()) {
        Heartbeat heartbeat{now.count(), wish(), term_.epoch, successor_, seats_taken_, seats_};
        if (credentials_ && !trusted_) {
            heartbeat.secret = credentials_->secret;
        }
        relay_.request(heartbeat, now);
    } else if (credentials_) {
        relay_.request(Open{*credentials_, term_, hidden_}, now);
    } else {
        relay_.request(Join{code_, hidden_}, now);
    }
}

void Membership::on_state(const RoomState& state, Time now) {
    if (state.code != code_) {
        return;
    }
    public_address_ = state.address;
    // Either this was overtaken, or the relay has restarted and must be told of the later epoch.
    if (state.term.epoch < term_.epoch) {
        entered_on_ = 0;
        return;
    }
    if (state.term.epoch != term_.epoch || state.term.host != term_.host) {
        lease_until_.reset();
        hurry();
    }
    if (std::exchange(entered_on_, relay_.links()) != relay_.links()) {
        hurry();
    }
    term_ = state.term;
    trusted_ = state.trusted;
    closed_ = state.closed;
    if (std::exchange(incarnation_, state.incarnation) != state.incarnation) {
        ++reclaims_;
    }
    if (state.lease && term_.host == self_ && Time(*state.lease) >= leases_from_ &&
        Time(*state.lease) <= now) {
        lease_until_ =
            std::max(lease_until_.value_or(long_ago), Time(*state.lease) + lease_time - lease_time / 10);
    }
}

void Membership::set_credentials(const Credentials& credentials) {
    if (credentials.is_sound() && code_of(credentials.secret) == code_) {
        credentials_ = credentials;
    }
}

void Membership::set_seats(std::uint32_t taken, std::uint32_t all) {
    // A burst of joins must not use up the requests that the lease needs.
    if (taken != seats_taken_ || all != seats_) {
        sent_at_ -= seats_ == 0 ? host_interval : hurried_interval / 2;
    }
    seats_taken_ = taken;
    seats_ = all;
}

void Membership::set_claiming(bool claiming) {
    if (std::exchange(claiming_, claiming) != claiming && claiming) {
        hurry();
    }
}

void Membership::give_up(MemberId successor) {
    if (is_host()) {
        given_up_ = term_.epoch;
        successor_ = successor;
        claiming_ = false;
        hurry();
    }
}

void Membership::close() {
    if (!std::exchange(closing_, true)) {
        hurry();
    }
}

void Membership::forget_lease(Time now) {
    lease_until_.reset();
    leases_from_ = now + 1ns;
}

}  // namespace instep::net::relay
