#include <instep/replay/simulation.hpp>

#include <algorithm>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

namespace instep {
namespace {

const Asset* find_asset(const std::vector<Asset>& assets, const std::string& name) {
    const auto found =
        std::find_if(assets.begin(), assets.end(), [&](const Asset& asset) { return asset.name == name; });
    return found != assets.end() ? &*found : nullptr;
}

Status check_assets(const std::vector<Asset>& match, const std::vector<Asset>& local) {
    if (match == local) {
        return {};
    }
    for (const Asset& ours : local) {
        const Asset* theirs = find_asset(match, ours.name);
        if (theirs == nullptr) {
            return Error{"the content differs: the match has no asset " + in_quotes(ours.name)};
        }
        if (theirs->hash != ours.hash) {
            return Error{"the content differs: the match's asset " + in_quotes(ours.name) + " has the hash " +
                         hash_text(theirs->hash) + ", not " + hash_text(ours.hash)};
        }
    }
    for (const Asset& theirs : match) {
        if (find_asset(local, theirs.name) == nullptr) {
            return Error{"the content differs: the match needs the asset " + in_quotes(theirs.name)};
        }
    }
    return Error{"the content differs: the match lists the same assets in another order"};
}

}  // namespace

std::uint64_t Identity::content_hash() const {
    return assets.empty() ? 0 : hash_of(assets);
}

Status check_compatible(const Identity& match, const Identity& local) {
    if (match.game != local.game) {
        return Error{"the game differs: the match is of " + in_quotes(match.game) + ", not " +
                     in_quotes(local.game)};
    }
    if (match.rules > local.newest_rules) {
        return Error{"the rules differ: the match needs physics rules " + std::to_string(match.rules) +
                     ", and the newest available are " + std::to_string(local.newest_rules)};
    }
    if (match.input_layout != local.input_layout || match.input_bytes != local.input_bytes) {
        return Error{"the input layout differs: the match has " + in_quotes(match.input_layout) + ", not " +
                     in_quotes(local.input_layout)};
    }
    return check_assets(match.assets, local.assets);
}

std::uint64_t Simulation::hash() const noexcept {
    return hash_written([this](Writer& writer) { write(writer); });
}

Bytes Simulation::save() const {
    Bytes snapshot;
    save(snapshot);
    return snapshot;
}

void Simulation::save(Bytes& snapshot) const {
    snapshot.clear();
    VectorSink sink(snapshot);
    Writer writer(sink);
    write(writer);
}

}  // namespace instep
