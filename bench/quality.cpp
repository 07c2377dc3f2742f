#include <instep/core/convert.hpp>

#include <cmath>
#include <complex>

#include "measure.hpp"

namespace bench {
namespace {

using Point = std::complex<double>;

Point point_of(Vec2 v) {
    return {to_double(v.x), to_double(v.y)};
}

// Where a body has carried the point that began at `start`.
Point carried(const Scene& scene, Engine& engine, std::size_t body, Vec2 start) {
    const Pose pose = engine.pose(body);
    return Point{pose.x, pose.y} +
           point_of(start - scene.bodies[body].position) * std::polar(1.0, pose.angle);
}

double largest_shift(const Scene& scene, Engine& engine) {
    double largest = 0;
    for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
        const Vec2 start = scene.bodies[i].position;
        largest = std::max(largest, std::abs(carried(scene, engine, i, start) - point_of(start)));
    }
    return largest;
}

double mean_overlap(const Scene& scene, Engine& engine) {
    std::vector<std::pair<Point, double>> circles;
    Times overlaps;
    for (std::size_t i = 0; i < scene.bodies.size(); ++i) {
        const Body& body = scene.bodies[i];
        if (body.shapes.front().form != Form::circle) {
            continue;
        }
        const Point centre = carried(scene, engine, i, body.position);
        const double radius = to_double(body.shapes.front().radius);
        for (const auto& [other_centre, other_radius] : circles) {
            const double overlap = radius + other_radius - std::sqrt(std::norm(centre - other_centre));
            if (overlap > 0) {
                overlaps.push_back(overlap);
            }
        }
        circles.emplace_back(centre, radius);
    }
    return overlaps.empty() ? 0 : mean(overlaps);
}

double widest_joint(const Scene& scene, Engine& engine) {
    double widest = 0;
    for (const Joint& joint : scene.joints) {
        widest = std::max(widest, std::abs(carried(scene, engine, joint.a, joint.anchor) -
                                           carried(scene, engine, joint.b, joint.anchor)));
    }
    return widest;
}

double mean_ray_length(const Scene& scene, Engine& engine) {
    Times lengths;
    for (const Ray& ray : scene.rays) {
        lengths.push_back(engine.cast(ray) * std::abs(point_of(ray.to - ray.from)));
    }
    return mean(lengths);
}

}  // namespace

double quality_of(const Scene& scene, Engine& engine) {
    switch (scene.quality) {
        case Quality::sag:
            return 1000 * largest_shift(scene, engine);
        case Quality::overlap:
            return 1000 * mean_overlap(scene, engine);
        case Quality::joint_gap:
            return 1000 * widest_joint(scene, engine);
        default:
            return mean_ray_length(scene, engine);
    }
}

std::string describe(Quality quality) {
    switch (quality) {
        case Quality::sag:
            return "largest sag, mm";
        case Quality::overlap:
            return "mean overlap of circles, mm";
        case Quality::joint_gap:
            return "widest joint, mm";
        default:
            return "mean distance to a hit, m";
    }
}

}  // namespace bench
