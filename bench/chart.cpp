#include "chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace bench {

std::string draw_chart(const std::vector<std::string>& engines, const std::vector<ChartRow>& rows) {
    constexpr std::array colours{"#0b6e4f", "#7cc6a9", "#d1603d", "#e8b298", "#9a9a9a"};
    constexpr int left = 215;
    constexpr int pitch = 13;
    constexpr double longest_bar = 470;
    std::string body =
        "<text x='12' y='24' font-size='15' font-weight='bold'>Time for one tick, in ms. Shorter is faster; "
        "each scene has its own scale.</text>\n";
    for (std::size_t i = 0; i < engines.size(); ++i) {
        body += fmt::format(
            "<rect x='{}' y='38' width='11' height='11' fill='{}'/><text x='{}' y='48'>{}</text>\n",
            12 + 148 * i, colours[i % colours.size()], 28 + 148 * i, engines[i]);
    }
    int y = 68;
    for (const ChartRow& row : rows) {
        const double slowest = *std::max_element(row.times.begin(), row.times.end());
        body += fmt::format("<text x='{}' y='{}' text-anchor='end'>{}</text>\n", left - 8, y + 10, row.title);
        for (std::size_t i = 0; i < row.times.size(); ++i) {
            if (row.times[i] == 0) {
                continue;
            }
            const double width = longest_bar * row.times[i] / slowest;
            body += fmt::format(
                "<rect x='{}' y='{}' width='{:.1f}' height='11' fill='{}'/><text x='{:.1f}' y='{}' "
                "font-size='10'>{:.3g}</text>\n",
                left, y, width, colours[i % colours.size()], left + width + 4, y + 9, row.times[i]);
            y += pitch;
        }
        y += pitch;
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='{0}' viewBox='0 0 740 {0}' "
        "font-family='sans-serif' font-size='12'>\n"
        "<rect width='740' height='{0}' fill='white'/>\n{1}</svg>\n",
        y, body);
}

}  // namespace bench
