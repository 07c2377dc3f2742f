#pragma once

#include <string>
#include <vector>

namespace bench {

/// One scene's times, in milliseconds, in the order of the engines; 0 for one that did not run it.
struct ChartRow {
    std::string title;
    std::vector<double> times;
};

/// An SVG bar chart with a group for each scene, whose bars are scaled to the slowest among them.
std::string draw_chart(const std::vector<std::string>& engines, const std::vector<ChartRow>& rows);

}  // namespace bench
