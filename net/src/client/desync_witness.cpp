#include "client/desync_witness.hpp"

#include <instep/replay/hash.hpp>
#include <instep/replay/snapshot.hpp>

namespace instep::net {

void answer_query(const HashQuery& query, const Timeline& timeline, Connection& connection) {
    FirstDifference answer{
        .epoch = query.epoch, .tick = query.tick, .exact = false, .build = build_description()};
    bool agreed_before = true;
    std::uint32_t tick = query.tick;
    for (const std::uint64_t theirs : query.hashes) {
        const TickHash* own = timeline.hash(tick);
        if (own != nullptr && own->state != theirs) {
            answer.tick = tick;
            answer.exact = agreed_before;
            break;
        }
        agreed_before = own != nullptr;
        ++tick;
    }
    if (const TickHash* own = timeline.hash(answer.tick)) {
        answer.hash = own->state;
    }
    // One state at a time, so that no run of queries can pile them up.
    if (query.state_limit != 0 && !connection.is_transferring()) {
        const std::uint32_t kept = std::clamp(answer.tick, timeline.oldest(), timeline.confirmed());
        CapturedState state = capture_state(timeline.state(kept), kept);
        answer.has_state = state.snapshot.size() + state.description.size() <= query.state_limit;
        if (answer.has_state) {
            connection.transfer(
                share(OddState{kept, state.hash, std::move(state.snapshot), std::move(state.description)}));
        }
    }
    send(connection, answer);
}

Result<Origin> load_origin(const Snapshot& snapshot, const Simulation& game, Record record) {
    std::unique_ptr<Simulation> state = game.clone();
    if (const Status loaded = state->load(snapshot.state); !loaded) {
        return Error{"the host's state does not load, so the two builds must differ: " +
                     loaded.error().message};
    }
    if (const std::uint64_t hash = state->hash(); hash != snapshot.hash) {
        return Error{"the host's state has the hash " + hash_text(snapshot.hash) + " there but " +
                     hash_text(hash) + " here, so the two builds differ or loading changes the state"};
    }
    return Origin{std::move(state), snapshot.tick, snapshot.running_hash, std::move(record)};
}

}  // namespace instep::net
