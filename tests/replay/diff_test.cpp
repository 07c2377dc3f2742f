#include <instep/replay/diff.hpp>

#include <instep/core/vec2.hpp>

#include "matches.hpp"
#include "support/catch.hpp"
#include "yard.hpp"

namespace instep::test {
namespace {

/// Slots that a description shows sparsely, as a World shows its bodies.
struct Slots {
    std::map<int, Vec2> used;
    static void fields(auto& self, auto& f) { f("bodies", self.used); }
};

struct Ledger {
    static constexpr std::string_view name = "ledger/1";

    struct Input {
        std::array<std::int16_t, 2> stick{};
        std::variant<std::monostate, Fixed, std::pair<bool, Wide>> action;
        static void fields(auto& self, auto& f) {
            f("stick", self.stick);
            f("action", self.action);
        }
    };

    Slots world;
    Wide energy;
    std::uint64_t large = 0;
    bool open = false;
    std::optional<Vec2> target;
    std::vector<std::int8_t> queue;
    std::map<std::string, std::string> names;
    std::variant<std::int8_t, std::string> order;

    void tick(Tick<Input>& /*tick*/) {}
    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("energy", self.energy);
        f("large", self.large);
        f("open", self.open);
        f("target", self.target);
        f("queue", self.queue);
        f("names", self.names);
        f("order", self.order);
    }
};

StateDiff ledger_diff(const Ledger& left, const Ledger& right, std::size_t max_fields = 100) {
    return diff_states(GameSimulation<Ledger>(left), GameSimulation<Ledger>(right),
                       {.max_fields = max_fields})
        .value();
}

Source ledger_replay(const Ledger::Input& input) {
    Bytes bytes;
    const GameSimulation<Ledger> state;
    auto recorder = Recorder::start(memory_output(bytes), state, {.settings = {.seats = 1}});
    recorder->append({.present = 1, .inputs = encode_input(input)}, state);
    recorder->finish();
    return Source::memory(bytes);
}

ReplayDiff script_diff(const Script& left, const Script& right) {
    return diff_replays(record_skirmish(left).source(), record_skirmish(right).source()).value();
}

}  // namespace

TEST_CASE("a diff names each field with both values") {
    Ledger left;
    left.world.used = {{3, {}}, {17, {Fixed(5) / 4, 0}}, {20, {}}};
    left.queue = {1};
    left.names = {{"a\n", "x"}};
    Ledger right = left;
    CHECK(ledger_diff(left, right).count == 0);

    right.world.used.erase(3);
    right.world.used[17].x += Fixed::epsilon();
    right.world.used[18] = {};
    right.energy = Wide::from_raw(INT64_MIN);
    right.large = UINT64_MAX;
    right.open = true;
    right.target = Vec2{};
    right.queue = {1, -2};
    right.names["a\n"] = "\xFF";
    right.order = "hold";
    CHECK(ledger_diff(left, right).fields == std::vector<Difference>{
                                                 {"world.bodies[3]", "present", "missing"},
                                                 {"world.bodies[17].x", "1.25", "1.250015"},
                                                 {"world.bodies[18]", "missing", "present"},
                                                 {"energy", "0", "-2147483648"},
                                                 {"large", "0", "18446744073709551615"},
                                                 {"open", "false", "true"},
                                                 {"target", "none", "present"},
                                                 {"queue[1]", "missing", "-2"},
                                                 {R"(names["a\x0a"])", R"("x")", R"("\xff")"},
                                                 {"order.index", "0", "1"},
                                                 {"order.value", "0", R"("hold")"},
                                             });
    CHECK(to_string(ledger_diff(left, right, 1)) ==
          "  world.bodies[3]: present against missing\n  and 10 more");
}

TEST_CASE("a fixed-point value prints so that it parses back") {
    Random random(1);
    for (int i = 0; i < 2000; ++i) {
        Ledger right;
        right.world.used[0].x =
            Fixed::from_raw(i < 4 ? 65534 + i : static_cast<std::int32_t>(random.next()) | 1);
        right.energy = Wide::from_raw(static_cast<std::int64_t>(random.next64() >> random.below(64)) | 1);
        const StateDiff diff = ledger_diff({.world = {{{0, {}}}}}, right);
        REQUIRE(Fixed::parse(diff.fields.at(0).right).value() == right.world.used[0].x);
        REQUIRE(Wide::parse(diff.fields.at(1).right).value() == right.energy);
    }
}

TEST_CASE("a malformed description is refused") {
    const auto refusal = [](const Bytes& bytes) { return diff_descriptions(bytes, {}).error().message; };
    CHECK(refusal({0x21, 0}).ends_with("it ends within a group"));
    CHECK(refusal({0x00}).ends_with("a label is unknown"));
    CHECK(refusal({0x29, 0}).ends_with("unknown kind 9"));
    CHECK(refusal({0x26, 0, 64, 0}).ends_with("64 is above the limit of 60"));
    CHECK(refusal(Bytes(100'000, 0x21)).ends_with("it nests deeper than 256"));
}

TEST_CASE("two replays agree on the ticks that both have") {
    CHECK(script_diff({}, {.keyframe_seconds = 0}).message == "the replays agree on ticks 0 to 240");
    const ReplayDiff diff = script_diff({.first_tick = 90}, {.last_tick = 200, .finish = false});
    CHECK(diff.kind == ReplayDiff::Kind::none);
    CHECK(diff.message == "the replays agree on ticks 90 to 200, where the second ends");
    CHECK(script_diff({.last_tick = 50}, {.first_tick = 51}).kind == ReplayDiff::Kind::no_overlap);
    CHECK(diff_replays(record_skirmish().source(), ledger_replay({}))->kind == ReplayDiff::Kind::setup);
}

TEST_CASE("two replays part on a hash, an input or a command") {
    ReplayDiff diff = script_diff({}, {.glitch_tick = 101});
    CHECK(diff.kind == ReplayDiff::Kind::hashes);
    CHECK(diff.tick == 101);
    CHECK(script_diff({.first_tick = 150}, {.glitch_tick = 101}).tick == 150);

    const auto aim = [](std::optional<std::int16_t> angle) {
        return Script{.edit = [angle](std::uint32_t tick, Record& record) {
            encode_input(Skirmish::Input{false, tick < 33 ? 0 : angle}, record.input(1, 4));
        }};
    };
    diff = script_diff(aim(-5), aim(std::nullopt));
    CHECK(diff.kind == ReplayDiff::Kind::inputs);
    CHECK(diff.message ==
          "the replays part on tick 33: the inputs differ\n  seats[1].input.aim: -5 against none");

    diff = script_diff({}, {.edit = [](std::uint32_t tick, Record& record) {
                           if (tick == 75) {
                               record.events[0].data[3] = 6;
                           }
                       }});
    CHECK(diff.inputs.fields == std::vector<Difference>{{"events[0].command.units[1]", "7", "6"}});

    diff = diff_replays(ledger_replay({{1, 2}, std::pair(true, Wide(2))}),
                        ledger_replay({{1, 3}, std::pair(true, Wide(-1))}))
               .value();
    CHECK(diff.inputs.fields == std::vector<Difference>{{"seats[0].input.stick[1]", "2", "3"},
                                                        {"seats[0].input.action.value.second", "2", "-1"}});
}

TEST_CASE("damage is not taken for the end of a replay that is compared") {
    Recording damaged = record_skirmish();
    damaged.bytes[damaged.bytes.size() / 2] ^= 1;
    CHECK(contains(diff_replays(record_skirmish().source(), damaged.source()).error().message,
                   "is damaged at byte"));
}

TEST_CASE("a diff can list the game's own fields first, and what its world derives last") {
    GameSimulation<Yard> left(Yard::furnished());
    GameSimulation<Yard> right(left);
    right.game().world.step();
    right.game().balls[1] = {};
    const StateDiff plain = diff_states(left, right).value();
    const StateDiff ranked = diff_states(left, right, {.game_fields_first = true}).value();
    CHECK(plain.fields.back().path == "balls[1]");
    CHECK(ranked.fields.front().path == "balls[1]");
    CHECK(std::is_permutation(plain.fields.begin(), plain.fields.end(), ranked.fields.begin(),
                              ranked.fields.end()));
    const auto having = [](std::string_view part) {
        return [part](const Difference& field) { return contains(field.path, part); };
    };
    const auto derived = std::find_if(ranked.fields.begin(), ranked.fields.end(), having(".center"));
    CHECK(std::any_of(ranked.fields.begin(), derived, having(".position")));
    CHECK(std::none_of(ranked.fields.begin(), derived, having(".contacts")));
    CHECK(std::none_of(derived, ranked.fields.end(), having(".velocity")));
    CHECK(std::any_of(derived, ranked.fields.end(), having(".contacts")));
    CHECK(diff_states(left, right, {.max_fields = 2, .game_fields_first = true}).value().fields ==
          std::vector(ranked.fields.begin(), ranked.fields.begin() + 2));
}

}  // namespace instep::test
