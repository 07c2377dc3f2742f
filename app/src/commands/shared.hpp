#pragma once

// What the commands on files have in common.

#include "commands/commands.hpp"

#include <instep/replay/diff.hpp>

#include <algorithm>

namespace instep::app {

/// Adds "fields", with the two values of each under the given names, and "field_count".
inline void add_differences(Json& object, const StateDiff& diff, std::string_view left,
                            std::string_view right) {
    std::vector<Json> fields;
    for (const Difference& field : diff.fields) {
        fields.push_back(Json::object({{"path", field.path}, {left, field.left}, {right, field.right}}));
    }
    object.add("fields", Json::list(fields));
    object.add("field_count", diff.count);
}

/// Does a job on each file, whatever becomes of the others, and returns the highest status.
int for_each_file(const Invocation& call, const auto& job) {
    int status = exit_ok;
    for (const std::string& path : call.arguments.files) {
        try {
            status = std::max(status, job(path));
        } catch (const CommandError& failure) {
            call.console.warn(failure.message);
            status = std::max(status, failure.status);
        }
    }
    return status;
}

}  // namespace instep::app
