#pragma once

#include "room/relay_client.hpp"
#include "room_party.hpp"
#include "support/catch.hpp"

namespace instep::test {

namespace wire = net::relay;

/// A member that speaks the protocol by hand. It does only what it is told to.
class HandMember {
public:
    HandMember(RoomParty& party, Internet::Node node)
        : party_(&party),
          socket_(party.internet.socket(node)),
          client_(*socket_, keys_, Internet::name(party.relay)) {
        party.run_until([&] {
            client_.update(party.internet.now());
            read();
            return client_.links() != 0 || client_.failure();
        });
    }

    [[nodiscard]] wire::MemberId id() const { return wire::member_id_of(keys_.public_key); }
    wire::RelayClient& client() { return client_; }

    void read() {
        for (Datagram datagram; socket_->receive(datagram);) {
            const wire::RelayClient::Delivery delivery = client_.receive(datagram, party_->internet.now());
            answer_ = delivery.answer ? delivery.answer : answer_;
            frames += delivery.sender != wire::nobody ? 1 : 0;
        }
    }

    template <class Expected>
    std::optional<Expected> ask(const wire::Request& request) {
        answer_.reset();
        client_.request(request, party_->internet.now());
        party_->run(2 * RoomParty::frame);
        read();
        const Expected* found = answer_ ? std::get_if<Expected>(&*answer_) : nullptr;
        return found != nullptr ? std::optional(*found) : std::nullopt;
    }

    std::optional<wire::Reason> refusal_of(const wire::Request& request) {
        const std::optional<wire::Refusal> refusal = ask<wire::Refusal>(request);
        return refusal ? std::optional(refusal->reason) : std::nullopt;
    }

    wire::RoomState enter(const wire::Request& request) {
        const std::optional<wire::RoomState> state = ask<wire::RoomState>(request);
        REQUIRE(state);
        return state.value_or(wire::RoomState{});
    }

    std::size_t frames = 0;

private:
    RoomParty* party_;
    std::unique_ptr<DatagramSocket> socket_;
    net::KeyPair keys_ = net::make_key_pair();
    wire::RelayClient client_;
    std::optional<wire::Answer> answer_;
};

}  // namespace instep::test
