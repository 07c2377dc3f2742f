// Prints the measured tables of docs/numbers.md.
#include "physics/scenery.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

namespace instep::test {

inline void fail(const Error& error) {
    std::cerr << error.message << '\n';
    std::exit(EXIT_FAILURE);
}

namespace {

constexpr int one_second = 60;

/// Prints a row of a Markdown table, with four significant digits.
void print_figures(std::string_view label, std::initializer_list<double> figures) {
    std::ostringstream row;
    row.precision(4);
    row << "| " << label;
    for (const double figure : figures) {
        if (!std::isfinite(figure)) {
            fail({std::string(label).append(" has no value")});
        }
        row << " | " << figure;
    }
    std::cout << row.str() << " |\n";
}

void print_error(std::string_view label, double measured, double formula) {
    print_figures(std::string(label).append(", %"), {100 * (measured / formula - 1)});
}

Stage sleepless(std::uint32_t substeps = 4) {
    return Stage({.substeps = substeps, .sleep = false});
}

/// The mean time between the first eleven moments at which a body crosses x = 0 going right, s.
double swing_period(Stage& stage, BodyId id) {
    std::vector<double> crossings;
    for (int tick = 0; crossings.size() <= 10 && tick < 100 * one_second; ++tick) {
        const double before = stage.read(id).x;
        stage.step();
        if (const double after = stage.read(id).x; before < 0 && after >= 0) {
            crossings.push_back(tick + before / (before - after));
        }
    }
    if (crossings.size() < 2) {
        fail({"the body does not swing"});
    }
    return (crossings.back() - crossings.front()) / static_cast<double>(crossings.size() - 1) / one_second;
}

/// The highest that a ball 1 m across gets off the floor in the next 3 s, m.
double highest_bounce(Stage& stage, BodyId ball) {
    double highest = 0;
    for (int tick = 0; tick < 3 * one_second; ++tick) {
        stage.step();
        highest = std::max(highest, stage.read(ball).y - 0.5);
    }
    return highest;
}

/// How far the top of a pile sinks and drifts in 10 s, mm, and its fastest body then, mm/s.
void print_rest(std::string_view label, Stage& stage, const std::vector<BodyId>& pile) {
    const Reading start = stage.read(pile.back());
    stage.run(10 * one_second);
    const Reading end = stage.read(pile.back());
    double fastest = 0;
    for (const BodyId id : pile) {
        fastest = std::max(fastest, stage.read(id).speed());
    }
    print_figures(label, {1000 * (start.y - end.y), 1000 * std::abs(end.x - start.x), 1000 * fastest});
}

Stage on_a_plane(std::uint32_t substeps = 4) {
    Stage stage = sleepless(substeps);
    stage.fix({}, {.geometry = Plane{}});
    return stage;
}

/// How far a box sinks into one that is `ratio` times lighter, and that into the floor, mm.
double sinking_under(int ratio, std::uint32_t substeps) {
    Stage stage = on_a_plane(substeps);
    stage.add(at(0, 0.5), {.geometry = Box{1, 1}, .density = 1});
    const BodyId top = stage.add(at(0, 1.5), {.geometry = Box{1, 1}, .density = ratio});
    stage.run(10 * one_second);
    return 1000 * (1.5 - stage.read(top).y);
}

/// How far ten hinged links of 1 m stretch under an eleventh that is `ratio` times heavier, mm.
double stretching_under(int ratio, std::uint32_t substeps) {
    Stage stage = sleepless(substeps);
    BodyId last;
    for (int link = 0; link <= 10; ++link) {
        const BodyId next =
            stage.add(at(0, -link - 0.5), {.geometry = Box{0.25_fx, 1}, .density = link < 10 ? 1 : ratio});
        must(stage.create_joint({.body_a = last, .body_b = next, .anchor = {0, -link}}));
        last = next;
    }
    stage.run(10 * one_second);
    return 1000 * (-10.5 - stage.read(last).y);
}

void measure_free_motion() {
    Stage falling = sleepless();
    const BodyId stone = falling.add({}, unit_ball);
    falling.run(10 * one_second);
    print_error("Speed after falling for 10 s", -falling.read(stone).vy, g * 10);
    print_error("Distance fallen", -falling.read(stone).y, g * 50);

    Stage space = Stage::weightless();
    const BodyId slow = space.add({}, unit_ball, {.velocity = at(0.001, 0), .angular_velocity = 1});
    const BodyId damped = space.add({0, 10}, unit_ball, {.velocity = {10, 0}, .linear_damping = 1});
    space.run(one_second);
    print_error("Speed after 1 s of damping 1", space.read(damped).vx, 10 / std::numbers::e);
    space.run(59 * one_second);
    print_error("Distance at 1 mm/s for 60 s", space.read(slow).x, 60 * space.read(slow).vx);
    print_error("Angle at 1 rad/s for 60 s", space.read(slow).angle + 20 * half_turn, 60);
    print_figures("Speed at which damping 1 stalls, mm/s", {1000 * space.read(damped).vx});
}

void measure_contacts() {
    Stage floor = on_a_plane();
    const BodyId sled = floor.add(at(10, 0.25), {.geometry = Box{1, 0.5_fx}}, {.velocity = {10, 0}});
    const BodyId wheel = floor.add(at(100, 0.5), unit_ball, {.velocity = {6, 0}});
    const BodyId ball = floor.add(at(0, 10.5), {.geometry = Circle{0.5_fx}, .restitution = 0.8_fx});
    floor.run(2 * one_second);
    const double highest = highest_bounce(floor, ball);
    print_error("Distance of a box that slides from 10 m/s", floor.read(sled).x - 10, 100 / (2 * 0.6 * g));
    print_error("Speed of a disc that skids until it rolls", floor.read(wheel).vx, 4);
    print_error("Rebound from 10 m with restitution 0.8", highest, 6.4);

    Stage court = on_a_plane();
    const BodyId lively = court.add(at(0, 5.5), {.geometry = Circle{0.5_fx}, .restitution = 1});
    court.run(60 * one_second);
    print_error("Rebound from 5 m with restitution 1, after 60 s", highest_bounce(court, lively), 5);

    for (const int speed : {2, 50, 400}) {
        Stage space = Stage::weightless();
        const ShapeDef heavy{.geometry = Circle{0.5_fx}, .density = 3, .restitution = 1};
        const BodyId shot = space.add({}, unit_ball, {.velocity = {speed, 0}});
        const BodyId mark = space.add({2, 0}, heavy);
        space.run(one_second);
        const std::string after = std::string(" after an elastic hit at ").append(std::to_string(speed));
        print_error(std::string("Momentum").append(after), space.read(shot).vx + 3 * space.read(mark).vx,
                    speed);
        print_error(std::string("Parting speed").append(after), space.read(mark).vx - space.read(shot).vx,
                    speed);
    }
}

void measure_joints() {
    Stage clock = sleepless();
    const BodyId bob = clock.add(at(std::sin(0.1), -std::cos(0.1)), {.geometry = Circle{0.1_fx}});
    must(clock.create_joint({.body_b = bob}));
    print_error("Period of a 1 m pendulum", swing_period(clock, bob),
                2 * half_turn * std::sqrt((1 + 0.1 * 0.1 / 2) / g) * (1 + 0.1 * 0.1 / 16));

    Stage yard = Stage::weightless();
    const BodyId flail = yard.add({1, 0}, unit_ball, {.velocity = {0, 20}, .angular_velocity = 20});
    must(yard.create_joint({.body_b = flail}));
    yard.run(one_second);
    print_error("Speed after whirling about a hinge at 20 rad/s for 1 s", yard.read(flail).spin, 20);

    for (const int hertz : {1, 5}) {
        Stage space = Stage::weightless();
        const BodyId weight = space.add({}, unit_ball, {.velocity = {10, 0}});
        must(
            space.create_joint({.type = JointType::prismatic, .body_b = weight, .spring = Spring{hertz, 0}}));
        Stage once = space;
        once.run(one_second / hertz);
        const std::string name = std::string("spring of ").append(std::to_string(hertz)).append(" Hz");
        print_error(std::string("Period of a ").append(name), swing_period(space, weight), 1.0 / hertz);
        print_error(std::string("Speed after one swing of a ").append(name), once.read(weight).vx, 10);
    }
}

void measure_piles() {
    for (const int base : {20, 100}) {
        Stage stage = on_a_plane();
        print_rest(std::string("Pyramid of base ").append(std::to_string(base)), stage, stage.pyramid(base));
    }
    for (const int height : {10, 40}) {
        Stage stage = on_a_plane();
        std::vector<BodyId> tower;
        tower.reserve(static_cast<std::size_t>(height));
        for (int level = 0; level < height; ++level) {
            tower.push_back(stage.add(at(0, level + 0.5), unit_box));
        }
        print_rest(std::string("Tower of ").append(std::to_string(height)), stage, tower);
    }
    for (const Fixed size : {0.01_fx, 1_fx, 700_fx}) {
        Stage stage = on_a_plane();
        print_rest(std::string("Size ").append(to_string(size)), stage, stage.pyramid(5, size));
    }
    for (const Wide mass : {limits::min_mass, limits::max_mass}) {
        Stage stage = on_a_plane();
        const std::vector<BodyId> pile = stage.pyramid(5);
        for (const BodyId id : pile) {
            must(stage.set_mass(id, Mass{mass, mass / 6, {}}));
        }
        print_rest(std::string("Mass ").append(to_string(mass)), stage, pile);
    }
}

void measure_mass_ratios() {
    for (const int ratio : {1, 10, 100, 300, 1000}) {
        print_figures(std::string("Ratio ").append(std::to_string(ratio)),
                      {sinking_under(ratio, 4), sinking_under(ratio, 16), stretching_under(ratio, 4),
                       stretching_under(ratio, 16)});
    }
}

// Each trial starts a little farther off, so that the impact falls on every part of a tick.
void measure_speed() {
    constexpr int trials = 100;
    const ShapeDef pellet{.geometry = Circle{0.05_fx}};
    const ShapeDef board{.geometry = Box{0.02_fx, 2}, .density = 1000};
    for (const int speed : {10, 90, 110, 400}) {
        const auto passed = [&](const BodyDef& pellet_def, const BodyDef& board_def) {
            double count = 0;
            for (int trial = 0; trial < trials; ++trial) {
                Stage space = Stage::weightless();
                const double distance = 0.5 + static_cast<double>(speed) * trial / (trials * one_second);
                const BodyId left = space.add(at(-distance, 0), pellet, pellet_def);
                const BodyId right = space.add({}, board, board_def);
                space.run(10);
                count += space.read(left).x > space.read(right).x ? 1 : 0;
            }
            return count;
        };
        const BodyDef shot{.velocity = {speed, 0}};
        print_figures(std::string("Speed ").append(std::to_string(speed)),
                      {passed(shot, {.type = BodyType::static_body}), passed(shot, {}),
                       passed({.velocity = {speed, 0}, .bullet = true}, {}),
                       passed({}, {.type = BodyType::kinematic_body, .velocity = {-speed, 0}})});
    }
}

}  // namespace
}  // namespace instep::test

int main() {
    using namespace instep::test;
    measure_free_motion();
    measure_contacts();
    measure_joints();
    measure_piles();
    measure_mass_ratios();
    measure_speed();
    return 0;
}
