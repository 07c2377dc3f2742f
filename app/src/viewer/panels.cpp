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
    explicit RowCollector(Listing& listing) : listing_(&listing) {}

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
    [[nodiscard]] bool full() const { return listing_->rows.size() > max_state_rows; }

    [[nodiscard]] std::string path_of(Label label) const {
        const std::string parent = paths_.empty() ? "" : paths_.back();
        if (label.kind == Label::Kind::field) {
            return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", label.text);
        }
        return label.kind == Label::Kind::key ? fmt::format("{}[{}]", parent, label.text)
                                              : fmt::format("{}[{}]", parent, label.number);
    }

    void add(Label label, const auto& value) {
        if (listing_->rows.size() == max_state_rows) {
            listing_->rows.emplace_back("...", "");
        } else if (!full()) {
            listing_->rows.emplace_back(path_of(label), fmt::to_string(value));
        }
    }

    Listing* listing_;
    std::vector<std::string> paths_;
};

}  // namespace

double height_of(const Listing& listing) {
    return row_height * static_cast<double>(listing.rows.size() + 1) + 2 * padding;
}

void draw_listing(Pen& pen, Dot place, double anchor, const Listing& listing, Paint title_paint) {
    const Lettering title{.paint = title_paint, .bold = true};
    const Lettering name{.paint = palette::dim, .size = 12, .monospace = true};
    const Lettering value{.size = 12, .monospace = true};
    double names = 0;
    double values = 0;
    for (const auto& row : listing.rows) {
        names = std::max(names, pen.measure(row.first, name) + padding);
        values = std::max(values, pen.measure(row.second, value));
    }
    const double width = std::max(names + values, pen.measure(listing.title, title)) + 2 * padding;
    const double left = place.x - anchor * width;
    pen.panel({left, place.y}, width, height_of(listing));
    double y = place.y + padding + 7;
    pen.text({left + padding, y}, listing.title, title);
    y += 4;
    for (const auto& row : listing.rows) {
        y += row_height;
        pen.text({left + padding, y}, row.first, name);
        pen.text({left + padding + names, y}, row.second, value);
    }
}

Listing list_body(const World& world, BodyId id, std::string_view name) {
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
             {"tag", fmt::to_string(body.tag)},
             {"generation", fmt::to_string(id.generation)}}};
}

Listing list_state(const Simulation& state, std::string_view title) {
    Listing listing{std::string(title)};
    RowCollector collector(listing);
    state.describe(collector);
    return listing;
}

void draw_energy(Pen& pen, Dot corner, const EnergyLog& log, std::uint32_t tick) {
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
    std::vector<Dot> curve;
    for (auto entry = first; entry != last; ++entry) {
        const double age = static_cast<double>(tick - entry->first) / energy_plot_ticks;
        curve.push_back({corner.x + width - 10 - age * (width - 20),
                         floor - (peak > 0 ? entry->second / peak : 0) * (height - 44)});
    }
    pen.panel(corner, width, height);
    pen.text({corner.x + 10, corner.y + 17}, fmt::format("kinetic energy {:.4g} J", latest), {.size = 12});
    pen.text({corner.x + width - 10, corner.y + 17}, fmt::format("peak {:.4g} J", peak),
             {palette::dim, 12, 1});
    if (!curve.empty()) {
        pen.line(curve, {.stroke = palette::good});
        curve.push_back({curve.back().x, floor});
        curve.push_back({curve.front().x, floor});
        pen.polygon(curve, {palette::good.faded(0.15)});
    }
}

void draw_notice(Pen& pen, Dot center, std::string_view line, Paint paint, double size) {
    const Lettering lettering{paint, size, 0.5};
    const double width = pen.measure(line, lettering) + 2 * size;
    pen.panel({center.x - width / 2, center.y - size}, width, 2 * size);
    pen.text(center, line, lettering);
}

}  // namespace instep::app
