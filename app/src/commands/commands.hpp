#pragma once

// Each command returns its exit status, or throws a CommandError.

#include "common/invocation.hpp"

namespace instep::app {

int demo_command(const Invocation& call);
int host_command(const Invocation& call);
int join_command(const Invocation& call);
int quickmatch_command(const Invocation& call);
int rooms_command(const Invocation& call);
int relay_command(const Invocation& call);
int run_command(const Invocation& call);
int verify_command(const Invocation& call);
int info_command(const Invocation& call);
int diff_command(const Invocation& call);
int synctest_command(const Invocation& call);

/// Verifies one replay and prints the outcome; as an event of that name, if one is given.
int verify_file(const Invocation& call, const std::string& path, std::string_view event = {});

}  // namespace instep::app
