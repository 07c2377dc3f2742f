#pragma once

#include <instep/core/world.hpp>

#include <array>
#include <functional>
#include <string>
#include <vector>

// Times each call of a world, and each phase of its step, at two sizes that differ by a factor of ten.
namespace scaling {

/// A level of shelves, each with two boxes stacked on it. One stack in four is hinged, and another stands in
/// a sensor. A larger scene begins with all of a smaller one.
struct Shelves {
    Shelves(std::uint32_t rules, int count);

    std::uint32_t rules;
    /// How many boxes there are.
    int size;
    /// The scene just after it was made, and once all of it sleeps.
    instep::World awake;
    instep::World asleep;
    instep::BodyId level;
    std::vector<instep::BodyId> boxes;
    std::vector<instep::Vec2> positions;
    std::vector<instep::ShapeId> box_shapes;
    std::vector<instep::ShapeId> shelves;
    std::vector<instep::ShapeId> sensors;
    std::vector<instep::JointId> joints;
};

/// How the work that a row asks for grows with the size.
enum class Growth { constant, linear };

struct Row {
    std::string title;
    Growth growth;
    /// Sets up a run at the scene's size and under its rules, and gives the milliseconds of what is timed.
    std::function<double(const Shelves&)> time;
    std::uint32_t least_rules = 1;
};

struct Timing {
    std::string title;
    Growth growth;
    /// In milliseconds, at each of the sizes.
    std::array<double, 2> times;
};

inline constexpr std::array sizes{2000, 20'000};

std::vector<Row> call_rows();
std::vector<Row> step_rows();
std::vector<Row> worst_case_rows();

/// Times every row that the rules allow, and hands over each as it is done.
void measure(std::uint32_t rules, int repeats, const std::function<void(const Timing&)>& report);

/// Ends the program if a call was refused, since the time of a refusal would mean nothing.
void require(const instep::Status& status);

template <class T>
T require(instep::Result<T> result) {
    if (!result) {
        require(instep::Status(result.error()));
    }
    return std::move(*result);
}

void run(instep::World& world, int ticks);

/// A point of a grid that is 100 wide, with 2 m between neighbours.
instep::Vec2 grid_point(int index);

}  // namespace scaling
