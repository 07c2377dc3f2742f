#include <instep/app/cli.hpp>

#include <map>

struct Shove {
    static constexpr std::string_view name = "shove/1";

    struct Input {
        std::int8_t x = 0;
        std::int8_t y = 0;

        static void fields(auto& self, auto& f) {
            f("x", self.x);
            f("y", self.y);
        }
    };

    instep::World world = instep::World::create({.gravity = {0, 0}, .rules = 2}).value();
    std::map<std::uint8_t, instep::BodyId> pucks;

    static void fields(auto& self, auto& f) {
        f("world", self.world);
        f("pucks", self.pucks);
    }

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            if (!pucks.contains(player.seat)) {
                const instep::BodyDef puck{.position = {3 * player.seat, 0},
                                           .linear_damping = 1,
                                           .shapes = {{.geometry = instep::Circle{1}}}};
                pucks[player.seat] = world.create_body(puck).value();
            }
            world.apply_force(pucks[player.seat], instep::normalize({player.input.x, player.input.y}) * 20);
        }
        world.step();
    }
};

int main(int argc, char** argv) {
    return instep::run_cli<Shove>(argc, argv);
}
