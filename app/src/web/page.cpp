// `run_cli` in a browser: the calls that web/page/engine.js makes.

#include "web/imports.hpp"
#include "web/page_match.hpp"
#include "web/page_painter.hpp"
#include "web/page_replay.hpp"

#include <instep/replay/text.hpp>

#include <fmt/format.h>

#include <charconv>

namespace instep::app {
namespace {

/// A JSON object whose values are all strings. One that is missing counts as empty.
class PageRequest {
public:
    explicit PageRequest(std::string_view json) : json_(json) {}

    [[nodiscard]] std::string text(const std::string& key) const {
        return json_string_at(json_, "/" + key).value_or("");
    }

    [[nodiscard]] std::optional<std::uint32_t> number(const std::string& key, std::uint32_t low = 0,
                                                      std::uint32_t high = UINT32_MAX) const {
        const std::string digits = text(key);
        if (digits.empty()) {
            return std::nullopt;
        }
        std::uint32_t value = 0;
        const char* end = digits.data() + digits.size();
        const std::from_chars_result read = std::from_chars(digits.data(), end, value);
        if (read.ec != std::errc{} || read.ptr != end || value < low || value > high) {
            throw CommandError{fmt::format("{} is {}; it must be a whole number from {} to {}", key,
                                           in_quotes(digits), low, high)};
        }
        return value;
    }

private:
    std::string_view json_;
};

Arguments match_arguments(const PageRequest& request, PageMatch::Kind kind) {
    constexpr std::uint32_t usual_rollback = 8;
    // A closed tab looks like a lost connection, and its seat should not be held for ever.
    constexpr double seat_hold_seconds = 60;
    const bool alone = kind == PageMatch::Kind::bots;
    Arguments arguments;
    arguments.players = request.number("players", 1, alone ? max_local_players : max_seats);
    arguments.ticks = request.number("ticks", 1);
    arguments.seed = request.number("seed").value_or(1);
    arguments.rollback = request.number("rollback", 0, max_rollback).value_or(alone ? 0 : usual_rollback);
    // A browser may stop a guest's tab at any time, and the others should play on.
    arguments.repeat_late_inputs = !alone;
    arguments.seat_hold = seat_hold_seconds;
    arguments.password = request.text("password");
    if (kind == PageMatch::Kind::join) {
        arguments.subject = request.text("room");
        arguments.spectate = !request.text("spectate").empty();
    }
    if (const std::string profile = request.text("profile"); !profile.empty() && !arguments.spectate) {
        arguments.profile = profile;
    }
    const std::string relays = request.text("relays");
    for (std::size_t begin = 0; begin < relays.size();) {
        const std::size_t end = std::min(relays.find(' ', begin), relays.size());
        arguments.relays.push_back(relays.substr(begin, end - begin));
        begin = end + 1;
    }
    return arguments;
}

}  // namespace

/// What the page shows: a match, a replay or neither.
class Page {
public:
    Page(const GameAdapter& game, const detail::ProgramOptions& options) : game_(&game), options_(&options) {}

    /// The answer is JSON, with `error` after a failure. It is valid until the next request.
    const std::string& answer(std::string_view request, ByteView file) {
        try {
            answer_ = perform(PageRequest(request), file).text();
        } catch (const CommandError& failure) {
            answer_ = Json::object({{"error", failure.message}}).text();
        } catch (const std::exception& error) {
            answer_ = Json::object({{"error", error.what()}}).text();
        }
        return answer_;
    }

    void update() {
        if (match_) {
            match_->update();
        }
    }

    void draw(int width, int height) {
        PagePainter painter(width, height);
        if (match_) {
            match_->draw(painter);
        } else if (replay_) {
            replay_->draw(painter);
        } else {
            painter.gradient(palette::background_top, palette::background_bottom);
        }
    }

private:
    void clear() {
        match_.reset();
        replay_.reset();
    }

    void begin_match(const PageRequest& request, PageMatch::Kind kind) {
        clear();
        arguments_ = match_arguments(request, kind);
        if (arguments_.profile) {
            value_or_throw(game_->profile(*arguments_.profile));
        }
        match_.emplace(Invocation{arguments_, *game_, console_, *options_}, kind, request.text("ticket"));
    }

    void control_match(const std::string& action) {
        SessionBase& session = match_->session();
        if (action == "start") {
            throw_if_failed(session.start_simulation(nullptr));
        } else if (action == "pause") {
            throw_if_failed(session.paused() ? session.resume() : session.pause());
        } else if (action == "leave") {
            session.leave();
        } else if (action == "recording") {
            instep_page_file("recording", match_->recording().data(), match_->recording().size());
        }
    }

    Json perform(const PageRequest& request, ByteView file) {
        const std::string action = request.text("action");
        const auto source = [&] {
            return Source::memory(Bytes(file.begin(), file.end()), request.text("name"));
        };
        if (action == "about") {
            const detail::GameTraits traits = game_->traits();
            return Json::object(
                {{"name", traits.name}, {"help", traits.help}, {"reads_profile", traits.reads_profile}});
        }
        if (action == "verify") {
            return verify_on_page(*game_, source());
        }
        if (action == "bots" || action == "host") {
            begin_match(request, action == "bots" ? PageMatch::Kind::bots : PageMatch::Kind::host);
        } else if (action == "join") {
            begin_match(request, PageMatch::Kind::join);
        } else if (action == "replay") {
            auto opened = std::make_unique<PageReplay>(*game_, source());
            clear();
            replay_ = std::move(opened);
        } else if (action == "clear") {
            clear();
        } else if (match_) {
            control_match(action);
        } else if (replay_ && action == "pause") {
            replay_->toggle_pause();
        } else if (replay_ && action == "seek") {
            replay_->seek(request.number("tick").value_or(0));
        }
        if (match_) {
            return match_->status();
        }
        return replay_ ? replay_->status() : Json::object({{"phase", "menu"}});
    }

    const GameAdapter* game_;
    const detail::ProgramOptions* options_;
    Arguments arguments_;
    Console console_{arguments_};
    std::optional<PageMatch> match_;
    std::unique_ptr<PageReplay> replay_;
    std::string answer_;
};

}  // namespace instep::app

// This never returns, so the game's adapter and context stay where they are, on the stack of `main`.
int instep::detail::run_program(int /*argc*/, const char* const* /*argv*/, const GameAdapter& game,
                                const ProgramOptions& options) {
    app::Page page(game, options);
    instep_page_begin(&page);
}

extern "C" {

const char* instep_page_request(instep::app::Page* page, const char* json, const std::uint8_t* file,
                                std::size_t size) {
    return page->answer(json, {file, size}).c_str();
}

void instep_page_update(instep::app::Page* page) {
    page->update();
}

void instep_page_draw(instep::app::Page* page, int width, int height) {
    page->draw(width, height);
}
}
