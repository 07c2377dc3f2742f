#include <instep/core/convert.hpp>

#include <algorithm>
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

// The chain or the polygons of the first body, after its craters.
std::vector<Shape> last_terrain(const Scene& scene) {
    std::vector<Shape> pieces = scene.bodies.front().shapes;
    for (const Crater& crater : scene.craters) {
        for (const std::size_t piece : crater.removed) {
            pieces[piece].points.clear();
        }
        pieces.insert(pieces.end(), crater.added.begin(), crater.added.end());
    }
    return pieces;
}

// From a point to a chain or a polygon; less than 0 below the one or inside the other.
double signed_distance(const Shape& shape, Point point) {
    const bool is_chain = shape.form == Form::chain;
    double nearest = HUGE_VAL;
    bool is_inside = false;
    for (std::size_t i = is_chain ? 1 : 0; i < shape.points.size(); ++i) {
        const Point from = point_of(i == 0 ? shape.points.back() : shape.points[i - 1]) - point;
        const Point to = point_of(shape.points[i]) - point;
        const double share = std::clamp((from / (from - to)).real(), 0.0, 1.0);
        nearest = std::min(nearest, std::abs(from + share * (to - from)));
        if ((from.real() < 0) != (to.real() < 0) &&
            std::lerp(from.imag(), to.imag(), from.real() / (from - to).real()) > 0) {
            is_inside = !is_inside;
        }
    }
    return is_inside ? -nearest : nearest;
}

// How far the deepest circle, or end of a capsule, is in the terrain.
double deepest_sinking(const Scene& scene, Engine& engine) {
    const std::vector<Shape> terrain = last_terrain(scene);
    double deepest = 0;
    for (std::size_t i = 1; i < scene.bodies.size(); ++i) {
        const Body& body = scene.bodies[i];
        const Shape& shape = body.shapes.front();
        if (shape.form == Form::polygon) {
            continue;
        }
        for (const Vec2 end : shape.form == Form::circle ? std::vector<Vec2>(1) : shape.points) {
            const Point centre = carried(scene, engine, i, body.position + end);
            for (const Shape& piece : terrain) {
                deepest = std::max(deepest, to_double(shape.radius) - signed_distance(piece, centre));
            }
        }
    }
    return deepest;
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
        case Quality::sinking:
            return 1000 * deepest_sinking(scene, engine);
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
        case Quality::sinking:
            return "deepest in the ground, mm";
        default:
            return "mean distance to a hit, m";
    }
}

}  // namespace bench
