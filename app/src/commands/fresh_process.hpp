#pragma once

// The part of `synctest` that runs in a new process of the same program. The two talk through files in a
// temporary folder, which an environment variable names.

#include "common/invocation.hpp"

#include <instep/replay/testing.hpp>

namespace instep::app {

/// Has a fresh process continue a replay. It is an error if none can be started.
Result<CheckResult> check_in_fresh_process(ByteView replay);

/// If this is such a process, does its work and gives the exit status.
std::optional<int> serve_as_fresh_process(const Invocation& call);

}  // namespace instep::app
