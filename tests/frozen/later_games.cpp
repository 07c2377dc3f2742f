#include "later_games.hpp"

#include "1.0/games/catalog.hpp"

namespace cross {

std::vector<Golden> later_goldens() {
    std::vector<Golden> all;
    all.push_back(fairground_golden());
    all.push_back(quarry_golden());
    all.push_back(tinker_golden());
    return all;
}

std::unique_ptr<instep::Simulation> any_game_named(std::string_view name) {
    for (Golden& golden : later_goldens()) {
        if (golden.start->identity().game == name) {
            return std::move(golden.start);
        }
    }
    auto outpost = outpost_game(/*rebalanced=*/false);
    return outpost->identity().game == name ? std::move(outpost) : game_named(name);
}

}  // namespace cross
