#include "plugin/plugin.hpp"
#include "process.hpp"

#include "replay/child.hpp"

namespace {

struct Private : plugin::Counter {};

}  // namespace

namespace app_test {

TEST_CASE("a session and a simulation made in another shared library are of the same game") {
    plugin::Products made;
    make_plugin_products(made);
    instep::GameSimulation<plugin::Counter> own;
    // Otherwise the linker has merged the two, and nothing is tested.
    REQUIRE(made.counter->type_tag() != own.type_tag());

    for (std::chrono::milliseconds now{0}; made.session->tick() < 3; now += std::chrono::milliseconds(7)) {
        made.session->update(now, [] { return instep::None{}; });
    }
    CHECK(made.session->current().ticks == 3);
    CHECK(made.session->previous().ticks == 2);
    CHECK(instep::game_of<plugin::Counter>(*made.counter).ticks == 42);
    CHECK(instep::detail::same_game_type(own, *made.counter));
    own.assign(*made.counter);
    CHECK(own.game().ticks++ == 42);
    made.counter->assign(own);
    CHECK(made.counter->hash() == own.hash());
}

TEST_CASE("a different type from another shared library is still refused") {
    plugin::Products made;
    make_plugin_products(made);
    const auto refused = [](auto game, const instep::Simulation& other) {
        using Game = decltype(game);
        const auto mistake = [&] { static_cast<void>(instep::game_of<Game>(other)); };
        return !instep::detail::same_game_type(instep::GameSimulation<Game>(), other) &&
               contains(instep::test::abort_message_of(mistake), "another C++ type");
    };
    CHECK(refused(plugin::Twin{}, *made.counter));
    CHECK(refused(plugin::Stale{}, *made.stale));
    CHECK(refused(Private{}, *made.unnamed));
}

}  // namespace app_test
