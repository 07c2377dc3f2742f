// Small games behind run_cli. The first argument names one, and the rest go to it.

#include <instep/app/cli.hpp>

#include <iostream>
#include <map>

namespace {

/// It has no world and no hooks.
struct Plain {
    static constexpr std::string_view name = "plain/1";

    struct Input {
        std::int8_t step = 0;
        static void fields(auto& self, auto& f) { f("step", self.step); }
    };

    std::int64_t total = 0;

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            total += player.input.step;
        }
    }

    static void fields(auto& self, auto& f) { f("total", self.total); }
};

/// Its fields leave a member out.
struct Forgetful : Plain {
    std::int64_t bonus = 0;

    void tick(instep::Tick<Input>& tick) {
        Plain::tick(tick);
        bonus += tick.number() >= 20 ? 1 : 0;
        total += bonus;
    }
};

/// It keeps the first answer to a question in a static cache, though the answer depends on the state.
struct Cached : Plain {
    void tick(instep::Tick<Input>& tick) {
        static std::map<std::uint32_t, std::int64_t> paths;
        Plain::tick(tick);
        total += paths.try_emplace(tick.number() % 50, tick.number()).first->second;
    }
};

/// It has assets and a tick rate of its own, and ends the match itself.
struct Sprint {
    static constexpr std::string_view name = "sprint/1";
    static constexpr std::uint32_t tick_rate = 200;

    using Input = Plain::Input;

    struct Context {
        std::uint32_t length = 1;
        static void fields(auto& self, auto& f) { f("length", self.length); }
    };

    void tick(instep::Tick<Sprint>& tick) {
        covered += 1;
        if (covered == tick.context().length) {
            tick.finish();
        }
    }

    std::uint32_t covered = 0;

    static void fields(auto& self, auto& f) { f("covered", self.covered); }
};

/// It has the hooks for a context, profiles, commands and effects. Each order buys a ring for its player.
struct Rings {
    static constexpr std::string_view name = "rings/1";
    static constexpr std::uint32_t tick_rate = 200;

    using Input = instep::None;
    using Command = std::uint8_t;
    using Profile = std::string;
    using Effect = std::uint8_t;
    using Context = Sprint::Context;

    std::uint32_t length = 0;
    std::map<std::uint8_t, std::string> names;
    std::map<std::string, std::uint32_t> rings;

    static Rings create(const instep::MatchStart& /*start*/, const Context& context) {
        return {context.length};
    }
    static instep::Result<Profile> profile(std::string_view text) {
        return text.empty() ? instep::Result<Profile>(instep::Error{"a name is needed"}) : Profile(text);
    }
    static std::optional<Command> command(const instep::Controls& controls, int /*seat*/) {
        return controls.pressed[0] ? std::optional<Command>(1) : std::nullopt;
    }
    static std::optional<Command> bot_command(int /*seat*/, instep::Random& /*random*/) { return 1; }
    static void draw(instep::Canvas& canvas) {
        canvas.background(instep::Paint::rgb(0), instep::Paint::rgb(0));
    }
    static bool draw_effect(instep::Canvas& canvas, Effect /*seat*/, double seconds) {
        canvas.caption({0, 0}, "O", 0.5, instep::Paint::rgb(0xffffff, seconds < 1 ? 1 : 0));
        return seconds < 1;
    }

    void tick(instep::Tick<Rings>& tick) {
        for (const auto& player : tick.players()) {
            names.try_emplace(player.seat, player.profile);
        }
        for (const auto& [seat, count] : tick.commands()) {
            rings[names[seat]] += count;
            tick.emit(seat, seat);
        }
    }

    static void fields(auto& self, auto& f) {
        f("length", self.length);
        f("names", self.names);
        f("rings", self.rings);
    }
};

void report_rings(instep::SessionBase& session, const instep::SessionEvent& event) {
    if (event.kind == instep::SessionEvent::Kind::finished) {
        const auto& game = instep::game_of<Rings>(session.confirmed_simulation());
        std::cerr << "length " << game.length << '\n';
        for (const auto& [name, count] : game.rings) {
            std::cerr << "rings of " << name << ": " << count << '\n';
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view game = argc > 1 ? argv[1] : "";
    if (game == "rings") {
        const Rings::Context track{.length = 77};
        return instep::run_cli<Rings>(argc - 1, argv + 1, {.context = &track, .on_event = report_rings});
    }
    if (game == "cached") {
        return instep::run_cli<Cached>(argc - 1, argv + 1);
    }
    if (game == "sprint" || game == "patched-sprint") {
        const Sprint::Context track{.length = game == "sprint" ? 50U : 40U};
        return instep::run_cli<Sprint>(argc - 1, argv + 1, {.context = &track});
    }
    return game == "forgetful" ? instep::run_cli<Forgetful>(argc - 1, argv + 1)
                               : instep::run_cli<Plain>(argc - 1, argv + 1);
}
