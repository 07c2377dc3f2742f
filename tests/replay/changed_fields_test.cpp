// Stored states, loaded by a program whose list of fields has changed since.

#include <instep/replay/player.hpp>
#include <instep/replay/testing.hpp>
#include <instep/replay/verify.hpp>

#include "matches.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

enum class Patch : std::uint8_t { none, reordered, renamed, retyped, made_signed, removed, added };

template <Patch Applied>
struct Hero {
    std::uint32_t health = 100;
    std::uint32_t gold = 7;
    Fixed fixed_gold;
    std::int32_t signed_health = 0;

    static void fields(auto& self, auto& f) {
        if constexpr (Applied == Patch::reordered) {
            f("gold", self.gold);
            f("health", self.health);
        } else if constexpr (Applied == Patch::made_signed) {
            f("health", self.signed_health);
            f("gold", self.gold);
        } else {
            f("health", self.health);
            if constexpr (Applied == Patch::retyped) {
                f("gold", self.fixed_gold);
            } else if constexpr (Applied != Patch::removed) {
                f(Applied == Patch::renamed ? "mana" : "gold", self.gold);
            }
            if constexpr (Applied == Patch::added) {
                f("luck", self.signed_health);
            }
        }
    }
};

template <Patch Applied>
struct Quest {
    static constexpr std::string_view name = "quest/1";
    using Input = None;

    std::uint8_t loads = 0;
    std::vector<Hero<Applied>> heroes;

    void tick(Tick<Input>& /*tick*/) {}
    static void fields(auto& self, auto& f) {
        f("loads", self.loads);
        f("heroes", self.heroes);
    }
};

/// Its hook changes one field and checks another.
template <Patch Applied>
struct HookedQuest : Quest<Applied> {
    Status restored() {
        ++this->loads;
        return this->heroes.at(0).gold <= 50 ? Status() : Error{"too much gold"};
    }
};

Source saved_quest(std::vector<Hero<Patch::none>> heroes) {
    const GameSimulation<Quest<Patch::none>> game({.heroes = std::move(heroes)});
    return Source::memory(encode_snapshot(game).value(), "save.iss");
}

/// Why a file is refused, which must leave the state as it was.
template <class Game>
std::string refusal_of(const Source& file) {
    GameSimulation<Game> game;
    const Result<FileHeader> loaded = load_snapshot(file, game);
    CHECK((!loaded && game.game().heroes.empty()));
    return loaded.error().message;
}

/// A Simulation written by hand, around another.
class Forwarding final : public Simulation {
public:
    explicit Forwarding(std::unique_ptr<Simulation> inner) : inner_(std::move(inner)) {}

    std::unique_ptr<Simulation> clone() const override {
        return std::make_unique<Forwarding>(inner_->clone());
    }
    void assign(const Simulation& other) noexcept override {
        inner_->assign(*static_cast<const Forwarding&>(other).inner_);
    }
    TickOutcome tick(std::uint32_t number, const Record& record,
                     std::vector<EmittedEffect>* effects) noexcept override {
        return inner_->tick(number, record, effects);
    }
    Status load(ByteView snapshot) override { return inner_->load(snapshot); }
    void write(Writer& writer) const noexcept override { inner_->write(writer); }
    void describe(Describer& describer) const noexcept override { inner_->describe(describer); }
    Identity identity() const override { return inner_->identity(); }
    Bytes default_input() const override { return {}; }
    Bytes default_profile() const override { return {}; }
    Status check_input(ByteView /*input*/) const override { return {}; }
    Status check_command(ByteView /*command*/) const override { return {}; }
    Status check_profile(ByteView /*profile*/) const override { return {}; }
    void predict_input(std::span<std::uint8_t> /*input*/) const noexcept override {}
    const void* type_tag() const noexcept override { return &tag; }

private:
    static constexpr char tag = 0;
    std::unique_ptr<Simulation> inner_;
};

}  // namespace

TEST_CASE("a snapshot whose values would land under other names is refused with the path") {
    const Source two = saved_quest({{5, 5}, {100, 7}});
    CHECK(refusal_of<Quest<Patch::reordered>>(two) ==
          "save.iss: the state does not load: the game's fields have changed since it was saved: "
          "heroes[1].health was saved as 100 and would load as 7");
    CHECK(refusal_of<Quest<Patch::renamed>>(two).ends_with(
        "heroes[0].gold was saved, but the game has no such field"));
    CHECK(contains(refusal_of<Quest<Patch::retyped>>(two),
                   "heroes[0].gold was saved as 5 and would load as 0.0000"));
    CHECK(refusal_of<Quest<Patch::made_signed>>(two).ends_with("heroes[0].health has another type"));
    CHECK(contains(refusal_of<Quest<Patch::removed>>(two), "heroes[0].gold was saved, but"));
    CHECK(contains(refusal_of<Quest<Patch::added>>(saved_quest({{}})), "heroes[0].luck"));
}

TEST_CASE("a snapshot that loads rightly despite a change is accepted") {
    GameSimulation<Quest<Patch::reordered>> game;
    CHECK(load_snapshot(saved_quest({}), game));
    REQUIRE(load_snapshot(saved_quest({{5, 5}}), game));
    CHECK((game.game().heroes.at(0).health == 5 && game.game().heroes.at(0).gold == 5));
}

TEST_CASE("a restored hook neither fails the check of a snapshot's fields nor hides a swap") {
    GameSimulation<HookedQuest<Patch::none>> game;
    REQUIRE(load_snapshot(saved_quest({{100, 7}}), game));
    CHECK((game.game().loads == 1 && game.game().heroes.at(0).health == 100));
    CHECK(refusal_of<HookedQuest<Patch::none>>(saved_quest({{100, 51}})).ends_with("too much gold"));
    for (const std::uint32_t health : {20U, 100U}) {
        CHECK(contains(refusal_of<HookedQuest<Patch::reordered>>(saved_quest({{health, 7}})),
                       "heroes[0].health"));
    }
}

TEST_CASE("a Simulation written by hand has its snapshots checked, and a type of its own") {
    const Source file = saved_quest({{100, 7}});
    Forwarding swapped(make_simulation<Quest<Patch::reordered>>());
    CHECK(contains(load_snapshot(file, swapped).error().message, "heroes[0].health"));
    Forwarding hooked(make_simulation<HookedQuest<Patch::none>>());
    CHECK(load_snapshot(file, hooked));
    CHECK(detail::same_game_type(swapped, hooked));
    CHECK_FALSE(detail::same_game_type(swapped, GameSimulation<Quest<Patch::reordered>>()));
}

TEST_CASE("a replay is refused once a field of its state has moved, but not for a new name") {
    Bytes bytes;
    const GameSimulation<Quest<Patch::none>> start({.heroes = {{100, 7}}});
    REQUIRE(record_golden(memory_output(bytes), start, {.ticks = 3}));
    const Source replay = Source::memory(bytes);
    const GameSimulation<Quest<Patch::reordered>> reordered;
    CHECK(verify_replay(replay, reordered).error().message.ends_with("heroes[].gold has moved"));
    CHECK(ReplayPlayer::open(replay, reordered).error().message.ends_with("heroes[].gold has moved"));
    CHECK(verify_replay(replay, GameSimulation<Quest<Patch::renamed>>()).value().complete);
}

}  // namespace instep::test
