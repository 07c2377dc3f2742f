#include "viewer/playback.hpp"

#include "viewer/effect_list.hpp"

#include <instep/replay/report.hpp>
#include <instep/replay/snapshot.hpp>

#include <fmt/format.h>

#include <iterator>

namespace instep::app {
namespace {

TickState tick_state(const GameAdapter& game, const Simulation& state) {
    return {&state, game.world(state)};
}

class ScenePlayback final : public Playback {
public:
    explicit ScenePlayback(Scene scene)
        : scene_(std::move(scene)), previous_(scene_.world), checkpoints_{scene_.world} {
        mutable_info() = {.tick_rate = scene_.world.settings().tick_rate, .names = scene_.bodies};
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
        const World& nearest =
            checkpoints_[std::min<std::size_t>(target / spacing_, checkpoints_.size() - 1)];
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
    static constexpr std::size_t max_checkpoints = 64;

    [[nodiscard]] std::uint32_t tick() const { return static_cast<std::uint32_t>(scene_.world.tick()); }

    void advance() {
        apply_actions(scene_.world, scene_.actions);
        scene_.world.step();
        if (tick() != checkpoints_.size() * spacing_) {
            return;
        }
        if (checkpoints_.size() == max_checkpoints) {
            spacing_ *= 2;
            std::erase_if(checkpoints_, [&](const World& world) { return world.tick() % spacing_ != 0; });
        }
        checkpoints_.push_back(scene_.world);
    }

    Scene scene_;
    World previous_;
    /// The world on every `spacing_`-th tick so far, to seek from.
    std::vector<World> checkpoints_;
    std::uint32_t spacing_ = 30;
};

class ReplayPlayback final : public Playback {
public:
    ReplayPlayback(const GameAdapter& game, ReplayPlayer player)
        : game_(&game), player_(std::move(player)), previous_(player_.state().clone()) {
        mutable_info() = {player_.first_tick(), player_.last_tick(), player_.first_tick(),
                          player_.header().settings.tick_rate};
        mutable_info().has_own_context = player_.used_embedded_context();
    }

    [[nodiscard]] Frame frame() const override {
        return {.tick = player_.tick(),
                .current = tick_state(*game_, player_.state()),
                .previous = tick_state(*game_, *previous_),
                .effects = effects_.get()};
    }

    bool step() override {
        previous_->assign(player_.state());
        if (player_.advance()) {
            for (const EmittedEffect& effect : player_.effects()) {
                effects_->add(0, player_.tick(), effect.data);
            }
            return true;
        }
        damage_ = player_.status().error().message;
        return false;
    }

    void seek(std::uint32_t tick) override {
        damage_ = player_.seek(tick).error().message;
        effects_->clear();
        previous_->assign(player_.state());
    }

    [[nodiscard]] std::string warning() const override {
        const std::optional<std::uint32_t> mismatch = player_.first_mismatch();
        return mismatch && damage_.empty() ? fmt::format("tick {} differs from the recording", *mismatch)
                                           : damage_;
    }

private:
    const GameAdapter* game_;
    ReplayPlayer player_;
    std::unique_ptr<Simulation> previous_;
    std::unique_ptr<EffectList> effects_ = std::make_unique<EffectList>();
    std::string damage_;
};

/// States held in memory: a snapshot, or the ticks from a report's last agreed state to its two sides.
class StatePlayback final : public Playback {
public:
    struct States {
        Info info;
        /// The state of the first tick, and the record of each later one. Both may be missing if there is
        /// only one tick.
        std::unique_ptr<Simulation> first;
        std::vector<Record> records;
        std::unique_ptr<Simulation> last;
        std::unique_ptr<Simulation> other_peer;
    };

    StatePlayback(const GameAdapter& game, States states)
        : game_(&game),
          states_(std::move(states)),
          current_(states_.last->clone()),
          previous_(states_.last->clone()),
          tick_(*states_.info.last_tick) {
        mutable_info() = states_.info;
    }

    [[nodiscard]] Frame frame() const override {
        const bool diverged = states_.other_peer && tick_ == info().last_tick;
        return {.tick = tick_,
                .current = tick_state(*game_, *current_),
                .previous = tick_state(*game_, *previous_),
                .other_peer = diverged ? game_->world(*states_.other_peer) : nullptr};
    }

    bool step() override {
        if (tick_ == info().last_tick) {
            return false;
        }
        previous_->assign(*current_);
        if (++tick_ == info().last_tick) {
            current_->assign(*states_.last);
        } else {
            current_->tick(tick_, states_.records[tick_ - info().first_tick - 1]);
        }
        return true;
    }

    void seek(std::uint32_t tick) override {
        if (tick < tick_) {
            current_->assign(*states_.first);
            tick_ = info().first_tick;
        }
        while (tick_ < tick && step()) {
        }
        previous_->assign(*current_);
    }

private:
    const GameAdapter* game_;
    States states_;
    std::unique_ptr<Simulation> current_;
    std::unique_ptr<Simulation> previous_;
    std::uint32_t tick_;
};

TextPanel differences_panel(const DesyncReport& report) {
    constexpr std::size_t max_rows = 8;
    TextPanel panel{fmt::format("Tick {}: {} against {} (outlined)", report.tick,
                                to_string(report.sides[0].peer), to_string(report.sides[1].peer))};
    const Result<StateDiff> diff = diff_report(report, {.max_fields = max_rows, .game_fields_first = true});
    if (!diff) {
        panel.rows.emplace_back(diff.error().message, "");
        return panel;
    }
    for (const Difference& field : diff->fields) {
        panel.rows.emplace_back(field.path, field.left + " against " + field.right);
    }
    if (diff->count > max_rows) {
        panel.rows.emplace_back(fmt::format("and {} more", diff->count - max_rows), "");
    }
    return panel;
}

std::unique_ptr<Playback> open_snapshot(const Source& source, const GameAdapter& game) {
    StatePlayback::States states;
    states.last = game.blank({});
    const FileHeader header = value_or_throw(load_snapshot(source, *states.last));
    states.info = {header.tick, header.tick, header.tick};
    return std::make_unique<StatePlayback>(game, std::move(states));
}

std::unique_ptr<Playback> open_report(const Source& source, const GameAdapter& game) {
    const DesyncReport report = value_or_throw(read_report(source));
    const auto error = [&](const std::string& reason) { return CommandError{source.name() + ": " + reason}; };
    const auto load = [&](const CapturedState& captured) {
        std::unique_ptr<Simulation> state = game.blank({});
        if (const Status status = detail::load_captured(captured, *state); !status) {
            throw error(
                fmt::format("the state of tick {} does not load: {}", captured.tick, status.error().message));
        }
        return state;
    };
    if (const Status status = check_compatible(report.identity, game.blank({})->identity()); !status) {
        throw error(status.error().message);
    }
    if (is_partial(report)) {
        throw error(fmt::format("{}, and there is nothing to draw; diff lists them", partial_report_note));
    }
    const auto& host = report.sides[0].state;
    const auto& guest = report.sides[1].state;
    const auto& agreed = report.last_agreed;
    const auto& either = host ? host : guest;
    const auto& shown = either ? either : agreed;
    if (!shown) {
        throw error("its states had aged out, so there is nothing to draw");
    }

    StatePlayback::States states;
    states.info = {shown->tick, shown->tick, shown->tick, report.settings.tick_rate};
    states.info.differences = differences_panel(report);
    states.last = load(*shown);
    if (host && guest && host->tick == guest->tick) {
        states.other_peer = load(*guest);
    }
    std::copy_if(report.records.begin(), report.records.end(), std::back_inserter(states.records),
                 std::mem_fn(&Record::is_tick));
    if (agreed && agreed->tick < shown->tick && shown->tick - agreed->tick <= states.records.size()) {
        states.first = load(*agreed);
        states.info.first_tick = agreed->tick;
    }
    return std::make_unique<StatePlayback>(game, std::move(states));
}

}  // namespace

std::optional<Frame> Playback::play_to(double position) {
    while (frame().tick < position) {
        if (!step()) {
            return std::nullopt;
        }
    }
    Frame shown = frame();
    shown.fraction = 1 - (shown.tick - position);
    return shown;
}

std::unique_ptr<Playback> play_replay(const GameAdapter& game, ReplayPlayer player) {
    return std::make_unique<ReplayPlayback>(game, std::move(player));
}

std::unique_ptr<Playback> open_recorded(const Source& source, const GameAdapter& game) {
    const FileKind kind = value_or_throw(file_kind(source));
    if (kind == FileKind::replay) {
        // Showing a replay vouches for nothing, so its own context will do.
        ReplayPlayer player =
            value_or_throw(ReplayPlayer::open(source, *game.blank({}), {.use_embedded_context = true}));
        return std::make_unique<ReplayPlayback>(game, std::move(player));
    }
    return kind == FileKind::snapshot ? open_snapshot(source, game) : open_report(source, game);
}

std::unique_ptr<Playback> open_playback(const std::string& path, const GameAdapter& game) {
    if (kind_unless_scene(path)) {
        return open_recorded(to_path(path), game);
    }
    return std::make_unique<ScenePlayback>(value_or_throw(load_scene(to_path(path))));
}

}  // namespace instep::app
