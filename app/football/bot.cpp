#include "football.hpp"

namespace football {
namespace {

Game::Input wander(instep::Random& random) {
    return {.run = static_cast<std::int8_t>(random.between(-1, 1)),
            .jump = random.chance(0.2_fx),
            .kick = random.chance(0.2_fx)};
}

/// Whether a team-mate stands nearer to the ball, and should be the one to go for it.
bool mate_is_nearer(const Game& game, std::size_t seat, Vec2 ball, Fixed own_distance) {
    for (std::size_t other = team_of(seat); other < game.players.size(); other += 2) {
        const auto mate = game.world.body(game.players[other].body);
        if (mate && distance(mate->position, ball) < own_distance) {
            return true;
        }
    }
    return false;
}

}  // namespace

Game::Input Game::bot(int seat, instep::Random& random) const {
    const auto index = static_cast<std::size_t>(seat);
    const auto self = world.body(index < players.size() ? players[index].body : BodyId{});
    const auto target = world.body(ball.body);
    if (!self || !target || cheer_ticks > 0 || random.chance(0.05_fx)) {
        return wander(random);
    }
    const int forward = forward_for(team_of(index));
    // Where the ball will be, seen from here, by the time that this input takes effect.
    const Vec2 offset = target->position - self->position + (target->velocity - self->velocity) * 0.12_fx;
    const Fixed ahead = offset.x * forward;
    const bool supporting =
        mate_is_nearer(*this, index, target->position, distance(self->position, target->position));
    // It aims to stand between the ball and its own goal.
    const Fixed gap = ahead - (supporting ? 3.5_fx : 0.7_fx);

    Input input;
    input.run = static_cast<std::int8_t>(abs(gap) < 0.3_fx ? 0 : sign(gap) * forward);
    const bool ball_in_the_way = ahead < 0 && ahead > -2.5_fx && abs(offset.y) < 1;
    const bool ball_overhead = abs(ahead) < 2 && offset.y > 1.3_fx && offset.y < 5;
    const bool blocked = input.run != 0 && abs(self->velocity.x) < 1.5_fx && random.chance(0.4_fx);
    input.jump =
        (ball_in_the_way || ball_overhead || blocked) && !players[index].jump_held && self->velocity.y < 3;
    input.kick = (ahead > 0 && length(offset) < kick_reach + 0.4_fx) || (blocked && length(offset) > 3);
    return input;
}

}  // namespace football
