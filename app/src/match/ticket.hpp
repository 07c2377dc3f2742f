#pragma once

// The file that keeps the secret which reclaims a seat.

#include <instep/core/result.hpp>

#include <string>

namespace instep::app {

/// The ticket in a file; empty if there is no such file yet. It refuses a file that holds anything else,
/// which `save_ticket` would overwrite.
Result<std::string> load_ticket(const std::string& path);

/// Writes a ticket, for its owner alone to read.
Status save_ticket(const std::string& path, const std::string& ticket);

}  // namespace instep::app
