#include "match.hpp"

#include "support/catch.hpp"

#include <instep/core/random.hpp>

#include <csignal>
#include <set>

namespace app_test {

TEST_CASE("peers and their replays end on one hash, and other inputs on another") {
    const Folder folder;
    Match first(folder, "--ticks 60 --bot 1 --record host.isr");
    Match second(folder, "--ticks 60 --bot 1 --record other.isr");
    Process& guest = first.join("--bot 2 --record guest.isr");
    Process& other = second.join("--headless");
    const Json end = require_agreement({&first.host(), &guest});
    CHECK(end.at("tick") == 60);
    CHECK(end.at("bytes_sent") > 0);
    CHECK(require_agreement({&second.host(), &other}).at("hash") != end.at("hash"));
    CHECK(first.host().event("started").at("player") == 0);
    CHECK(guest.event("started").at("player") == 1);
    CHECK(guest.events("joined").size() == 2);
    CHECK(guest.events("joined") == first.host().events("joined"));

    for (const std::string replay : {"host.isr", "guest.isr"}) {
        const Json verified = result_of(folder, "verify " + replay);
        CHECK(verified.at("tick") == 60);
        CHECK(verified.at("hash") == end.at("hash"));
        CHECK(verified.at("complete") == true);
    }
    CHECK(result_of(folder, "diff host.isr guest.isr").at("difference") == "none");
    CHECK(result_of(folder, "diff host.isr other.isr", 1).at("difference") == "inputs");
}

TEST_CASE("sixteen processes agree with a dedicated host") {
    const Folder folder;
    Match match(folder, "--dedicated --players 16 --ticks 120 --timeout 60");
    std::vector<Process*> peers{&match.host()};
    for (int bot = 0; bot < 16; ++bot) {
        peers.push_back(&match.join("--bot " + std::to_string(bot)));
    }
    CHECK(require_agreement(peers).at("tick") == 120);
    std::set<Json> seats;
    for (Process* peer : peers) {
        seats.insert(peer->event("started").at("player"));
    }
    CHECK(seats.size() == 17);
    CHECK(match.host().event("started").at("player").is_null());
}

TEST_CASE("a scene's world is sent once, and each tick then takes under 83 bytes") {
    const Folder folder;
    Match match(folder, INSTEP_SOURCE "/scenes/pyramid.toml --players 4 --ticks 120 --input-delay 8 --bot 1");
    Process& guest = match.join("--bot 2 --stats 0.1");
    require_agreement({&match.host(), &guest, &match.join("--bot 3"), &match.join("--bot 4")});
    const Json early = guest.event("stats", [](const Json& stats) { return stats.at("tick") >= 10; });
    const Json end = guest.event("finished");
    // A peer sends once a tick interval, also while a busy machine makes it wait.
    const int intervals = 120 - early.at("tick").get<int>() + end.at("stalls").get<int>();
    for (const char* way : {"bytes_sent", "bytes_received"}) {
        CHECK((end.at(way).get<int>() - early.at(way).get<int>()) / intervals < 83);
    }
}

TEST_CASE("rollback plays over a slow link, through an outage") {
    const Folder folder;
    Match match(folder, "--ticks 120 --bot 1 --input-delay 1 --rollback 12");
    Process& guest = match.join_from_afar("--bot 2 --stats 0.1");
    await_tick(guest, 30);
    match.last_relay().set_loss(100);
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    match.last_relay().set_loss(5);
    require_agreement({&match.host(), &guest});
    CHECK(guest.event("finished").at("rollbacks") > 0);
    CHECK(guest.event("finished").at("stalls") > 0);
    CHECK(guest.events("stats").back().at("round_trip_ms") > 60);
    CHECK(match.host().events("left").empty());
}

TEST_CASE("one bit of desync is traced to its tick, its player and its field, and mended") {
    const Folder folder;
    std::filesystem::create_directory(folder.path("reports"));
    Match match(folder, "--players 3 --bot 1 --rollback 8 --reports reports --record host.isr");
    Process& sound = match.join("--bot 2");
    Process& odd = match.join_from_afar("--bot 3 --inject-desync 21 --record odd.isr --stats 0.1");
    await_tick(odd, odd.event("resynced").at("tick").get<int>() + 30);
    const std::string host_report = match.host().event("report").at("path");
    const std::string report = odd.event("report").at("path");
    match.host().signal(SIGTERM);

    for (Process* peer : {&match.host(), &odd}) {
        CHECK(peer->wait() == 1);
        CHECK(peer->event("desync").at("tick") == 21);
        CHECK(peer->event("desync").at("player") == odd.event("started").at("player"));
        CHECK(peer->event("finished").at("hash") == sound.event("finished").at("hash"));
    }
    CHECK(sound.wait() == 0);
    CHECK(host_report.starts_with("reports/"));

    Process listing(folder, "diff " + report);
    CHECK(listing.wait() == 1);
    CHECK(contains(listing.output(), "position.x"));
    // Another game's program lists it too.
    const Json diff = result_of(folder, "plain diff " + host_report, 1, test_game());
    CHECK(diff.at("tick") == 21);
    CHECK(contains(diff.at("fields").dump(), "position.x"));
    CHECK(diff.at("minority").at(0).at("players").at(0) == odd.event("started").at("player"));
    CHECK(result_of(folder, "info " + report).at("kind") == "report");

    const Json verified = result_of(folder, "verify odd.isr", 1);
    CHECK(verified.at("mismatch").at("tick") == 21);
    CHECK(verified.at("mismatch").at("field_count") > 0);
    const Json parted = result_of(folder, "diff host.isr odd.isr", 1);
    CHECK(parted.at("difference") == "hashes");
    CHECK(parted.at("tick") == 21);
}

TEST_CASE("a crashed player's seat is held for its ticket") {
    const Folder folder;
    Match match(folder, "--players 3 --bot 1 --timeout 1.5 --record host.isr");
    Process& stays = match.join("--bot 2");
    Process& crashes = match.join("--bot 3 --ticket seat");
    const Json seat = crashes.event("started").at("player");
    CHECK(std::filesystem::status(folder.path("seat")).permissions() ==
          (std::filesystem::perms::owner_read | std::filesystem::perms::owner_write));
    stays.event("joined");
    crashes.signal(SIGKILL);
    CHECK(match.host().event("left") == stays.event("left"));
    CHECK(stays.event("left").at("player") == seat);
    require_refusal(folder, match.join_command("--bot 4"), "full", 3);

    Process& back = match.join("--bot 3 --ticket seat");
    CHECK(back.event("started").at("player") == seat);
    back.event("joined");
    match.host().signal(SIGINT);
    const Json end = require_agreement({&match.host(), &stays, &back});
    CHECK(result_of(folder, "verify host.isr").at("hash") == end.at("hash"));
}

TEST_CASE("latecomers catch up, and a guest that is told to stop leaves in good order") {
    const Folder folder;
    Match match(folder, "--players 1 --max-players 2 --bot 1 --stats 0.1");
    await_tick(match.host(), 20);
    Process& late = match.join("--bot 2");
    Process& watcher = match.join("--spectate --headless --record watcher.isr");
    CHECK(late.event("started").at("tick") >= 20);
    CHECK(watcher.event("started").at("player").is_null());
    late.event("joined");
    late.signal(SIGTERM);
    CHECK(late.wait() == 0);
    CHECK(watcher.event("left").at("reason") == "quit");
    match.host().signal(SIGTERM);
    const Json end = require_agreement({&match.host(), &watcher});
    CHECK(result_of(folder, "verify watcher.isr").at("hash") == end.at("hash"));
}

TEST_CASE("a password keeps strangers out, and stray datagrams do no harm") {
    const Folder folder;
    Match match(folder, "--ticks 40 --bot 1 --password grün");
    require_refusal(folder, match.join_command("--bot 2 --password green"), "password", 3);
    require_refusal(folder, match.join_command("--bot 2"), "password", 3);
    require_refusal(folder, "plain " + match.join_command("--bot 2 --password grün"), "football/1", 3,
                    test_game());
    Process& guest = match.join("--bot 2", {.environment = {"INSTEP_PASSWORD=grün"}});
    guest.event("started");
    const Socket stray;
    instep::Random random(7);
    for (int i = 0; i < 50; ++i) {
        stray.send(match.port(), std::string(random.below(6000), static_cast<char>(random.next())));
    }
    require_agreement({&match.host(), &guest});
}

TEST_CASE("a password is taken as it is typed") {
    const Folder folder;
    Match match(folder, "--password [[aa,bb]] --players 3 --ticks 1 --bot 1");
    require_refusal(folder, match.join_command("--password= --bot 2"), "password", 3);
    require_agreement(
        {&match.host(), &match.join("--bot 2", {.environment = {"INSTEP_PASSWORD=[[aa,bb]]"}}),
         &match.join("--bot 3 --password=[[aa,bb]]", {.environment = {"INSTEP_PASSWORD=other"}})});
}

TEST_CASE("a killed host leaves its replay, and its guest names it") {
    const Folder folder;
    Match match(folder, "--bot 1 --timeout 1 --record host.isr");
    Process& guest = match.join("--bot 2 --record guest.isr --stats 0.1");
    await_tick(guest, 70);
    match.host().signal(SIGKILL);
    CHECK(guest.wait() == 3);
    CHECK(contains(guest.errors(), "127.0.0.1"));
    for (const std::string replay : {"host.isr", "guest.isr"}) {
        const Json verified = result_of(folder, "verify " + replay);
        CHECK(verified.at("tick") >= 30);
        CHECK(verified.at("complete") == false);
    }
}

TEST_CASE("a join to a silent port gives up and leaves no files") {
    const Folder folder;
    const Socket silent;
    const std::string address = "127.0.0.1:" + std::to_string(silent.port());
    require_refusal(folder, "join " + address + " --bot 1 --connect-timeout 0.5 --record a.isr --ticket seat",
                    address, 3);
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a port that is taken is a network failure") {
    const Folder folder;
    const Socket taken;
    const std::string port = std::to_string(taken.port());
    require_refusal(folder, "host --bind 127.0.0.1 --dedicated --port " + port, port, 3);
}

TEST_CASE("SIGTERM ends a host that still waits for players") {
    const Folder folder;
    Match match(folder, "--dedicated --players 3");
    Process& guest = match.join("--bot 1");
    guest.event("admitted");
    match.host().signal(SIGTERM);
    CHECK(match.host().wait() == 0);
    CHECK(guest.wait() == 0);
    CHECK(contains(guest.errors(), "before the match began"));
}

TEST_CASE("a guest does not take a restarted host's match for its own") {
    const Folder folder;
    Match match(folder, "--bot 1 --timeout 2");
    Process& guest = match.join("--bot 2 --stats 0.1");
    await_tick(guest, 10);
    match.host().signal(SIGKILL);
    match.host().wait();
    const Process successor(
        folder, "host --bind 127.0.0.1 --bot 1 --ticks 60 --port " + std::to_string(match.port()));
    CHECK(guest.wait() == 3);
    CHECK(contains(guest.errors(), "the match was lost"));
    CHECK(guest.events("finished").empty());
}

TEST_CASE("a full disk is reported, the match goes on, and the replay opens") {
    const Folder folder;
    folder.write("fast.toml", "[world]\ntick_rate = 600\n");
    Match match(folder, "fast.toml --players 1 --ticks 900 --bot 1 --record full.isr", {.file_limit = 3000});
    CHECK(match.host().wait() == 2);
    CHECK(contains(match.host().errors(), "full.isr"));
    CHECK(match.host().events("warning").size() == 1);
    CHECK(match.host().event("finished").at("tick") == 900);
    const Json verified = result_of(folder, "verify full.isr");
    CHECK(verified.at("tick") > 0);
    CHECK(verified.at("complete") == false);
}

}  // namespace app_test
