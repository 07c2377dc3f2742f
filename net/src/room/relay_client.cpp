#include "room/relay_client.hpp"

#include <algorithm>

#include <instep/replay/text.hpp>

namespace instep::net::relay {
namespace {

constexpr std::size_t max_relay_endpoints = 4;
// A link counts as lost once a request has been unanswered for this long and two round trips.
constexpr Time link_patience = 500ms;
constexpr Time greeting_interval = 200ms;
// After this many, greetings come a fifth as often.
constexpr std::uint64_t eager_greetings = 150;
// A longer one is the time between two updates.
constexpr Time longest_round_trip = 1s;
// A cookie that gets no answer may be of a relay that has since restarted.
constexpr int attempts_per_cookie = 8;
// While a lost link cannot be made again, the name is looked up this often.
constexpr Time look_up_interval = 2s;

}  // namespace

std::string relay_title(const RelayClient& relay) {
    return "the relay at " + printable(relay.name());
}

Failure explain(const Refusal& refusal, const RelayClient& relay, Code code) {
    const std::string title = relay_title(relay);
    const std::string limit = std::to_string(refusal.limit);
    switch (refusal.reason) {
        case Reason::too_many_members:
            return {CloseReason::full, title + " is full: its limit on members is " + limit};
        case Reason::too_many_rooms:
            return {CloseReason::full, title + " is full: its limit on rooms is " + limit};
        case Reason::too_many_members_of_address:
            return {CloseReason::full,
                    title + " has reached its limit on members from this address, " + limit};
        case Reason::too_many_rooms_of_address:
            return {CloseReason::full, title + " has reached its limit on rooms from this address, " + limit};
        case Reason::too_fast:
            return {CloseReason::no_room, title +
                                              " has had too many requests for rooms from this address; "
                                              "try again in a few seconds"};
        case Reason::unknown_room:
            return {CloseReason::no_room, title + " has no room " + code_text(code)};
        case Reason::host_gone:
            return {CloseReason::no_room, "the host of room " + code_text(code) + " has fallen silent"};
        case Reason::room_full:
            return {CloseReason::full,
                    "room " + code_text(code) + " is full: the limit on its members is " + limit};
        case Reason::closing:
            return {CloseReason::timed_out, title + " is shutting down"};
        default:
            return {CloseReason::no_room, title + " refused the request for a room"};
    }
}

void RelayClient::look_up(Time now) {
    std::optional<Result<std::vector<Endpoint>>> found = socket_->look_up(name_, default_relay_port);
    if (!found) {
        return;
    }
    look_up_at_ = now + look_up_interval;
    if (!*found && endpoints_.empty()) {
        failure_ = {CloseReason::timed_out,
                    relay_title(*this) + " cannot be found: " + found->error().message};
    } else if (*found) {
        endpoints_ = std::move(**found);
        // IPv4 first: only the relay can tell a peer its address there, while one of IPv6 is known locally.
        std::stable_partition(endpoints_.begin(), endpoints_.end(),
                              [](const Endpoint& endpoint) { return endpoint.is_ipv4(); });
        if (endpoints_.size() > max_relay_endpoints) {
            endpoints_.erase(endpoints_.begin() + max_relay_endpoints - 1, endpoints_.end() - 1);
        }
        if (!handshake_) {
            handshake_ = Handshake{};
        }
    }
}

void RelayClient::update(Time now) {
    const bool has_lost_link = cipher_ && handshake_ && !handshake_->pong;
    if ((endpoints_.empty() && !failure_) || (has_lost_link && now >= look_up_at_)) {
        look_up(now);
    }
    if (!handshake_ && cipher_ && (relay_closed_ || silence(now) > link_patience + 2 * round_trip_)) {
        handshake_ = Handshake{};
        look_up_at_ = now + look_up_interval;
    }
    if (handshake_) {
        const bool eager = handshake_->greetings < eager_greetings;
        if (now - handshake_->sent_at >= greeting_interval * (eager ? 1 : 5)) {
            greet(*handshake_, now);
        }
    }
}

void RelayClient::greet(Handshake& handshake, Time now) {
    if (handshake.pong && handshake.attempts >= attempts_per_cookie) {
        handshake = {.greetings = handshake.greetings};
    }
    if (handshake.pong) {
        socket_->send(handshake.endpoint,
                      encode_greeting({.nonce = handshake.nonce,
                                       .body = Register{handshake.pong->cookie, keys_.public_key}}));
    } else {
        const Bytes ping = encode_greeting({.nonce = handshake.nonce, .body = Ping{.stamp = now.count()}});
        for (const Endpoint& endpoint :
             std::span(endpoints_).first(handshake.attempts == 0 ? 1 : endpoints_.size())) {
            socket_->send(endpoint, ping);
        }
    }
    handshake.attempts = std::min(handshake.attempts + 1, attempts_per_cookie);
    ++handshake.greetings;
    handshake.sent_at = now;
}

void RelayClient::on_greeting(Handshake& handshake, const Greeting& greeting, const Endpoint& from,
                              Time now) {
    if (greeting.version != relay_protocol_version) {
        failure_ = {CloseReason::version, "the relay protocol's version differs: " + relay_title(*this) +
                                              " has " + std::to_string(greeting.version) + ", not " +
                                              std::to_string(relay_protocol_version)};
    } else if (const auto* refusal = std::get_if<Refusal>(&greeting.body)) {
        failure_ = explain(*refusal, *this);
    } else if (const auto* pong = std::get_if<Pong>(&greeting.body); pong != nullptr && !handshake.pong) {
        round_trip_ = now - std::clamp(Time(pong->stamp), now - longest_round_trip, now);
        handshake.pong = *pong;
        handshake.endpoint = from;
        handshake.attempts = 0;
        greet(handshake, now);
    } else if (const auto* link = std::get_if<Registered>(&greeting.body);
               link != nullptr && handshake.pong) {
        if (auto cipher = agree_link(Side::client, keys_, handshake.pong->public_key, link->salt)) {
            cipher_ = cipher;
            endpoint_ = handshake.endpoint;
            link_ = link->link;
            ++links_;
            relay_closed_ = false;
            unanswered_since_.reset();
            failure_.reset();
            handshake_.reset();
        }
    }
}

RelayClient::Delivery RelayClient::receive(const Datagram& datagram, Time now) {
    const std::optional<Envelope> envelope = read_envelope(DatagramKind::link, datagram.bytes);
    if (!envelope && handshake_ && std::ranges::find(endpoints_, datagram.from) != endpoints_.end()) {
        if (const auto greeting = decode_greeting(datagram.bytes);
            greeting && greeting->nonce == handshake_->nonce) {
            on_greeting(*handshake_, *greeting, datagram.from, now);
        }
    }
    if (!envelope || !cipher_ || envelope->id != link_ || !cipher_->open(envelope->sealed, received_)) {
        return {};
    }
    if (const MemberId sender = member_in(received_); sender != nobody) {
        return {.sender = sender, .frame = ByteView(received_).subspan(member_id_bytes)};
    }
    std::optional<Answer> answer = decode_answer(received_);
    if (const auto* check = answer ? std::get_if<PathCheck>(&*answer) : nullptr) {
        request(*check, now);
        return {};
    }
    const auto* refusal = answer ? std::get_if<Refusal>(&*answer) : nullptr;
    relay_closed_ |= refusal != nullptr && refusal->reason == Reason::closing;
    if (!relay_closed_) {
        unanswered_since_.reset();
        handshake_.reset();
    }
    return {.answer = std::move(answer)};
}

void RelayClient::send(ByteView body) {
    if (cipher_) {
        write_envelope(DatagramKind::link, link_, *cipher_, body, datagram_);
        socket_->send(endpoint_, datagram_);
    }
}

void RelayClient::request(const Request& request, Time now) {
    // A search that has to wait its turn gets no answer, though the link is sound.
    if (std::holds_alternative<Heartbeat>(request) || std::holds_alternative<Join>(request) ||
        std::holds_alternative<Open>(request)) {
        unanswered_since_ = unanswered_since_.value_or(now);
    }
    send(encode_request(request));
}

void RelayClient::forward(MemberId to, ByteView frame) {
    body_.resize(member_id_bytes);
    set_member(body_, to);
    body_.insert(body_.end(), frame.begin(), frame.end());
    send(body_);
}

void RelayClient::leave() {
    send(encode_request(Heartbeat{.wish = Wish::leave}));
    cipher_.reset();
}

}  // namespace instep::net::relay
