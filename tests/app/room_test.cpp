// Relays and rooms between real processes, on loopback only.

#include "match.hpp"

#include "support/catch.hpp"

#include <instep/net/udp.hpp>

#include <csignal>

namespace app_test {
namespace {

class RelayProcess : public Process {
public:
    explicit RelayProcess(const Folder& folder, const std::string& flags = "")
        : Process(folder, "relay --bind 127.0.0.1 --port 0 --json " + flags),
          address("127.0.0.1:" + event("listening").at("port").dump()),
          flag(" --bind 127.0.0.1 --relay " + address + " ") {}

    std::string address;
    /// The flags that lead to it.
    std::string flag;
};

std::string code_of(Process& peer) {
    return peer.event("room").at("code");
}

}  // namespace

TEST_CASE("a code is enough to join, beside a guest who knows the address") {
    const Folder folder;
    RelayProcess relay(folder);
    Process host(folder, "host --json --port 0 --players 4 --ticks 60 --bot 1" + relay.flag);
    std::string typed = code_of(host);
    std::erase(typed, '-');
    std::transform(typed.begin(), typed.end(), typed.begin(),
                   [](char c) { return static_cast<char>(c | 0x20); });
    const Socket silent;
    Process open(folder, "join --json --bot 2 --relay 127.0.0.1:" + std::to_string(silent.port()) +
                             relay.flag + typed);
    Process hidden(folder, "join --json --bot 3 --relay-only" + relay.flag + typed);
    Process direct(folder, "join --json --bot 4 127.0.0.1:" + host.event("listening").at("port").dump());
    CHECK(require_agreement({&host, &open, &hidden, &direct}).at("tick") == 60);
    CHECK(open.events("route").back().at("via") == "direct");
    CHECK(hidden.events("route").size() == 1);
    CHECK(hidden.event("route").at("via") == "relay");

    CHECK(relay.event("room_opened").at("code") == code_of(host));
    relay.signal(SIGTERM);
    CHECK(relay.wait() == 0);
    CHECK(relay.events("member_joined").size() >= 2);
    CHECK(relay.event("stats").at("packets_forwarded") > 60);
    CHECK(relay.lines().back().at("event") == "stopped");
}

TEST_CASE("a host that is stopped hands its match over, and returns as a player") {
    const Folder folder;
    RelayProcess relay(folder);
    Process host(folder, "host --json --port 0 --players 3 --bot 1 --ticket host.seat" + relay.flag);
    const std::string join = "join --json " + code_of(host) + relay.flag;
    Process unwilling(folder, join + "--bot 2 --never-host --record first.isr");
    unwilling.event("admitted");
    Process heir(folder, join + "--bot 3 --stats 0.1 --record second.isr");
    await_tick(heir, 20);
    host.signal(SIGTERM);
    CHECK(host.wait() == 0);
    CHECK(heir.event("migrated").at("player") == heir.event("started").at("player"));
    CHECK(unwilling.event("migrated") == heir.event("migrated"));

    Process returned(folder, join + "--bot 1 --ticket host.seat --never-host");
    CHECK(returned.event("started").at("player") == 0);
    returned.event("joined", [](const Json& joined) { return joined.at("player") == 0; });
    // Nobody is left who would take over, so the match ends.
    heir.signal(SIGTERM);
    const Json end = require_agreement({&heir, &unwilling, &returned});
    CHECK(end.at("reason") == "stopped");
    for (const std::string replay : {"first.isr", "second.isr"}) {
        CHECK(result_of(folder, "verify " + replay).at("hash") == end.at("hash"));
    }
}

TEST_CASE("a guest by address is told why it cannot follow a migration") {
    const Folder folder;
    RelayProcess relay(folder);
    Process host(folder, "host --json --port 0 --players 3 --bot 1" + relay.flag);
    Process heir(folder, "join --json --bot 2 --stats 0.1 " + code_of(host) + relay.flag);
    Process direct(folder, "join --json --bot 3 127.0.0.1:" + host.event("listening").at("port").dump());
    await_tick(heir, 20);
    host.signal(SIGTERM);
    heir.event("migrated");
    CHECK(direct.wait() == 0);
    CHECK(direct.errors().find("the host has left") != std::string::npos);
}

TEST_CASE("a host that forbids migration ends its match, and says when a seat is given up") {
    const Folder folder;
    RelayProcess relay(folder);
    Process host(
        folder,
        "host --json --port 0 --players 3 --bot 1 --no-migration --timeout 1.5 --seat-hold 0.1" + relay.flag);
    Process stays(folder, "join --json --bot 2 " + code_of(host) + relay.flag);
    Process dies(folder, "join --json --bot 3 --stats 0.1 " + code_of(host) + relay.flag);
    await_tick(dies, 5);
    dies.signal(SIGKILL);
    CHECK(stays.event("seat_released").at("player") == dies.event("started").at("player"));
    CHECK(stays.event("seat_released") == host.event("seat_released"));
    host.signal(SIGTERM);
    CHECK(require_agreement({&host, &stays}).at("reason") == "stopped");
    CHECK(stays.events("migrated").empty());
}

TEST_CASE("public rooms are listed with their seats, and their text stays text") {
    const Folder folder;
    RelayProcess relay(folder);
    CHECK(Process(folder, "rooms" + relay.flag).wait() == 0);
    const std::string text = "\x1b[2J\"Grüße\"\n{}";
    Words command = words("host --json --port 0 --players 3 --bot 1 --public" + relay.flag + "--text");
    command.push_back(text);
    Process listed(folder, command);
    Process unlisted(folder, "host --json --port 0 --bot 1" + relay.flag);
    code_of(listed);
    code_of(unlisted);
    Json room;
    REQUIRE(eventually([&] { return (room = result_of(folder, "rooms" + relay.flag)).at("seats") == 3; }));
    CHECK(room.at("code") == code_of(listed));
    CHECK(room.at("seats_taken") == 1);
    CHECK(room.at("text") == text);

    Process list(folder, "rooms" + relay.flag);
    CHECK(list.wait() == 0);
    CHECK(std::count(list.output().begin(), list.output().end(), '\n') == 1);
    CHECK(contains(list.output(), R"("\x1b[2J\"Grüße\")"));
    Process other_game(folder, "plain rooms --json" + relay.flag, test_game());
    CHECK(other_game.wait() == 0);
    CHECK(other_game.output().empty());
}

TEST_CASE("two players who ask for any match at once end up in the same") {
    const Folder folder;
    RelayProcess relay(folder);
    Process first(folder, "quickmatch --json --ticks 30 --bot 1" + relay.flag);
    Process second(folder, "quickmatch --json --ticks 30 --bot 2" + relay.flag);
    CHECK(require_agreement({&first, &second}).at("tick") == 30);
    CHECK(code_of(first) == code_of(second));
}

TEST_CASE("a wrong code, a full room, a dead relay and wrong flags get their reasons") {
    const Folder folder;
    RelayProcess relay(folder, "--max-rooms 1");
    Process host(folder, "host --json --port 0 --players 1 --bot 1" + relay.flag);
    const std::string code = code_of(host);
    require_refusal(folder, "join --bot 2 " + code + relay.flag, "seat", 3);
    require_refusal(folder, "join --bot 2 333-333-333" + relay.flag, "room", 3);
    require_refusal(folder, "join --bot 2 k7m-x3a-9fd", "--relay");
    require_refusal(folder, "join --bot 2 no/name", "no/name", 3);
    require_refusal(folder, "join --bot 2 0O0" + relay.flag, "room", 3);
    require_refusal(folder, "host --port 0 --bot 1" + relay.flag, relay.address + " is full", 3);
    require_refusal(folder, "host --port 0 --public --text " + std::string(65, 'x') + relay.flag, "64");
    require_refusal(folder, "host --bind 127.0.0.1 --port 0 --relay-only", "--relay");
    require_refusal(folder, "relay --bind 127.0.0.1 --port " + relay.event("listening").at("port").dump(),
                    "in use", 3);

    const Socket silent;
    const std::string address = "127.0.0.1:" + std::to_string(silent.port());
    const std::string flags = " --bind 127.0.0.1 --connect-timeout 0.5 --relay " + address;
    for (const std::string& command : Words{"join --bot 2 " + code, "rooms", "quickmatch --bot 2"}) {
        require_refusal(folder, command + flags, address, 3);
    }
}

TEST_CASE("a match is played over IPv6 with no relay") {
    if (!instep::udp_socket("::1")) {
        WARN("this machine has no ::1, so IPv6 is not tested");
        return;
    }
    const Folder folder;
    Process host(folder, "host --json --bind ::1 --port 0 --bot 1 --ticks 20");
    Process guest(folder, "join --json --bot 2 [::1]:" + host.event("listening").at("port").dump());
    CHECK(require_agreement({&host, &guest}).at("tick") == 20);
}

}  // namespace app_test
