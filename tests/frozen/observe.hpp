#pragma once

#include <instep/core/result.hpp>

#include <map>
#include <string>

// A frozen release keeps, beside its files, all that it read from them. A later release must read the same.
namespace frozen {

/// What a library reads from one file, as named values.
using Observations = std::map<std::string, std::string>;

using Observer = instep::Result<Observations> (*)(const std::string& path);

/// Reads a replay, a report or a snapshot in every way that the library offers.
instep::Result<Observations> observe_file(const std::string& path);

/// Loads a scene and runs it. It needs instep::app, so it is built apart.
instep::Result<Observations> observe_scene(const std::string& path);

/// Resumes a saved match with each ticket that it keeps, and with none. It needs instep::net.
instep::Result<Observations> observe_save(const std::string& path);

/// The metadata of a frozen save has its players' tickets, under keys that begin with this.
inline constexpr const char* ticket_key = "ticket of ";

/// The name of the list of observations in a folder. Each line is "FILE: NAME = VALUE".
inline constexpr const char* expected_file = "expected.txt";

/// Observes each file in a folder's list, and fails if a listed value differs or is missing. Values that the
/// list lacks are passed over, so an observer may learn to read more.
instep::Status check_folder(const std::string& folder, Observer observe);

}  // namespace frozen
