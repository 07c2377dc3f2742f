#include <instep/net/udp.hpp>

#include <array>

#include "channel/room_link.hpp"

namespace instep {
namespace net {
namespace {

// A connection's number is twice that of its own transport, plus 1 for the second.
class MergedTransport final : public Transport, private RoomLink {
public:
    MergedTransport(std::unique_ptr<Transport> first, std::unique_ptr<Transport> second)
        : parts_{std::move(first), std::move(second)} {}

    Result<ConnectionId> connect() override {
        const Result<ConnectionId> opened = parts_[0]->connect();
        return opened ? Result<ConnectionId>(*opened * 2) : opened;
    }

    // The two take turns, so that a flood on one cannot starve the other. Longer turns save system calls.
    bool receive(std::chrono::nanoseconds now, Arrival& arrival) override {
        constexpr int arrivals_per_turn = 64;
        for (int asked = 0; asked < 2; ++asked) {
            const bool arrived = parts_[turn_]->receive(now, arrival);
            if (arrived) {
                arrival.connection = arrival.connection * 2 + turn_;
            }
            if (!arrived || ++arrivals_in_turn_ == arrivals_per_turn) {
                turn_ = 1 - turn_;
                arrivals_in_turn_ = 0;
            }
            if (arrived) {
                return true;
            }
        }
        return false;
    }

    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        part_of(connection).send(connection / 2, bytes);
    }

    void flush() override {
        parts_[0]->flush();
        parts_[1]->flush();
    }

    void close(ConnectionId connection) override { part_of(connection).close(connection / 2); }

    [[nodiscard]] std::string address(ConnectionId connection) const override {
        return part_of(connection).address(connection / 2);
    }

    [[nodiscard]] std::size_t packet_limit(ConnectionId connection) const override {
        return part_of(connection).packet_limit(connection / 2);
    }

    [[nodiscard]] std::size_t packet_overhead() const override {
        return std::max(parts_[0]->packet_overhead(), parts_[1]->packet_overhead());
    }

    [[nodiscard]] std::string address_key(ConnectionId connection) const override {
        return part_of(connection).address_key(connection / 2);
    }

    [[nodiscard]] RoomLink* room() override { return parts_[0]->room() != nullptr ? this : nullptr; }

private:
    [[nodiscard]] Transport& part_of(ConnectionId connection) const { return *parts_[connection % 2]; }
    [[nodiscard]] RoomLink& link() const { return *parts_[0]->room(); }

    [[nodiscard]] const RoomStatus& status() const override { return link().status(); }
    [[nodiscard]] bool is_direct(ConnectionId connection) const override {
        return connection % 2 == 1 || link().is_direct(connection / 2);
    }
    [[nodiscard]] Bytes credentials() const override { return link().credentials(); }
    void set_seats(std::uint32_t taken, std::uint32_t all) override { link().set_seats(taken, all); }
    void set_credentials(ByteView credentials) override { link().set_credentials(credentials); }
    void set_claiming(bool claiming) override { link().set_claiming(claiming); }
    void hand_over(ConnectionId successor) override {
        if (successor % 2 == 0) {
            link().hand_over(successor / 2);
        } else {
            link().resign();
        }
    }
    void resign() override { link().resign(); }
    void close_room() override { link().close_room(); }

    std::array<std::unique_ptr<Transport>, 2> parts_;
    std::size_t turn_ = 0;
    int arrivals_in_turn_ = 0;
};

}  // namespace
}  // namespace net

std::unique_ptr<Transport> merge_transports(std::unique_ptr<Transport> first,
                                            std::unique_ptr<Transport> second) {
    if (!first || !second) {
        return first ? std::move(first) : std::move(second);
    }
    return std::make_unique<net::MergedTransport>(std::move(first), std::move(second));
}

}  // namespace instep
