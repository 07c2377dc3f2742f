// Sessions whose sockets are streams to the relay, as a browser's are.

#include "internet.hpp"
#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

class StreamSocket final : public DatagramSocket {
public:
    StreamSocket(std::unique_ptr<DatagramSocket> inner, bool reliable)
        : inner_(std::move(inner)), reliable_(reliable) {}

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override { inner_->send(to, bytes); }
    bool receive(Datagram& datagram) override { return inner_->receive(datagram); }
    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override { return inner_->local_endpoints(); }
    std::optional<Result<std::vector<Endpoint>>> look_up(std::string_view address,
                                                         std::uint16_t port) override {
        return inner_->look_up(address, port);
    }
    [[nodiscard]] bool is_reliable() const override { return reliable_; }

private:
    std::unique_ptr<DatagramSocket> inner_;
    bool reliable_;
};

/// A host and a guest who gives a command every few ticks, 160 ms apart there and back.
struct StreamMatch {
    static constexpr std::uint32_t last_tick = 600;
    static constexpr NodeOptions line{.latency = 40ms};

    StreamMatch(bool reliable_host, bool reliable_guest) {
        internet.start_relay(relay);
        RoomOptions options = Internet::via({relay});
        // A reliable socket must keep to the relay unasked.
        options.relay_only = !reliable_host && !reliable_guest;
        host =
            TallySession::host(
                open_room(std::make_unique<StreamSocket>(internet.socket(host_node), reliable_host), options)
                    .value(),
                {.match = {.seats = 2, .last_tick = last_tick}})
                .value();
        run_until([&] { return !code.empty(); });
        guest = TallySession::join(
                    join_room(std::make_unique<StreamSocket>(internet.socket(guest_node), reliable_guest),
                              code, options)
                        .value())
                    .value();
    }

    void update(TallySession& session) {
        const auto input = [&](int seat, std::uint32_t tick) {
            if (gives_commands && seat == 1 && tick % 4 == 0) {
                CHECK(session.submit(seat, {tick, std::vector<std::uint16_t>(8, 1000)}).ok());
            }
            return Tally::Input{.move = static_cast<std::uint8_t>(tick * 7)};
        };
        for (const SessionEvent& event : session.update(internet.now(), input)) {
            code = event.kind == Kind::room ? event.text : code;
            CHECK_FALSE(event.direct);
            CHECK(event.kind != Kind::reconnecting);
        }
    }

    void run_until(const std::function<bool()>& done) {
        for (const Duration limit = internet.now() + 60s; !done(); internet.advance(16'666'667ns)) {
            REQUIRE(internet.now() < limit);
            update(*host);
            if (guest) {
                update(*guest);
            }
        }
    }

    /// Returns the bytes that crossed both ways.
    std::uint64_t finish() {
        run_until([&] {
            return host->phase() == SessionPhase::finished && guest->phase() == SessionPhase::finished;
        });
        CHECK(host->confirmed_hash() == guest->confirmed_hash());
        return guest->stats().bytes_sent + guest->stats().bytes_received;
    }

    Internet internet;
    Internet::Node relay = internet.add({.latency = 0ms});
    Internet::Node host_node = internet.add(line);
    Internet::Node guest_node = internet.add(line);
    bool gives_commands = true;
    std::string code;
    std::optional<TallySession> host;
    std::optional<TallySession> guest;
};

}  // namespace

TEST_CASE("nothing is repeated between two reliable sockets, and all is while one leg can lose it") {
    const std::uint64_t usual = StreamMatch(false, false).finish();
    CHECK(StreamMatch(true, true).finish() < usual * 2 / 3);
    CHECK(StreamMatch(true, false).finish() > usual * 9 / 10);
    CHECK(StreamMatch(false, true).finish() > usual * 9 / 10);
}

TEST_CASE("what a reliable link loses after all is sent again") {
    StreamMatch match(true, true);
    // So little is then unacknowledged that no feedback is asked for.
    match.gives_commands = false;
    match.run_until([&] { return match.guest->confirmed_tick() >= 100; });
    match.internet.cut(match.guest_node, match.relay);
    match.run_until([&, end = match.internet.now() + 100ms] { return match.internet.now() >= end; });
    match.internet.heal(match.guest_node, match.relay);
    match.finish();
}

TEST_CASE("a native build has no browser's socket") {
    CHECK(browser_socket().error().message.find("Emscripten") != std::string::npos);
}

}  // namespace instep::test
