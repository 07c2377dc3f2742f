#include "catalog.hpp"

#include "edits_game.hpp"
#include "physics_game.hpp"
#include "skirmish.hpp"
#include "yard.hpp"

namespace cross {

std::vector<Golden> world_goldens_under(std::uint32_t rules) {
    const instep::World world = instep::World::create({.rules = rules}).value();
    std::vector<Golden> all = physics_goldens();
    for (Golden& golden : all) {
        instep::game_of<Physics>(*golden.start).world = world;
    }
    all.push_back(edits_golden());
    instep::game_of<Edits>(*all.back().start).world = world;
    for (Golden& golden : all) {
        golden.name.append("-rules").append(std::to_string(rules));
    }
    return all;
}

std::unique_ptr<instep::Simulation> game_named(std::string_view name) {
    std::vector<std::unique_ptr<instep::Simulation>> all;
    for (Golden& golden : value_goldens()) {
        all.push_back(std::move(golden.start));
    }
    all.push_back(faulty_golden(true).start);
    all.push_back(instep::make_simulation<Physics>());
    all.push_back(instep::make_simulation<Edits>());
    all.push_back(instep::make_simulation<Skirmish>());
    all.push_back(instep::make_simulation<Yard>());
    for (auto& game : all) {
        if (game->identity().game == name) {
            return std::move(game);
        }
    }
    return nullptr;
}

}  // namespace cross
