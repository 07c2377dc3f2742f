#pragma once

// The boxes of text and the plot that lie over a picture.

#include "viewer/stage.hpp"

#include <map>
#include <string>
#include <vector>

namespace instep::app {

/// The gap between a panel and the picture's edge, or the next panel.
inline constexpr double panel_margin = 12;

/// A heading, and rows of a name and a value.
struct Listing {
    std::string title;
    std::vector<std::pair<std::string, std::string>> rows;
};

/// How high a listing is drawn.
double height_of(const Listing& listing);

/// Draws a listing with its top edge at `place.y`. `anchor` is as in `Lettering`.
void draw_listing(Pen& pen, Dot place, double anchor, const Listing& listing,
                  Paint title_paint = palette::accent);

/// Every field of a body, to the last digit.
Listing list_body(const World& world, BodyId id, std::string_view name);

/// The first fields of a state.
Listing list_state(const Simulation& state, std::string_view title);

/// Kinetic energy in joules, by tick.
using EnergyLog = std::map<std::uint32_t, double>;

/// How many ticks the plot shows.
inline constexpr std::uint32_t energy_plot_ticks = 300;

/// Plots the ticks up to `tick`, with its top left at `corner`.
void draw_energy(Pen& pen, Dot corner, const EnergyLog& log, std::uint32_t tick);

/// A line of text on a panel that fits it, centred on a place.
void draw_notice(Pen& pen, Dot center, std::string_view line, Paint paint = palette::text, double size = 15);

}  // namespace instep::app
