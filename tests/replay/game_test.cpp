#include <instep/replay/game.hpp>
#include <instep/replay/text.hpp>

#include "games.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

using Kind = StreamEvent::Kind;

Record skirmish_record(SeatSet present) {
    return {.present = present, .inputs = Bytes(4 * input_size<Skirmish::Input>())};
}

/// Stands in for a World: a type with a codec and a rules number.
struct Ruled {
    std::uint32_t rules = 3;
};

}  // namespace
}  // namespace instep::test

template <>
struct instep::Codec<instep::test::Ruled> {
    static void write(Writer& writer, const test::Ruled& item) { writer.value(item.rules); }
    static void read(Reader& reader, test::Ruled& item) { reader.value(item.rules); }
    static void describe(Describer& describer, Label label, const test::Ruled& item) {
        describer(label, item.rules);
    }
    static std::uint32_t rules(const test::Ruled& item) { return item.rules; }
};

namespace instep::test {
namespace {

struct RuledGame {
    static constexpr std::string_view name = "ruled/1";
    using Input = None;
    std::vector<Ruled> levels;
    void tick(Tick<Input>& /*tick*/) {}
    static void fields(auto& self, auto& f) { f("levels", self.levels); }
};

}  // namespace

TEST_CASE("a tick gives the game players, profiles, commands and context") {
    const Skirmish::Context context{.speed = 5, .shots_to_win = 1};
    GameSimulation<Skirmish> simulation({}, {.context = &context});
    Record record = skirmish_record(0b1010);
    record.events = {{Kind::join, 3, 1, to_bytes(Skirmish::Profile{"Bo"})},
                     {Kind::join, 1, 0, to_bytes(Skirmish::Profile{"Al"})},
                     {Kind::command, 1, 0, to_bytes(Skirmish::Command{{2}, 100})},
                     {Kind::command, 3, 0, to_bytes(Skirmish::Command{{2}, -7})}};
    CHECK_FALSE(simulation.tick(1, record).finished);
    CHECK(simulation.game().names == std::map<std::uint8_t, std::string>{{1, "Al"}, {3, "Bo again"}});
    CHECK(simulation.game().units[2].position == 5);
    CHECK(simulation.game().units[2].orders == std::deque<std::int32_t>{100, -7});

    record.events = {{Kind::leave, 1, 0, {}}};
    encode_input(Skirmish::Input{true, 90}, record.input(3, 4));
    std::vector<EmittedEffect> effects;
    CHECK(simulation.tick(2, record, &effects).finished);
    CHECK(simulation.game().names.size() == 1);
    CHECK(effects == std::vector<EmittedEffect>{{3, false, {90, 0}}});
}

TEST_CASE("malformed inputs and commands are reported by the checks and harmless in a tick") {
    GameSimulation<Skirmish> simulation;
    Record record = skirmish_record(1);
    record.inputs[0] = 7;
    record.events = {{Kind::command, 0, 0, {200}},
                     {Kind::command, 2, 0, to_bytes(Skirmish::Command{{1}, 9})}};
    const std::uint64_t before = simulation.hash();
    simulation.tick(1, record);
    CHECK(simulation.hash() == before);
    CHECK(simulation.check_input(record.input(0, 4)).error().message == "fire: a flag is 7, not 0 or 1");
    CHECK_FALSE(simulation.check_input(Bytes(3)));
    CHECK_FALSE(simulation.check_command(Bytes{200}));
    CHECK(simulation.check_command(to_bytes(Skirmish::Command{})));
    CHECK(simulation.check_profile(simulation.default_profile()));
    CHECK_FALSE(GameSimulation<Walkers>().check_command({}));
}

TEST_CASE("loading calls the restored hook, and a refusal leaves the state alone") {
    Skirmish crowded;
    crowded.units.resize(Skirmish::max_units + 1);
    GameSimulation<Skirmish> simulation;
    CHECK(simulation.load(to_bytes(crowded)).error().message == "too many units");
    CHECK(simulation.game().units.size() == 8);
    REQUIRE(simulation.load(simulation.save()));
    CHECK(simulation.game().speed_seen == 3);
}

TEST_CASE("inputs are predicted by the game's hook, or else repeated") {
    Bytes input = encode_input(Skirmish::Input{true, 12});
    GameSimulation<Skirmish>().predict_input(input);
    CHECK(input == Bytes{0, 1, 12, 0});
    input = {4, 5};
    GameSimulation<Walkers>().predict_input(input);
    CHECK(input == Bytes{4, 5});
}

TEST_CASE("clones share the after-tick hook and not the state") {
    const auto original = make_simulation<Walkers>(
        {}, {.after_tick = [](Walkers& game, std::uint32_t tick) { game.mix += tick; }});
    const auto copy = original->clone();
    copy->tick(9, {});
    CHECK(game_of<Walkers>(*copy).mix == 9);
    CHECK(game_of<Walkers>(*original).mix == 0);
    original->assign(*copy);
    CHECK(original->hash() == hash_bytes(copy->save()));
}

TEST_CASE("an identity names what differs") {
    const Identity ours = GameSimulation<Skirmish>().identity();
    CHECK(ours.input_layout ==
          "input{fire:bool,aim:optional<i16>} command{units:list<u16>,target:i32} profile{name:string}");
    CHECK(ours.input_bytes == 4);
    CHECK(check_compatible(ours, ours));

    const auto refusal = [&](const Identity& match) { return check_compatible(match, ours).error().message; };
    CHECK(refusal(GameSimulation<Walkers>().identity()) ==
          R"(the game differs: the match is of "walkers/1", not "skirmish/1")");
    const Skirmish::Context faster{.speed = 4};
    CHECK(refusal(GameSimulation<Skirmish>({}, {.context = &faster}).identity())
              .starts_with(R"(the content differs: the match's asset "speed")"));
    Identity other = ours;
    other.input_layout = "input{}";
    CHECK(refusal(other).starts_with("the input layout differs"));
}

TEST_CASE("the rules number comes from the state, and older rules are accepted") {
    const Identity empty = GameSimulation<RuledGame>().identity();
    CHECK(empty.rules == 0);
    CHECK(empty.newest_rules == 3);
    const Identity older = GameSimulation<RuledGame>(RuledGame{{Ruled{1}, Ruled{2}}}).identity();
    CHECK(older.rules == 2);
    CHECK(check_compatible(older, empty));
    CHECK_FALSE(check_compatible(GameSimulation<RuledGame>(RuledGame{{Ruled{4}}}).identity(), empty));
}

TEST_CASE("a hash is XXH3 of the portable bytes") {
    // The value that xxHash publishes for empty input.
    CHECK(hash_text(hash_of(None{})) == "2d06800538d394c2");
    for (const std::size_t size : {1, 60, 1023, 1024, 1025, 50'000}) {
        std::vector<std::uint32_t> numbers(size);
        for (std::size_t i = 0; i < size; ++i) {
            numbers[i] = static_cast<std::uint32_t>(i * 2654435761U);
        }
        CHECK(hash_of(numbers) == hash_bytes(to_bytes(numbers)));
        CHECK(hash_of(numbers) == hash_of(std::deque<std::uint32_t>(numbers.begin(), numbers.end())));
    }
}

TEST_CASE("a block is hashed once and stands in a hash as its digest") {
    BlockDigest outer;
    const BlockDigest inner;
    int outer_writes = 0;
    int inner_writes = 0;
    const auto state = [&](Writer& writer) {
        writer.block(outer, [&](Writer& in_outer) {
            ++outer_writes;
            in_outer.block(inner, [&](Writer& in_inner) {
                ++inner_writes;
                in_inner.value(std::uint8_t{7});
            });
        });
    };
    const std::uint64_t expected = hash_of(hash_of(hash_of(std::uint8_t{7})));
    CHECK(hash_written(state) == expected);
    CHECK(hash_written(state) == expected);
    CHECK(outer_writes == 1);
    outer = BlockDigest(inner);
    CHECK(hash_written(state) == expected);
    CHECK(outer_writes == 2);
    CHECK(inner_writes == 1);
}

TEST_CASE("foreign text is made safe to print") {
    CHECK(printable("gr\xC3\xBCn \xF0\x9F\x8E\xB2") == "gr\xC3\xBCn \xF0\x9F\x8E\xB2");
    CHECK(printable("\x1b[2J\n\xFF\xC2\x9B\xED\xA0\x80\xC3") == R"(\x1b[2J\x0a\xff\xc2\x9b\xed\xa0\x80\xc3)");
    CHECK(in_quotes("a\"b\\") == "\"a\\\"b\\\\\"");
    CHECK(printable("abcdef", 3) == "abc...");
}

}  // namespace instep::test
