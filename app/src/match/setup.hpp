#pragma once

// How the flags become a session.

#include "common/invocation.hpp"

#include <instep/net/session_base.hpp>

namespace instep::app {

/// What a session of this machine's own is made from. Making it checks the flags.
template <class Options>
struct SessionPlan {
    std::unique_ptr<Simulation> start;
    Options options;
    std::vector<Bytes> profiles;
    /// Follows the game's world if there may be a window, and is null otherwise.
    std::shared_ptr<BodyViews> views;
};

struct HostPlan : SessionPlan<HostOptions> {
    /// Names the host's own seats in a save.
    std::string ticket;
};

using JoinPlan = SessionPlan<JoinOptions>;

/// `players` is the number to start with unless the flags give one.
HostPlan plan_hosting(const Invocation& call, std::uint32_t players = 2);
JoinPlan plan_joining(const Invocation& call);

/// Each also loads the save and starts the recording, if the flags name them.
SessionBase begin_hosting(const Invocation& call, std::unique_ptr<Transport> transport, HostPlan& plan,
                          const std::string& replay);
SessionBase begin_joining(const Invocation& call, std::unique_ptr<Transport> transport, JoinPlan& plan);

/// Whether the flags allow a window.
bool wants_window(const Arguments& arguments);

}  // namespace instep::app
