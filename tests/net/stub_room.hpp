#pragma once

#include <memory>

#include "channel/room_link.hpp"

namespace instep::test {

/// A room with no relay behind it, for tests that stand between two sessions. It changes hosts once, when
/// told.
class StubRoom final : public Transport, public net::RoomLink {
public:
    StubRoom(std::unique_ptr<Transport> inner, bool is_host)
        : inner_(std::move(inner)),
          status_{.code = "STUB", .epoch = 1, .is_host = is_host, .lease_until = net::Time::max()} {}

    /// With `next`, all traffic goes through that from now on.
    void change_host(bool is_host, std::unique_ptr<Transport> next = nullptr) {
        status_.epoch = 2;
        status_.is_host = is_host;
        status_.handed_over = true;
        if (next) {
            inner_ = std::move(next);
            first_id_ = ConnectionId{1} << 32U;
        }
    }

    Result<ConnectionId> connect() override {
        const Result<ConnectionId> opened = inner_->connect();
        return opened ? *opened + first_id_ : UINT64_MAX;
    }
    bool receive(net::Time now, Arrival& arrival) override {
        const bool arrived = inner_->receive(now, arrival);
        arrival.connection += first_id_;
        return arrived;
    }
    void send(ConnectionId connection, ByteView bytes) override {
        inner_->send(connection - first_id_, bytes);
    }
    void close(ConnectionId connection) override { inner_->close(connection - first_id_); }
    [[nodiscard]] std::string address(ConnectionId /*connection*/) const override { return "stub:1"; }
    [[nodiscard]] net::RoomLink* room() override { return this; }

    [[nodiscard]] const net::RoomStatus& status() const override { return status_; }
    [[nodiscard]] bool is_direct(ConnectionId /*connection*/) const override { return true; }
    [[nodiscard]] Bytes credentials() const override { return {1}; }
    void set_seats(std::uint32_t /*taken*/, std::uint32_t /*all*/) override {}
    void set_credentials(ByteView /*credentials*/) override {}
    void set_claiming(bool /*claiming*/) override {}
    void hand_over(ConnectionId /*successor*/) override { resign(); }
    void resign() override { status_.is_host = false; }
    void close_room() override {}

private:
    std::unique_ptr<Transport> inner_;
    ConnectionId first_id_ = 0;
    net::RoomStatus status_;
};

}  // namespace instep::test
