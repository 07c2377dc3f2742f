#pragma once

// The boxes of text and the plot that lie over a picture.

#include "viewer/frame_canvas.hpp"

#include <map>
#include <string>
#include <vector>

namespace instep::app {

/// The gap between a panel and the picture's edge, or the next panel.
inline constexpr double panel_margin = 12;

/// A heading, and rows of a name and a value.
struct TextPanel {
    std::string title;
    std::vector<std::pair<std::string, std::string>> rows;
};

/// The height of a panel, in screen units.
double height_of(const TextPanel& panel);

/// Draws a panel with its top edge at `place.y`. `anchor` is as in `TextStyle`.
void draw_text_panel(Painter& painter, ScreenPoint place, double anchor, const TextPanel& panel,
                     Paint title_paint = palette::accent);

/// Every field of a body, to the last digit.
TextPanel body_panel(const World& world, BodyId id, std::string_view name);

/// The first fields of a state.
TextPanel state_panel(const Simulation& state, std::string_view title);

/// Kinetic energy in joules, by tick.
using EnergyLog = std::map<std::uint32_t, double>;

/// How many ticks the plot shows.
inline constexpr std::uint32_t energy_plot_ticks = 300;

/// Plots the ticks up to `tick`, with its top left at `corner`.
void draw_energy(Painter& painter, ScreenPoint corner, const EnergyLog& log, std::uint32_t tick);

/// A line of text on a panel that fits it, centred on a place.
void draw_banner(Painter& painter, ScreenPoint center, std::string_view line, Paint paint = palette::text,
                 double size = 15);

}  // namespace instep::app
