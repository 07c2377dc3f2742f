// A whole game on the command line: its hooks, saves and times.

#include "match.hpp"

#include "support/catch.hpp"

#include <csignal>

namespace app_test {

TEST_CASE("a game's context, profiles and commands reach it through their hooks") {
    const Folder folder;
    Process demo(folder, "rings demo --headless --players 2 --ticks 100 --profile Zoë", test_game());
    REQUIRE(demo.wait() == 0);
    CHECK(contains(demo.errors(), "length 77"));
    CHECK(contains(demo.errors(), "rings of Zoë: "));
    CHECK(contains(demo.errors(), "rings of : "));
    CHECK(result_of(folder, "rings synctest --ticks 60", 0, test_game()).at("passed") == true);

    Process unnamed(folder, Words{"rings", "demo", "--profile", ""}, test_game());
    CHECK(unnamed.wait() == 2);
    CHECK(contains(unnamed.errors(), "a name is needed"));
    require_refusal(folder, "demo --profile Zoë", "has no profile hook");
    require_refusal(folder, "host --bind 127.0.0.1 --port 0 --dedicated --profile Zoë",
                    "this peer has no player");
}

TEST_CASE("a match is saved when its host leaves, and goes on with its guests in another order") {
    const Folder folder;
    Match first(folder, "--players 3 --bot 1 --save match.iss --stats 0.1");
    first.join("--bot 2 --ticket one").event("admitted");
    first.join("--bot 3 --ticket two");
    await_tick(first.host(), 20);
    const Json zones = first.host()
                           .event("stats",
                                  [](const Json& stats) {
                                      return stats.contains("zone_ms") && !stats.at("zone_ms").empty();
                                  })
                           .at("zone_ms");
    CHECK(zones.at("solve") > 0);
    CHECK(zones.at("solve") < zones.at("step"));
    first.host().signal(SIGINT);
    REQUIRE(first.host().wait() == 0);
    const int tick = first.host().event("saved").at("tick");
    const std::string host = "host --bind 127.0.0.1 --port 0 ";
    require_refusal(folder, host + "--save match.iss", "exists already");
    require_refusal(folder, host + "--save nowhere/match.iss", "nowhere");
    require_refusal(folder, host + "--resume match.iss --ticks 5", "last tick is 5");
    require_refusal(folder, host + "--resume match.iss --players 4", "the save's seats");
    require_refusal(folder, host + "--ticket one", "--relay or --resume");

    Match second(folder, "--resume match.iss --save match.iss --bot 1 --record rest.isr --ticks " +
                             std::to_string(tick + 30));
    Process& two = second.join("--bot 3 --ticket two");
    two.event("admitted");
    Process& one = second.join("--bot 2 --ticket one");
    const Json end = require_agreement({&second.host(), &one, &two});
    CHECK(one.event("started") == Json{{"event", "started"}, {"tick", tick}, {"player", 1}});
    CHECK(two.event("started").at("player") == 2);
    CHECK(result_of(folder, "verify rest.isr").at("hash") == end.at("hash"));
    CHECK(result_of(folder, "info match.iss").at("tick") == tick + 30);
}

TEST_CASE("a dedicated host ends once it has been empty for its timeout") {
    const Folder folder;
    Match unvisited(folder, "--dedicated --empty-timeout 0.1");
    CHECK(unvisited.host().wait() == 0);

    Match match(folder, "--dedicated --players 1 --empty-timeout 2 --record match.isr --stats 0.1");
    Process& guest = match.join("--bot 1");
    await_tick(match.host(), 150);
    guest.signal(SIGINT);
    REQUIRE(match.host().wait() == 0);
    CHECK(match.host().event("finished").at("tick") > match.host().event("left").at("tick"));
    CHECK(result_of(folder, "verify match.isr").at("complete") == true);
}

}  // namespace app_test
