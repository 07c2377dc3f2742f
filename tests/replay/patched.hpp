#pragma once

// A game after a patch, and its state before it. Shared by the tests and the fuzz targets.

#include <bitset>
#include <set>

#include <instep/core/character.hpp>
#include <instep/core/copy_on_write.hpp>
#include <instep/core/members.hpp>
#include <instep/core/pool.hpp>
#include <instep/replay/recorder.hpp>
#include <instep/replay/snapshot.hpp>

#include "yard.hpp"

template <>
struct instep::Codec<std::bitset<16>> {
    static void write(Writer& writer, const std::bitset<16>& bits) {
        writer.value(static_cast<std::uint16_t>(bits.to_ulong()));
    }
    static void read(Reader& reader, std::bitset<16>& bits) { bits = reader.read<std::uint16_t>(); }
    static void describe(Describer& describer, Label label, const std::bitset<16>& bits) {
        describer(label, bits.to_string());
    }
};

namespace instep::test {

/// Stands for another build's game, as far as saving goes, without compiling one. `list(f)` lists its fields.
template <class List>
class OtherBuild final : public Simulation {
public:
    OtherBuild(std::string name, List list) : name_(std::move(name)), list_(std::move(list)) {}

    void write(Writer& writer) const noexcept override { list_(writer); }
    void describe(Describer& describer) const noexcept override { list_(describer); }
    Identity identity() const override { return {.game = name_, .assets = {{"damage", 1}}}; }

    std::unique_ptr<Simulation> clone() const override { return nullptr; }
    void assign(const Simulation& /*other*/) noexcept override {}
    TickOutcome tick(std::uint32_t /*number*/, const Record& /*record*/,
                     std::vector<EmittedEffect>* /*effects*/) noexcept override {
        return {};
    }
    Status load(ByteView /*snapshot*/) override { return Error{"it only saves"}; }
    Bytes default_input() const override { return {}; }
    Bytes default_profile() const override { return {}; }
    Status check_input(ByteView /*input*/) const override { return {}; }
    Status check_command(ByteView /*command*/) const override { return {}; }
    Status check_profile(ByteView /*profile*/) const override { return {}; }
    void predict_input(std::span<std::uint8_t> /*input*/) const noexcept override {}
    const void* type_tag() const noexcept override { return this; }

private:
    std::string name_;
    List list_;
};

template <class List>
Bytes save_fields(const std::string& name, const List& list) {
    return encode_snapshot(OtherBuild(name, list)).value();
}

struct OldFighter {
    std::int16_t hp = 0;
    std::uint8_t mana = 0;
    Fixed reach;
    std::bitset<16> moves;
    INSTEP_FIELDS(hp, mana, reach, moves)
};

/// Against OldFighter, a field each is renamed, removed, widened and added, and all are reordered.
struct Fighter {
    std::bitset<16> moves;
    std::uint32_t armour = 5;
    Wide reach;
    std::int32_t health = 100;
    INSTEP_FIELDS(moves, armour, reach, health)

    void upgrade(SavedFields& saved) {
        saved.read("hp", health);
        saved.drop("mana");
    }
};

/// A struct in each kind of container.
template <class Item>
struct Roster {
    std::vector<Item> list;
    std::array<Item, 2> pair{};
    std::optional<Item> some;
    std::optional<Item> nobody;
    std::variant<std::monostate, Item> choice;
    std::map<std::int8_t, Item> by_number;
    std::map<std::string, Item> by_name;
    std::map<BodyId, Item> by_body;
    Pool<Item> pool;
    CopyOnWrite<std::vector<Item>> shared;
    INSTEP_FIELDS(list, pair, some, nobody, choice, by_number, by_name, by_body, pool, shared)

    /// The n-th of the ten items is `make(n)`.
    static Roster filled(Item (*make)(std::int16_t)) {
        Roster roster{.list = {make(1)},
                      .pair = {make(2), make(3)},
                      .some = make(4),
                      .choice = make(5),
                      .by_number = {{-3, make(6)}},
                      .by_name = {{"ann", make(7)}},
                      .by_body = {{{4, 1}, make(8)}},
                      .shared = CopyOnWrite(std::vector{make(10)})};
        const Handle<Item> gone = roster.pool.insert({});
        roster.pool.insert(make(9));
        roster.pool.erase(gone);
        return roster;
    }
};

inline Fighter new_fighter(std::int16_t number) {
    return {.moves = 0x101U * static_cast<unsigned>(number), .reach = Wide(-number) / 4, .health = -number};
}

struct Brawl {
    static constexpr std::string_view name = "brawl/2";
    using Input = Yard::Input;

    struct Context {
        std::int32_t damage = 35;
        /// Selects the behaviour of `tick`.
        std::uint32_t revision = 2;
        Roster<Fighter> presets;
        INSTEP_FIELDS(damage, revision, presets)

        void upgrade(SavedFields& saved) { revision = saved.has("revision") ? revision : 1; }
        Status restored() const { return damage >= 0 && damage <= 1000 ? Status() : Error{"bad damage"}; }
    };

    std::int64_t kills = 0;
    Fighter boss{.armour = 50};
    Roster<Fighter> roster;
    Pool<std::monostate> entities;
    std::array<std::uint8_t, 3> lives{3, 3, 3};
    std::set<std::uint64_t> seen;
    Character walker;
    World world;
    Fixed gold = 1;
    Cache<std::int64_t> kills_when_restored;
    INSTEP_FIELDS(kills, boss, roster, entities, lives, seen, walker, world, gold, kills_when_restored)

    void tick(Tick<Brawl>& tick) {
        const Context& context = tick.context();
        kills += context.revision >= 2 ? context.damage / 2 : context.damage;
    }

    Status upgrade(SavedFields& saved) {
        if (std::uint32_t coins = 0; saved.read("gold", coins)) {
            gold = Fixed(static_cast<std::int32_t>(coins % 30000)) / 100;
        }
        return saved.game() != "brawl/0" ? Status() : Error{"saves of the beta are\x1b void"};
    }

    Status restored() {
        kills_when_restored.value = kills;
        return kills >= 0 && kills < INT32_MAX ? Status() : Error{"bad kills"};
    }
};

inline World played_world() {
    World world = Yard::furnished().world;
    for (int step = 0; step < 60; ++step) {
        world.step();
    }
    return world;
}

/// It lists more fields than a default-made one.
inline Character dynamic_walker() {
    World world = World::create({.rules = 2}).value();
    return Character::create(world, {1, 2}, {.dynamic = true}).value();
}

inline Pool<std::monostate> two_of_three_entities() {
    Pool<std::monostate> entities;
    entities.insert({});
    const auto gone = entities.insert({});
    entities.insert({});
    entities.erase(gone);
    return entities;
}

/// A save of "brawl/1".
inline Bytes old_brawl_save(const World& world) {
    const auto old_fighter = [](std::int16_t number) {
        return OldFighter{static_cast<std::int16_t>(-number), 9, Fixed(-number) / 4,
                          0x101U * static_cast<unsigned>(number)};
    };
    return save_fields("brawl/1", [&](auto& f) {
        f("gold", std::uint32_t{250});
        f("roster", Roster<OldFighter>::filled(old_fighter));
        f("world", world);
        f("walker", dynamic_walker());
        f("lives", std::array<std::uint8_t, 2>{1, 2});
        f("seen", std::set<std::uint64_t>{7, UINT64_MAX});
        f("entities", two_of_three_entities());
        f("boss", old_fighter(11));
        f("kills", std::uint8_t{200});
    });
}

/// Ten ticks of a game.
inline Bytes record_briefly(const Simulation& start, bool embed_context = true) {
    Bytes bytes;
    const std::unique_ptr<Simulation> state = start.clone();
    Recorder recorder = Recorder::start(memory_output(bytes), *state,
                                        {.settings = {.seats = 1}, .embed_context = embed_context})
                            .value();
    const Record record{.present = 1, .inputs = state->default_input()};
    for (std::uint32_t tick = 1; tick <= 10; ++tick) {
        state->tick(tick, record);
        recorder.append(record, *state);
    }
    recorder.finish(state.get());
    return bytes;
}

/// A replay with another context than the default.
inline Bytes old_brawl_replay() {
    const Brawl::Context context{.damage = 40, .presets = Roster<Fighter>::filled(new_fighter)};
    return record_briefly(GameSimulation<Brawl>({}, {.context = &context}));
}

}  // namespace instep::test
