#include "relay/relay_server.hpp"

namespace instep::net::relay {

void RelayServer::receive(const Datagram& datagram) {
    if (!datagram.bytes.empty() && datagram.bytes[0] == static_cast<std::uint8_t>(DatagramKind::greeting)) {
        members_.greet(datagram, now_);
        return;
    }
    const auto [member, number] = members_.open(datagram, body_, now_);
    if (member == nullptr) {
        return;
    }
    if (const MemberId to = member_in(body_); to != nobody) {
        forward(*member, to, datagram.bytes.size());
    } else {
        serve(*member, number, datagram.from);
    }
}

void RelayServer::forward(Member& sender, MemberId to, std::size_t datagram_bytes) {
    constexpr std::size_t ip_and_udp_bytes = 48;
    Member* receiver = sender.room != nullptr && to != sender.id ? sender.room->find(to) : nullptr;
    if (receiver == nullptr) {
        ++stats_.packets_invalid;
        return;
    }
    if (!sender.account->bytes.take(now_, static_cast<double>(datagram_bytes + ip_and_udp_bytes))) {
        ++stats_.packets_limited;
        return;
    }
    const Term& term = sender.room->term;
    if (to == term.host && receiver->trusted && sender.introduced_in != term.epoch) {
        rooms_.introduce(sender, *receiver);
    }
    set_member(body_, sender.id);
    members_.send(*receiver, body_);
    ++stats_.packets_forwarded;
    stats_.bytes_forwarded += datagram_bytes;
}

void RelayServer::serve(Member& member, std::uint64_t number, const Endpoint& from) {
    if (!member.requests.take(now_)) {
        ++stats_.packets_limited;
        return;
    }
    const std::optional<Request> request = decode_request(body_);
    if (!request) {
        ++stats_.packets_invalid;
        return;
    }
    // A heartbeat that another has overtaken may wish for what its sender no longer wants.
    if (std::holds_alternative<Heartbeat>(*request)) {
        if (number < member.newest_heartbeat) {
            return;
        }
        member.newest_heartbeat = number;
    }
    const auto handle = [&]<class Message>(const Message& message) {
        if constexpr (!std::is_same_v<Message, PathCheck>) {
            rooms_.handle(member, message, now_);
        } else if (members_.move(member, from, message, now_)) {
            rooms_.inform(member);
        }
    };
    std::visit(handle, *request);
}

void RelayServer::update(Time now) {
    now_ = now;
    rooms_.recount_leases(now);
    if (now - swept_at_ < 1s) {
        return;
    }
    swept_at_ = now;
    for (Member* member : members_.silent(now)) {
        rooms_.remove(*member);
    }
    members_.forget_idle_accounts(now);
}

}  // namespace instep::net::relay
