// Saves of another build, loaded by name.

#include <instep/replay/diff.hpp>

#include "matches.hpp"
#include "patched.hpp"
#include "support/catch.hpp"

namespace instep::test {

/// Its description leaves a byte out.
struct Vague {
    std::uint16_t bits = 0;
};

}  // namespace instep::test

template <>
struct instep::Codec<instep::test::Vague> {
    static void write(Writer& writer, test::Vague item) { writer.value(item.bits); }
    static void read(Reader& reader, test::Vague& item) { reader.value(item.bits); }
    static void describe(Describer& describer, Label label, test::Vague item) {
        describer(label, static_cast<std::uint8_t>(item.bits));
    }
};

namespace instep::test {
namespace {

struct Branch {
    std::vector<Branch> branches;
    INSTEP_FIELDS(branches)
};

struct Bulky {
    std::array<std::uint64_t, 1 << 17> cells{};
    INSTEP_FIELDS(cells)
};

/// The patched Yard. It has no hook, only a member that could be taken for one.
struct Garden {
    static constexpr std::string_view name = "yard/2";
    using Input = None;

    std::uint16_t round = 3;
    std::map<std::uint32_t, BodyId> balls;
    World world;
    Vague vague;
    std::optional<std::monostate> mark;
    Branch tree;
    std::vector<Bulky> bulk;
    INSTEP_FIELDS(round, balls, world, vague, mark, tree, bulk)

    void tick(Tick<Input>& /*tick*/) {}
    void upgrade(auto& tower) { ++tower.level; }
};

Result<FileHeader> migrate(Bytes file, Simulation& game) {
    return load_snapshot(Source::memory(std::move(file), "save.iss"), game, {.migrate = true});
}

/// Why a save with one field is refused, which must leave the state as it was.
template <class T>
std::string refusal(Simulation& game, const char* field, const T& value) {
    const Bytes before = game.save();
    const auto loaded = migrate(save_fields(game.identity().game, [&](auto& f) { f(field, value); }), game);
    CHECK((!loaded && game.save() == before));
    const std::string_view opening = "save.iss: the state does not load: ";
    return loaded.error().message.substr(std::min(opening.size(), loaded.error().message.size()));
}

}  // namespace

TEST_CASE("a save loads by name into every kind of container, and its world bit for bit") {
    const World world = played_world();
    GameSimulation<Brawl> game;
    CHECK(contains(load_snapshot(Source::memory(old_brawl_save(world)), game).error().message, "differs"));
    const Result<FileHeader> header = migrate(old_brawl_save(world), game);
    INFO(header.error().message);
    REQUIRE(header);
    CHECK(header->identity.game == "brawl/1");

    GameSimulation<Brawl> expected({.kills = 200,
                                    .boss = new_fighter(11),
                                    .roster = Roster<Fighter>::filled(new_fighter),
                                    .entities = two_of_three_entities(),
                                    .lives = {1, 2, 3},
                                    .seen = {7, UINT64_MAX},
                                    .walker = dynamic_walker(),
                                    .world = world,
                                    .gold = 2.5_fx});
    // The default is that of the member, and not of its type.
    expected.game().boss.armour = 50;
    CHECK(to_string(diff_states(game, expected).value()).empty());
    CHECK(game.save() == expected.save());
    CHECK(game.game().kills_when_restored.value == 200);

    // The hooks run on a save of this build too, and find nothing to do.
    GameSimulation<Brawl> again;
    REQUIRE(migrate(encode_snapshot(game).value(), again));
    CHECK(again.save() == game.save());
}

TEST_CASE("a save of the first release loads by name") {
    const Source file(INSTEP_FROZEN "/1.0/files/yard-1.iss");
    GameSimulation<Yard> old;
    REQUIRE(load_snapshot(file, old));
    GameSimulation<Garden> patched;
    REQUIRE(load_snapshot(file, patched, {.migrate = true}));
    CHECK(to_bytes(patched.game().world) == to_bytes(old.game().world));
    CHECK(patched.game().balls.size() == old.game().balls.size());
    CHECK(patched.game().round == 3);
}

TEST_CASE("what cannot be matched is refused by its path") {
    GameSimulation<Brawl> game({.kills = 4});
    CHECK(refusal(game, "deaths", 1) == "deaths was saved, but the game has no such field");
    CHECK(refusal(game, "kills", true) == "kills was saved as true, which does not load as int64_t");
    CHECK(contains(refusal(game, "kills", std::uint64_t{1} << 63), "does not load as int64_t"));
    CHECK(refusal(game, "gold", Wide(1)) == "gold was saved as 1, which does not load as Fixed");
    CHECK(refusal(game, "lives", std::vector{1, 256}) ==
          "lives[1] was saved as 256, which does not load as uint8_t");
    CHECK(contains(refusal(game, "lives", std::vector{-1}), "lives[0] was saved as -1"));
    CHECK(contains(refusal(game, "lives", std::vector{1, 2, 3, 4}), "lives[3] was saved, but"));
    CHECK(contains(refusal(game, "world", 1), "world was saved as 1, which does not load as a World"));
    CHECK(contains(refusal(game, "boss", std::vector{1}), "does not load as a struct"));
    CHECK(refusal(game, "kills", -1) == "bad kills");

    struct Shim {
        std::string hp = "full";
        static void fields(const Shim& self, Writer& f) { f("hp", self.hp); }
        static void fields(const Shim& self, Describer& f) { f("hp", self.hp); }
    };
    CHECK(refusal(game, "boss", Shim{}) == "boss.hp was saved as \"full\", which does not load as int32_t");

    const auto nothing = [](auto& /*f*/) {};
    CHECK(migrate(save_fields("brawl/0", nothing), game).error().message.ends_with("beta are\\x1b void"));
    CHECK(contains(migrate(save_fields("race/2", nothing), game).error().message, "the game differs"));
}

TEST_CASE("a value that its description does not settle loads only if the fields are unchanged") {
    GameSimulation<Garden> game({.vague = {0x1234}, .mark = std::monostate()});
    CHECK(contains(refusal(game, "vague", Vague{0x1234}), "describe all of its bytes"));
    CHECK(contains(refusal(game, "mark", game.game().mark), "may be none itself"));
    GameSimulation<Garden> same;
    REQUIRE(migrate(encode_snapshot(game).value(), same));
    CHECK(same.save() == game.save());
}

TEST_CASE("a save cannot nest or grow without bound") {
    GameSimulation<Garden> game;
    Branch tree;
    for (int depth = 0; depth < max_list_nesting; ++depth) {
        tree = Branch{{tree}};
    }
    CHECK(contains(refusal(game, "tree", tree), "nest deeper than the limit"));
    CHECK(contains(refusal(game, "bulk", std::vector<std::pair<int, int>>(100'000)),
                   "bulk[255]: with its new fields"));
}

TEST_CASE("the search for a world takes time in proportion to the file") {
    World large;
    for (int body = 0; body < 300; ++body) {
        REQUIRE(large.create_body({}));
    }
    // The bytes are of small worlds, each of which is compared in vain with the large one described.
    const Bytes file = save_fields("yard/1", [&](auto& f) {
        if constexpr (std::same_as<decltype(f), Writer&>) {
            f("world", std::vector<World>(2000));
        } else {
            f("world", large);
        }
    });
    GameSimulation<Garden> game;
    CHECK(contains(migrate(file, game).error().message, "more than the limit of 512 steps"));
}

}  // namespace instep::test
