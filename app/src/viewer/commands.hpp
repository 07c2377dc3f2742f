#pragma once

// The commands that draw. Each returns its exit status, or throws a CommandError.

#include "common/invocation.hpp"

namespace instep::app {

int view_command(const Invocation& call);
int render_command(const Invocation& call);

}  // namespace instep::app
