#include "frozen/1.0/games/games.hpp"

#include <instep/core/members.hpp>
#include <instep/core/pool.hpp>
#include <instep/replay/game.hpp>

namespace cross {
namespace {

/// Each player has a hut, which stands until its seat is released.
struct Outpost {
    static constexpr std::string_view name = "outpost/1";
    using Input = Stick;

    struct Context {
        std::int32_t yield = 3;
        std::vector<std::int32_t> seasons{1, 2};
        INSTEP_FIELDS(yield, seasons)
    };

    struct Profile {
        std::string name;
        INSTEP_FIELDS(name)
    };

    struct Hut {
        std::uint8_t seat = 0;
        std::string owner;
        std::int64_t grain = 0;
        INSTEP_FIELDS(seat, owner, grain)
    };

    instep::Pool<Hut> huts;
    INSTEP_FIELDS(huts)

    void tick(instep::Tick<Outpost>& tick) {
        const Context& context = tick.context();
        const std::int32_t season = context.seasons[tick.number() / 10 % context.seasons.size()];
        for (const auto& player : tick.players()) {
            if (player.joined && !player.returned) {
                huts.insert({player.seat, player.profile.name});
            }
            for (auto [id, hut] : huts) {
                hut.grain += hut.seat == player.seat ? context.yield * season + player.input.x : 0;
            }
        }
        for (auto [id, hut] : huts) {
            if ((tick.released() & instep::seat_bit(hut.seat)) != 0) {
                huts.erase(id);
            }
        }
    }
};

}  // namespace

std::unique_ptr<instep::Simulation> outpost_game(bool rebalanced) {
    static const Outpost::Context other{5, {2, 0, 7}};
    return instep::make_simulation<Outpost>({}, {.context = rebalanced ? &other : nullptr});
}

}  // namespace cross
