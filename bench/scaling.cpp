#include "scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace scaling {

using namespace instep;

void require(const Status& status) {
    if (!status) {
        fmt::print(stderr, "instep_bench: {}\n", status.error().message);
        std::abort();
    }
}

void run(World& world, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
        world.step();
    }
}

Vec2 grid_point(int index) {
    return {index % 100 * 2, index / 100 * 2};
}

Shelves::Shelves(std::uint32_t rules_number, int count)
    : rules(rules_number),
      size(count),
      awake(require(World::create({.rules = rules}))),
      level(require(awake.create_body({.type = BodyType::static_body}))) {
    for (int stack = 0; stack < size / 2; ++stack) {
        const Vec2 place = grid_point(stack);
        shelves.push_back(require(awake.add_shape(level, {.geometry = Box{1, 0.2_fx}, .offset = place})));
        for (const Fixed height : {0.3_fx, 0.7_fx}) {
            positions.push_back(place + Vec2{0, height});
            boxes.push_back(require(awake.create_body(
                {.position = positions.back(), .shapes = {{.geometry = Box{0.4_fx, 0.4_fx}}}})));
            box_shapes.push_back(awake.shapes(boxes.back()).front());
        }
        const Vec2 middle = place + Vec2{0, 0.5_fx};
        if (stack % 4 == 0) {
            joints.push_back(require(awake.create_joint({.body_a = boxes[boxes.size() - 2],
                                                         .body_b = boxes.back(),
                                                         .anchor = middle,
                                                         .collide = true})));
        } else if (stack % 4 == 1) {
            sensors.push_back(require(
                awake.add_shape(level, {.geometry = Circle{0.3_fx}, .offset = middle, .sensor = true})));
        }
    }
    run(awake, 3);
    asleep = awake;
    run(asleep, 60);
    require(asleep.awake_count() == 0 ? Status{} : Error{"the boxes on the shelves do not fall asleep"});
}

void measure(std::uint32_t rules, int repeats, const std::function<void(const Timing&)>& report) {
    const std::array scenes{Shelves(rules, sizes[0]), Shelves(rules, sizes[1])};
    for (const std::vector<Row>& rows : {call_rows(), step_rows(), worst_case_rows()}) {
        for (const Row& row : rows) {
            if (rules < row.least_rules) {
                continue;
            }
            Timing timing{row.title, row.growth, {}};
            timing.times.fill(std::numeric_limits<double>::infinity());
            for (int repeat = 0; repeat < repeats; ++repeat) {
                for (std::size_t i = 0; i < scenes.size(); ++i) {
                    timing.times[i] = std::min(timing.times[i], row.time(scenes[i]));
                }
            }
            report(timing);
        }
    }
}

}  // namespace scaling
