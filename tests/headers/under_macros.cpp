// A whole game, written after the macros that game programmers' other headers define.

// Platform headers come after the standard library's, some of which would undefine these or trip over them.
#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>

// windows.h
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
// Unreal
#define check(condition) static_cast<void>(condition)
#define verify(condition) static_cast<void>(condition)
#define ensure(condition) (!!(condition))
// Qt
#define emit
#define signals public
#define slots
#define forever for (;;)
// X11
#define Status int
#define None 0L
#define Bool int
#define Success 0
#define Always 2

#include "public_headers.inc"

#define SPELL(...) #__VA_ARGS__
#define EXPANSION(...) std::string_view(SPELL(__VA_ARGS__))
static_assert(EXPANSION(min(1, 2)) == "(((1) < (2)) ? (1) : (2))");
static_assert(EXPANSION(max(1, 2)) == "(((1) > (2)) ? (1) : (2))");
static_assert(EXPANSION(check(1)) == "static_cast<void>(1)");
static_assert(EXPANSION(emit).empty());
static_assert(EXPANSION(Status) == "int");
static_assert(EXPANSION(None) == "0L");

namespace {

using instep::Fixed;

struct Hop {
    static constexpr std::string_view name = "hop/1";

    struct Input {
        bool jump = false;
        static void fields(auto& self, auto& f) { f("jump", self.jump); }
    };

    struct Effect {
        Fixed speed;
        static void fields(auto& self, auto& f) { f("speed", self.speed); }
    };

    instep::World world;
    instep::BodyId ball = world.create_body({.shapes = {{.geometry = instep::Circle{1}}}}).value();

    void tick(instep::Tick<Hop>& tick) {
        for (const instep::Player<Input, instep::Nothing>& player : tick.players()) {
            const Fixed speed = (instep::min)((Fixed::max)(), (instep::max)((Fixed::min)(), Fixed{3}));
            if (player.input.jump && world.set_velocity(ball, {0, speed})) {
                tick.emit_effect(player.seat, {speed});
            }
        }
        world.step();
    }

    [[nodiscard]] instep::VoidResult restored() const {
        return world.contains(ball) ? instep::VoidResult() : instep::Error{"the ball is gone"};
    }

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("ball", self.ball);
    }
};

bool session_delivers_effects() {
    using Session = instep::Session<Hop>;
    auto session = Session::offline({.match = {.seats = 1, .last_tick = 10}}).value();
    int jumps = 0;
    for (int frame = 0; frame < 100; ++frame) {
        const auto now = std::chrono::milliseconds(16) * frame;
        for (const instep::SessionEvent& event : session.update(now, [] { return Hop::Input{true}; })) {
            jumps +=
                event.kind == instep::SessionEvent::Kind::effect && Session::effect(event).speed == 3 ? 1 : 0;
        }
    }
    return jumps > 0 && session.confirmed().world.tick() == 10;
}

}  // namespace

int main() {
    const std::array arguments{"hop", "synctest", "--ticks", "20"};
    const bool session = session_delivers_effects();
    const bool network = instep::network_test<Hop>({}, {.ticks = 20}).passed;
    const bool program = instep::run_cli<Hop>(static_cast<int>(arguments.size()), arguments.data()) == 0;
    std::printf("session %d, network test %d, run_cli %d\n", session, network, program);
    return session && network && program ? 0 : 1;
}
