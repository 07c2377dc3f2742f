#include "viewer/panels.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace instep::app {
namespace {

constexpr std::size_t max_state_rows = 30;
constexpr double padding = 12;
constexpr double row_height = 18;

/// Turns a description into rows of a path and a value.
class RowCollector final : public Describer {
public:
    explicit RowCollector(TextPanel& panel) : panel_(&panel) {}

    void begin(Label label) override { paths_.push_back(full() ? "" : path_of(label)); }
    void end() override { paths_.pop_back(); }
    void signed_integer(Label label, std::int64_t number) override { add(label, number); }
    void unsigned_integer(Label label, std::uint64_t number) override { add(label, number); }
    void boolean(Label label, bool truth) override { add(label, truth); }
    void text(Label label, std::string_view characters) override { add(label, characters.substr(0, 60)); }
    void fixed(Label label, std::int64_t raw, int fraction_bits) override {
        add(label, std::ldexp(static_cast<double>(raw), -fraction_bits));
    }
    void none(Label label) override { add(label, "none"); }

private:
    [[nodiscard]] bool full() const { return panel_->rows.size() > max_state_rows; }

    [[nodiscard]] std::string path_of(Label label) const {
        const std::string parent = paths_.empty() ? "" : paths_.back();
        if (label.kind == Label::Kind::field) {
            return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", label.text);
        }
        return label.kind == Label::Kind::key ? fmt::format("{}[{}]", parent, label.text)
                                              : fmt::format("{}[{}]", parent, label.number);
    }

    void add(Label label, const auto& value) {
        if (panel_->rows.size() == max_state_rows) {
            panel_->rows.emplace_back("...", "");
        } else if (!full()) {
            panel_->rows.emplace_back(path_of(label), fmt::to_string(value));
        }
    }

    TextPanel* panel_;
    std::vector<std::string> paths_;
};

}  // namespace

double height_of(const TextPanel& panel) {
    return row_height * static_cast<double>(panel.rows.size() + 1) + 2 * padding;
}

void draw_text_panel(Painter& painter, ScreenPoint place, double anchor, const TextPanel& panel,
                     Paint title_paint) {
    const TextStyle title{.paint = title_paint, .bold = true};
    const TextStyle name{.paint = palette::dim, .size = 12, .monospace = true};
    const TextStyle value{.size = 12, .monospace = true};
    double names = 0;
    double values = 0;
    for (const auto& row : panel.rows) {
        names = std::max(names, painter.measure(row.first, name) + padding);
        values = std::max(values, painter.measure(row.second, value));
    }
    const double width = std::max(names + values, painter.measure(panel.title, title)) + 2 * padding;
    const double left = place.x - anchor * width;
    painter.panel({left, place.y}, width, height_of(panel));
    double y = place.y + padding + 7;
    painter.text({left + padding, y}, panel.title, title);
    y += 4;
    for (const auto& row : panel.rows) {
        y += row_height;
        painter.text({left + padding, y}, row.first, name);
        painter.text({left + padding + names, y}, row.second, value);
    }
}

TextPanel body_panel(const World& world, BodyId id, std::string_view name) {
    constexpr std::array types{"dynamic", "kinematic", "static"};
    const BodyState body = *world.body(id);
    const Mass mass = *world.mass(id);
    return {fmt::format("Body {}  {}", id.index, name),
            {{"type", types.at(static_cast<std::size_t>(body.type))},
             {"position.x", to_exact_string(body.position.x)},
             {"position.y", to_exact_string(body.position.y)},
             {"angle", to_exact_string(body.angle)},
             {"velocity.x", to_exact_string(body.velocity.x)},
             {"velocity.y", to_exact_string(body.velocity.y)},
             {"angular_velocity", to_exact_string(body.angular_velocity)},
             {"awake", fmt::to_string(body.awake)},
             {"mass", to_string(mass.mass)},
             {"inertia", to_string(mass.inertia)},
             {"center", to_string(mass.center)},
             {"linear_damping", to_string(body.linear_damping)},
             {"angular_damping", to_string(body.angular_damping)},
             {"gravity_scale", to_string(body.gravity_scale)},
             {"fixed_rotation", fmt::to_string(body.fixed_rotation)},
             {"bullet", fmt::to_string(body.bullet)},
             {"can_sleep", fmt::to_string(body.can_sleep)},
             {"floor_friction", to_string(body.floor_friction)},
             {"lock_x, lock_y", fmt::format("{}, {}", body.lock_x, body.lock_y)},
             {"enabled", fmt::to_string(body.enabled)},
             {"excluded", fmt::to_string(world.excluded(id).size())},
             {"tag", fmt::to_string(body.tag)},
             {"generation", fmt::to_string(id.generation)}}};
}

TextPanel state_panel(const Simulation& state, std::string_view title) {
    TextPanel panel{std::string(title)};
    RowCollector collector(panel);
    state.describe(collector);
    return panel;
}

void draw_energy(Painter& painter, ScreenPoint corner, const EnergyLog& log, std::uint32_t tick) {
    constexpr double width = 300;
    constexpr double height = 110;
    const auto first = log.lower_bound(tick - std::min(tick, energy_plot_ticks));
    const auto last = log.upper_bound(tick);
    double peak = 0;
    double latest = 0;
    for (auto entry = first; entry != last; ++entry) {
        latest = entry->second;
        peak = std::max(peak, latest);
    }
    const double floor = corner.y + height - 10;
    std::vector<ScreenPoint> curve;
    for (auto entry = first; entry != last; ++entry) {
        const double age = static_cast<double>(tick - entry->first) / energy_plot_ticks;
        curve.push_back({corner.x + width - 10 - age * (width - 20),
                         floor - (peak > 0 ? entry->second / peak : 0) * (height - 44)});
    }
    painter.panel(corner, width, height);
    painter.text({corner.x + 10, corner.y + 17}, fmt::format("kinetic energy {:.4g} J", latest),
                 {.size = 12});
    painter.text({corner.x + width - 10, corner.y + 17}, fmt::format("peak {:.4g} J", peak),
                 {palette::dim, 12, 1});
    if (!curve.empty()) {
        painter.line(curve, {.stroke = palette::good});
        curve.push_back({curve.back().x, floor});
        curve.push_back({curve.front().x, floor});
        painter.polygon(curve, {palette::good.faded(0.15)});
    }
}

void draw_banner(Painter& painter, ScreenPoint center, std::string_view line, Paint paint, double size) {
    const TextStyle text_style{paint, size, 0.5};
    const double width = painter.measure(line, text_style) + 2 * size;
    painter.panel({center.x - width / 2, center.y - size}, width, 2 * size);
    painter.text(center, line, text_style);
}

}  // namespace instep::app
