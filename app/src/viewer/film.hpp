#pragma once

#include "cli/commands.hpp"
#include "viewer/picture.hpp"

#include <memory>
#include <string>

namespace instep::app {

/// A file as a run of ticks that can be shown in any order.
class Film {
public:
    /// What is known of a film once it is open.
    struct Facts {
        std::uint32_t first_tick = 0;
        /// None for a scene, which can run for ever.
        std::optional<std::uint32_t> last_tick;
        /// Where it opens.
        std::uint32_t opening_tick = 0;
        std::uint32_t tick_rate = 60;
        std::vector<SceneBody> names;
        /// For a desync report: the fields that differ.
        Listing differences;
    };

    Film() = default;
    Film(const Film&) = delete;
    Film& operator=(const Film&) = delete;
    virtual ~Film() = default;

    [[nodiscard]] const Facts& facts() const { return facts_; }
    /// The present tick, with the one before it if it was reached by a step.
    [[nodiscard]] virtual Frame frame() const = 0;
    /// Goes one tick on; false if it cannot.
    virtual bool step() = 0;
    /// Goes to a tick within the film, or as near as damage allows.
    virtual void seek(std::uint32_t tick) = 0;
    /// Damage or a mismatch that has been met; empty if none has.
    [[nodiscard]] virtual std::string trouble() const { return {}; }

protected:
    Facts& facts_to_fill() { return facts_; }

private:
    Facts facts_;
};

std::unique_ptr<Film> open_scene_film(const std::string& path);
std::unique_ptr<Film> open_replay_film(const std::string& path, const GameAdapter& game);
std::unique_ptr<Film> open_report_film(const std::string& path, const GameAdapter& game);
std::unique_ptr<Film> open_snapshot_film(const std::string& path, const GameAdapter& game);

/// A film and a picture of it, as the arguments of `view` and `render` ask for.
struct Screening {
    explicit Screening(const Invocation& call);

    /// Draws the picture, and a report's differences.
    void draw(Pen& pen, double fraction);

    std::unique_ptr<Film> film;
    Picture picture;
};

}  // namespace instep::app
