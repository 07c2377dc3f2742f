#include "viewer/film.hpp"

#include <instep/replay/player.hpp>
#include <instep/replay/report.hpp>
#include <instep/replay/snapshot.hpp>

#include <fmt/format.h>

#include <iterator>

namespace instep::app {
namespace {

Moment moment_of(const GameAdapter& game, const Simulation& state) {
    return {&state, game.world(state)};
}

class SceneFilm final : public Film {
public:
    explicit SceneFilm(Scene scene) : scene_(std::move(scene)), previous_(scene_.world), kept_{scene_.world} {
        facts_to_fill() = {.tick_rate = scene_.world.settings().tick_rate, .names = scene_.bodies};
    }

    [[nodiscard]] Frame frame() const override {
        return {tick(), {nullptr, &scene_.world}, {nullptr, &previous_}};
    }

    bool step() override {
        previous_ = scene_.world;
        advance();
        return true;
    }

    void seek(std::uint32_t target) override {
        const World& nearest = kept_[std::min<std::size_t>(target / spacing_, kept_.size() - 1)];
        if (target < tick() || nearest.tick() > tick()) {
            scene_.world = nearest;
        }
        ProgressLine progress("seeking");
        while (tick() < target) {
            advance();
            progress.update(tick(), target, tick());
        }
        previous_ = scene_.world;
    }

private:
    static constexpr std::size_t max_kept = 64;

    [[nodiscard]] std::uint32_t tick() const { return static_cast<std::uint32_t>(scene_.world.tick()); }

    void advance() {
        apply_actions(scene_.world, scene_.actions);
        scene_.world.step();
        if (tick() != kept_.size() * spacing_) {
            return;
        }
        if (kept_.size() == max_kept) {
            spacing_ *= 2;
            std::erase_if(kept_, [&](const World& world) { return world.tick() % spacing_ != 0; });
        }
        kept_.push_back(scene_.world);
    }

    Scene scene_;
    World previous_;
    /// The world on every `spacing_`-th tick so far, to seek from.
    std::vector<World> kept_;
    std::uint32_t spacing_ = 30;
};

class ReplayFilm final : public Film {
public:
    ReplayFilm(const GameAdapter& game, ReplayPlayer player)
        : game_(&game), player_(std::move(player)), previous_(player_.state().clone()) {
        facts_to_fill() = {player_.first_tick(), player_.last_tick(), player_.first_tick(),
                           player_.header().settings.tick_rate};
    }

    [[nodiscard]] Frame frame() const override {
        return {player_.tick(), moment_of(*game_, player_.state()), moment_of(*game_, *previous_)};
    }

    bool step() override {
        previous_->assign(player_.state());
        if (player_.advance()) {
            return true;
        }
        damage_ = player_.status().error().message;
        return false;
    }

    void seek(std::uint32_t tick) override {
        damage_ = player_.seek(tick).error().message;
        previous_->assign(player_.state());
    }

    [[nodiscard]] std::string trouble() const override {
        const std::optional<std::uint32_t> mismatch = player_.first_mismatch();
        return mismatch && damage_.empty() ? fmt::format("tick {} differs from the recording", *mismatch)
                                           : damage_;
    }

private:
    const GameAdapter* game_;
    ReplayPlayer player_;
    std::unique_ptr<Simulation> previous_;
    std::string damage_;
};

/// States held in memory: a snapshot, or the way from a report's last agreed state to its two sides.
class StateFilm final : public Film {
public:
    struct Content {
        Facts facts;
        /// The state of the first tick, and the record of each later one. Both may be missing in a film of
        /// one tick.
        std::unique_ptr<Simulation> first;
        std::vector<Record> records;
        std::unique_ptr<Simulation> last;
        std::unique_ptr<Simulation> rival;
    };

    StateFilm(const GameAdapter& game, Content content)
        : game_(&game),
          content_(std::move(content)),
          current_(content_.last->clone()),
          previous_(content_.last->clone()),
          tick_(*content_.facts.last_tick) {
        facts_to_fill() = content_.facts;
    }

    [[nodiscard]] Frame frame() const override {
        const bool split = content_.rival && tick_ == facts().last_tick;
        return {.tick = tick_,
                .current = moment_of(*game_, *current_),
                .previous = moment_of(*game_, *previous_),
                .rival = split ? game_->world(*content_.rival) : nullptr};
    }

    bool step() override {
        if (tick_ == facts().last_tick) {
            return false;
        }
        previous_->assign(*current_);
        if (++tick_ == facts().last_tick) {
            current_->assign(*content_.last);
        } else {
            current_->tick(tick_, content_.records[tick_ - facts().first_tick - 1]);
        }
        return true;
    }

    void seek(std::uint32_t tick) override {
        if (tick < tick_) {
            current_->assign(*content_.first);
            tick_ = facts().first_tick;
        }
        while (tick_ < tick && step()) {
        }
        previous_->assign(*current_);
    }

private:
    const GameAdapter* game_;
    Content content_;
    std::unique_ptr<Simulation> current_;
    std::unique_ptr<Simulation> previous_;
    std::uint32_t tick_;
};

Listing list_differences(const DesyncReport& report) {
    constexpr std::size_t max_rows = 8;
    Listing listing{fmt::format("Tick {}: {} against {} (outlined)", report.tick,
                                to_string(report.sides[0].peer), to_string(report.sides[1].peer))};
    const Result<StateDiff> diff = diff_report(report, {.max_fields = max_rows});
    if (!diff) {
        listing.rows.emplace_back(diff.error().message, "");
        return listing;
    }
    for (const Difference& field : diff->fields) {
        listing.rows.emplace_back(field.path, field.left + " against " + field.right);
    }
    if (diff->count > max_rows) {
        listing.rows.emplace_back(fmt::format("and {} more", diff->count - max_rows), "");
    }
    return listing;
}

}  // namespace

std::unique_ptr<Film> open_scene_film(const std::string& path) {
    return std::make_unique<SceneFilm>(take(load_scene(path)));
}

std::unique_ptr<Film> open_replay_film(const std::string& path, const GameAdapter& game) {
    return std::make_unique<ReplayFilm>(game, take(ReplayPlayer::open(path, *game.blank({}))));
}

std::unique_ptr<Film> open_snapshot_film(const std::string& path, const GameAdapter& game) {
    std::unique_ptr<Simulation> state = game.blank({});
    const FileHeader header = take(load_snapshot(path, *state));
    return std::make_unique<StateFilm>(
        game, StateFilm::Content{.facts = {header.tick, header.tick, header.tick}, .last = std::move(state)});
}

std::unique_ptr<Film> open_report_film(const std::string& path, const GameAdapter& game) {
    const DesyncReport report = take(read_report(path));
    const auto insist = [&](const Status& status) {
        require(status ? status : Error{path_text(path) + ": " + status.error().message});
    };
    const auto load = [&](const CapturedState& captured) {
        std::unique_ptr<Simulation> state = game.blank({});
        insist(state->load(captured.snapshot));
        return state;
    };
    insist(check_compatible(report.identity, game.blank({})->identity()));
    const auto& host = report.sides[0].state;
    const auto& guest = report.sides[1].state;
    const auto& agreed = report.last_agreed;
    const auto& either = host ? host : guest;
    const auto& shown = either ? either : agreed;
    insist(shown ? Status() : Error{"its states had aged out, so there is nothing to draw"});

    StateFilm::Content content{
        .facts =
            {shown->tick, shown->tick, shown->tick, report.settings.tick_rate, {}, list_differences(report)},
        .last = load(*shown),
        .rival = host && guest && host->tick == guest->tick ? load(*guest) : nullptr};
    std::copy_if(report.records.begin(), report.records.end(), std::back_inserter(content.records),
                 std::mem_fn(&Record::is_tick));
    if (agreed && agreed->tick < shown->tick && shown->tick - agreed->tick <= content.records.size()) {
        content.first = load(*agreed);
        content.facts.first_tick = agreed->tick;
    }
    return std::make_unique<StateFilm>(game, std::move(content));
}

}  // namespace instep::app
