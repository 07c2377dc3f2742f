#include "playback/replay_game.hpp"

#include <algorithm>

#include "file/context_chunk.hpp"

namespace instep::detail {

Result<ReplayGame> game_for_replay(const Source& source, const ReplayReader& reader, const Simulation& game,
                                   bool use_embedded_context) {
    const Identity local = game.identity();
    const Status as_it_is = reader.check_game(local, game);
    if (as_it_is) {
        return ReplayGame{game.clone()};
    }
    if (!use_embedded_context) {
        return as_it_is.error();
    }
    Identity but_for_assets = local;
    but_for_assets.assets = reader.header().identity.assets;
    if (const Status status = reader.check_game(but_for_assets, game); !status) {
        return status.error();
    }
    const auto context = read_context_chunk(source);
    if (!context || !*context) {
        return context ? Error{as_it_is.error().message + ", and the file has no embedded context"}
                       : context.error();
    }
    auto simulation = with_context(game, **context);
    if (!simulation) {
        return Error{source.name() + ": its embedded context does not load: " + simulation.error().message};
    }
    ReplayGame result{std::move(*simulation), true};
    // The header's hashes are only the file's word, so these are of the context that is in use.
    for (const Asset& asset : result.simulation->identity().assets) {
        if (std::find(local.assets.begin(), local.assets.end(), asset) == local.assets.end()) {
            result.changed_assets.push_back(asset.name);
        }
    }
    return result;
}

}  // namespace instep::detail
