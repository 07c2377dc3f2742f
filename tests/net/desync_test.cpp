// Planted faults, each of which must be traced to its tick and field.

#include <fstream>

#include <instep/replay/report.hpp>
#include <instep/replay/verify.hpp>

#include "party.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

SessionSetup<Tally> glitch_on(std::uint32_t odd_tick) {
    return with_glitch([=](std::uint32_t tick) { return tick == odd_tick; });
}

DesyncReport report_of(const Machine& machine) {
    REQUIRE(machine.count(Kind::report) >= 1);
    return read_report(Source::memory(machine.first(Kind::report).data)).value();
}

std::vector<Difference> differences(const Machine& machine) {
    return diff_report(report_of(machine)).value().fields;
}

}  // namespace

TEST_CASE("a desync is traced to its tick, player and field, and the odd peer is brought back") {
    Bytes file;
    Party party(match_of(3, 420, GENERATE(0U, 8U)));
    Machine& sound = party.admit(bad_link);
    Machine& odd = party.admit(bad_link, {}, glitch_on(101));
    REQUIRE(odd->record(memory_output(file)));
    REQUIRE(party.finish());
    for (const Machine* machine : {&party.host, &odd}) {
        REQUIRE(machine->count(Kind::desync) == 1);
        CHECK(machine->first(Kind::desync).tick == 101);
        CHECK(machine->first(Kind::desync).seat == 2);
        CHECK(machine->first(Kind::desync).text == "desync on tick 101: player 2 differs from the majority");
        CHECK(machine->count(Kind::resynced) == 1);
        CHECK(differences(*machine) == std::vector<Difference>{{"glitch", "0", "1"}});
    }
    CHECK(sound.count(Kind::desync) + sound.count(Kind::report) == 0);
    CHECK(party.disagreement().empty());
    CHECK(odd->stats().agreed_tick == 420);

    const DesyncReport report = report_of(odd);
    CHECK(report.tick_is_exact);
    CHECK(report.peers.size() == 3);
    CHECK(report.sides[1].build == build_description());
    REQUIRE(report.last_agreed);
    CHECK(report.last_agreed->tick == 100);
    CHECK(reproduce(report, *make_simulation<Tally>()).value().matches_side == std::array{true, false});

    const Verification replayed = verify_replay(Source::memory(file), *make_simulation<Tally>()).value();
    REQUIRE(replayed.mismatch);
    CHECK(replayed.mismatch->tick == 101);
}

TEST_CASE("a host in the minority is named, once") {
    Party party(match_of(3, 300), glitch_on(77));
    party.join(bad_link);
    party.join(good_link);
    REQUIRE(party.finish());
    for (const Machine& machine : party.machines) {
        REQUIRE(machine.count(Kind::desync) == 1);
        CHECK(machine.first(Kind::desync).peer == host_peer);
        CHECK(machine.first(Kind::desync).tick == 77);
        const std::vector<PeerHash> few = minority(report_of(machine));
        REQUIRE(few.size() == 1);
        CHECK(few[0].is_host);
    }
    CHECK(party.disagreement().empty());
}

TEST_CASE("a glitch that does not recur when its tick is repeated, or that heals, is still caught") {
    const bool heals = GENERATE(false, true);
    bool struck = false;
    Party party(match_of(2, 200));
    Machine& odd = party.join(
        bad_link, {}, {.game_options = {.after_tick = [&](Tally& game, std::uint32_t tick) {
                           game.glitch =
                               tick == 64 && !std::exchange(struck, true) ? 5 : (heals ? 0 : game.glitch);
                       }}});
    REQUIRE(party.finish());
    CHECK(odd.first(Kind::desync).tick == 64);
    CHECK(mentions(odd.first(Kind::desync).text, "neither has a majority"));
    CHECK(differences(odd) == std::vector<Difference>{{"glitch", "0", "5"}});
}

TEST_CASE("an unsaved member is traced, and a peer that keeps diverging is dropped") {
    Party party(match_of(2, 600, 4), {.game = {.unsaved = 7, .leak_from = 90}});
    Machine& odd = party.join(bad_link);
    REQUIRE(party.finish());
    CHECK(odd.first(Kind::desync).tick == 90);
    CHECK(differences(odd) == std::vector<Difference>{{"glitch", "7", "0"}});
    CHECK(odd.count(Kind::resynced) == 3);
    CHECK(odd.count(Kind::report) == 4);
    CHECK(odd->close_reason() == CloseReason::desynced);
    CHECK(party.host.first(Kind::left).leave_reason == LeaveReason::kicked);
    CHECK(party.host.first(Kind::finished).tick == 600);
}

TEST_CASE("a per-peer value that leaks into the state leaves no majority") {
    const auto leaking = [](std::uint32_t own) {
        return SessionSetup<Tally>{.game_options = {.after_tick = [own](Tally& game, std::uint32_t tick) {
                                       game.glitch += tick == 40 ? own : 0;
                                   }}};
    };
    Party party(match_of(3, 200), leaking(10));
    Machine& one = party.admit(bad_link, {}, leaking(11));
    party.admit(bad_link, {}, leaking(12));
    REQUIRE(party.finish());
    CHECK(one.first(Kind::desync).tick == 40);
    CHECK(differences(one) == std::vector<Difference>{{"glitch", "10", "11"}});
    CHECK(report_of(one).peers.size() == 3);
    CHECK(minority(report_of(one)).empty());
    CHECK(party.disagreement().empty());
}

TEST_CASE("a desync on the last tick is reported though everyone closes at once") {
    Party party(match_of(2, 100));
    Machine& odd = party.join(bad_link, {}, glitch_on(100));
    for (Machine& machine : party.machines) {
        machine.after_update = [&machine](auto /*events*/) {
            if (machine->phase() == SessionPhase::finished) {
                machine->close();
            }
        };
    }
    REQUIRE(party.run_until([&] { return party.host->close_reason() && odd->close_reason(); }, 5s));
    for (const Machine& machine : party.machines) {
        CHECK(machine.first(Kind::desync).tick == 100);
        CHECK(differences(machine).size() == 1);
    }
}

TEST_CASE("when the states have aged out the report says so and holds what is left") {
    HostOptions options = match_of(2, 200);
    options.local.history_bytes = 0;
    Party party(options);
    Machine& odd = party.join(bad_link, {}, glitch_on(50));
    REQUIRE(party.finish());
    const DesyncReport report = report_of(odd);
    CHECK(report.tick == 50);
    CHECK(report.sides[0].state->tick > 50);
    CHECK(report.sides[1].state->tick == 50);
    CHECK_FALSE(report.last_agreed);
    CHECK(mentions(to_string(report), "aged out"));
    CHECK(party.disagreement().empty());
}

TEST_CASE("each end writes the report under a name of its own, and overwrites nothing") {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() /
        ("instep-reports-" + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()));
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "desync-tick30-peer1.isd") << "older";
    HostOptions options = match_of(3, 120);
    options.local.report_folder = folder;
    Party party(options);
    Machine& odd = party.admit(good_link, {.local = options.local}, glitch_on(30));
    Machine& homeless =
        party.admit(good_link, {.local = {.report_folder = folder / "missing"}}, glitch_on(60));
    REQUIRE(party.finish());
    CHECK(odd.first(Kind::report).text == (folder / "desync-tick30-peer1-2.isd").string());
    CHECK(read_report(party.host.first(Kind::report).text).value() ==
          read_report(odd.first(Kind::report).text).value());
    CHECK(std::filesystem::file_size(folder / "desync-tick30-peer1.isd") == 5);
    CHECK(homeless.count(Kind::warning) == 1);
    CHECK(report_of(homeless).tick == 60);
    std::filesystem::remove_all(folder);
}

}  // namespace instep::test
