#include "brawler.hpp"

namespace brawler {

instep::Result<Game::Profile> Game::profile(std::string_view text) {
    constexpr std::size_t longest = 24;
    if (text.size() > longest) {
        return instep::Error{"a name has at most " + std::to_string(longest) + " bytes"};
    }
    return Profile{std::string(text)};
}

Game::Input Game::controls(const instep::Controls& controls) {
    return {.run = static_cast<std::int8_t>(round(controls.stick.x).to_int()),
            .aim = static_cast<std::int8_t>(round(controls.stick.y).to_int()),
            .jump = controls.buttons[0],
            .shoot = controls.buttons[1],
            .throw_grenade = controls.buttons[2]};
}

std::optional<Game::Command> Game::command(const instep::Controls& controls, int /*seat*/) {
    return controls.pressed[3] ? std::optional(Command::give_up) : std::nullopt;
}

/// It heads for the nearest foe, and attacks whatever it faces.
Game::Input Game::bot(int seat, instep::Random& random) const {
    const auto own = fighters.find(static_cast<std::uint8_t>(seat));
    if (own == fighters.end()) {
        return {};
    }
    const instep::Character& self = own->second.character;
    Vec2 way = -self.position();
    Fixed nearest = Fixed::max();
    for (const auto& [other, fighter] : fighters) {
        const Vec2 offset = fighter.character.position() - self.position();
        if (other != seat && fighter.character.body() && length(offset) < nearest) {
            nearest = length(offset);
            way = offset;
        }
    }
    const int toward = sign(way.x);
    const bool retreats = nearest < 5 && abs(self.position().x) < 13 && random.chance(0.6_fx);
    Input input{.run = static_cast<std::int8_t>(retreats ? -toward : toward),
                .aim = static_cast<std::int8_t>(way.y > 1.5_fx || abs(self.position().x) < 1 ? 1 : 0)};
    input.jump = self.wall() || random.chance(0.15_fx);
    input.shoot = !retreats && random.chance(0.15_fx);
    input.throw_grenade = !retreats && random.chance(0.05_fx);
    return input;
}

}  // namespace brawler
