#pragma once

// A game with a choice of planted faults.

#include <instep/replay/game.hpp>

namespace instep::test {

enum class Fault : std::uint8_t {
    none,
    /// `warmth` is left out of `fields`; it first matters on tick 100.
    unsaved_member,
    /// From tick 50 a static counter numbers the spawns.
    static_counter,
    /// From tick 30 an effect carries a member that is left out of `fields`.
    unsaved_effect,
    /// A member that is left out of `fields` matters only two ticks after it is lost.
    slow_unsaved_member,
};

template <Fault Planted>
struct Faulty {
    static constexpr std::string_view name = "faulty/1";

    struct Input {
        std::int8_t push = 0;
        bool jump = false;
        static void fields(auto& self, auto& f) {
            f("push", self.push);
            f("jump", self.jump);
        }
    };
    using Effect = std::uint32_t;

    struct Runner {
        std::int32_t position = 0;
        std::int32_t jumps = 0;
        std::int32_t health = 0;
        static void fields(auto& self, auto& f) {
            f("position", self.position);
            f("jumps", self.jumps);
            f("health", self.health);
        }
    };

    std::array<Runner, 4> runners{};
    std::uint32_t last_spawn = 0;
    std::uint32_t warmth = 0;
    bool was_cold = false;

    void tick(Tick<Faulty>& tick) {
        for (const auto& player : tick.players()) {
            runners[player.seat].position += player.input.push;
            runners[player.seat].jumps += player.input.jump ? 1 : 0;
        }
        if constexpr (Planted == Fault::slow_unsaved_member) {
            runners[2].health += was_cold && tick.number() > 2 ? 1 : 0;
            was_cold = warmth == 0;
        }
        ++warmth;
        if constexpr (Planted == Fault::unsaved_member) {
            runners[1].health += warmth >= 100 ? 1 : 0;
        } else if constexpr (Planted == Fault::static_counter) {
            static std::uint32_t spawns = 0;
            last_spawn = tick.number() >= 50 ? ++spawns : 0;
        } else if constexpr (Planted == Fault::unsaved_effect) {
            tick.emit(0, tick.number() >= 30 ? warmth : 0);
        }
    }

    static void fields(auto& self, auto& f) {
        f("runners", self.runners);
        f("last_spawn", self.last_spawn);
    }
};

}  // namespace instep::test
