#if defined(__unix__) || defined(__APPLE__)

#include "child.hpp"
#include "matches.hpp"

namespace instep::test {
namespace {

struct NeedsAssets : Walkers {
    struct Context {
        explicit Context(std::uint64_t given) : hash(given) {}
        [[nodiscard]] std::uint64_t content_hash() const { return hash; }
        std::uint64_t hash;
    };
    void tick(Tick<NeedsAssets>& /*tick*/) {}
};

/// Only its C++ name sets it apart.
struct WalkersTwin : Walkers {};

}  // namespace

TEST_CASE("taking the value of a failed result prints its error and aborts") {
    Result<FileKind> kind = file_kind(Source::memory({}, "empty.isr"));
    const auto aborts_with_error = [&](const std::function<void()>& code) {
        return contains(abort_message_of(code), "failed Result was taken: empty.isr has only 0 bytes");
    };
    CHECK(aborts_with_error([&] { kind.value(); }));
    CHECK(aborts_with_error([&] { *std::as_const(kind); }));
    CHECK(aborts_with_error([&] { kind.operator->(); }));
    CHECK(aborts_with_error([&] { std::move(kind).value(); }));
}

TEST_CASE("mistaking one game for another prints both and aborts") {
    GameSimulation<Walkers> walkers;
    const GameSimulation<Skirmish> skirmish;
    for (const std::function<void()>& mistake : std::initializer_list<std::function<void()>>{
             [&] { static_cast<void>(game_of<Skirmish>(walkers)); },
             [&] { static_cast<void>(game_of<Walkers>(skirmish)); }, [&] { walkers.assign(skirmish); }}) {
        const std::string message = abort_message_of(mistake);
        CHECK((contains(message, "walkers/1") && contains(message, "skirmish/1")));
    }
    CHECK(
        contains(abort_message_of([&] { static_cast<void>(game_of<WalkersTwin>(walkers)); }), "WalkersTwin"));
}

TEST_CASE("a simulation without the context that it needs says so and aborts") {
    const std::string message = abort_message_of([] { static_cast<void>(make_simulation<NeedsAssets>()); });
    CHECK((contains(message, "needs its Context") && contains(message, "walkers/1")));
}

}  // namespace instep::test

#endif
