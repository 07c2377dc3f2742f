#pragma once

#include <string>
#include <vector>

#include "measure.hpp"

namespace bench {

/// What to run.
struct Plan {
    std::vector<std::string> parts;
    std::vector<NamedScene> scenes;
    std::vector<Contender> contenders;
    int repeats = 3;
    std::string chart_path;
    std::uint32_t rules = instep::newest_rules;
};

/// The names of the report's parts, in order.
std::vector<std::string> part_names();

/// Measures, and prints Markdown tables as it goes. False if the chart could not be written.
bool report(const Plan& plan);

}  // namespace bench
