#pragma once

#include "play/timeline.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// Tells the host the first tick on which this peer differs from the hashes in `query`, and sends that state.
void answer_query(const HashQuery& query, const Timeline& timeline, Connection& connection);

/// The state in a snapshot from the host, if it loads and has the hash that the host says.
Result<Origin> load_origin(const Snapshot& snapshot, const Simulation& game, Record record);

}  // namespace instep::net
