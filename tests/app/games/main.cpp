// Small games behind run_cli. The first argument names one, and the rest go to it.

#include <instep/app/cli.hpp>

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

}  // namespace

int main(int argc, char** argv) {
    const std::string_view game = argc > 1 ? argv[1] : "";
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
