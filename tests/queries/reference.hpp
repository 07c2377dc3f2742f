#pragma once

#include <instep/core/convert.hpp>
#include <instep/core/queries.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>
#include <vector>

// Geometry in floating point, by brute force and by other methods than the engine's.
namespace reference {

using Point = std::complex<double>;

inline Point point_of(instep::Vec2 v) {
    return {to_double(v.x), to_double(v.y)};
}
inline instep::Vec2 vec2_of(Point p) {
    return {instep::from_double(p.real()), instep::from_double(p.imag())};
}
inline double inner(Point a, Point b) {
    return a.real() * b.real() + a.imag() * b.imag();
}
inline double outer(Point a, Point b) {
    return a.real() * b.imag() - a.imag() * b.real();
}
inline double size_of(Point p) {
    return std::sqrt(inner(p, p));
}

/// A convex core with a skin; or a plane through its one corner.
struct Figure {
    std::vector<Point> corners;
    double radius = 0;
    std::optional<Point> plane;
    bool link = false;

    [[nodiscard]] Figure moved(Point way) const {
        Figure figure = *this;
        for (Point& corner : figure.corners) {
            corner += way;
        }
        return figure;
    }

    /// The farthest that it reaches along a unit vector.
    [[nodiscard]] double reach(Point direction) const {
        double most = inner(corners[0], direction);
        for (const Point corner : corners) {
            most = std::max(most, inner(corner, direction));
        }
        return most + radius;
    }
};

inline Figure figure_of(const instep::Geometry& geometry, Point origin, Point turn) {
    using namespace instep;
    Figure figure;
    std::vector<Vec2> corners{Vec2{}};
    if (const auto* circle = std::get_if<Circle>(&geometry)) {
        figure.radius = to_double(circle->radius);
    } else if (const auto* box = std::get_if<Box>(&geometry)) {
        const Vec2 half{box->width / 2, box->height / 2};
        corners = {-half, {half.x, -half.y}, half, {-half.x, half.y}};
        figure.radius = to_double(box->radius);
    } else if (const auto* polygon = std::get_if<Polygon>(&geometry)) {
        corners = polygon->corners;
        figure.radius = to_double(polygon->radius);
    } else if (const auto* capsule = std::get_if<Capsule>(&geometry)) {
        corners = {capsule->a, capsule->b};
        figure.radius = to_double(capsule->radius);
    } else if (const auto* segment = std::get_if<Segment>(&geometry)) {
        corners = {segment->a, segment->b};
    } else if (const auto* link = std::get_if<ChainLink>(&geometry)) {
        corners = {link->a, link->b};
        figure.link = true;
    } else {
        const Point normal = point_of(std::get<Plane>(geometry).normal) * turn;
        figure.plane = normal / size_of(normal);
    }
    for (const Vec2 corner : corners) {
        figure.corners.push_back(origin + point_of(corner) * turn);
    }
    return figure;
}

inline Figure figure_of(const instep::Probe& probe) {
    return figure_of(probe.geometry, point_of(probe.position), std::polar(1.0, to_double(probe.angle)));
}

inline Figure figure_of(const instep::World& world, instep::ShapeId id) {
    const instep::ShapeState shape = *world.shape(id);
    const instep::BodyState body = *world.body(shape.body);
    const Point turn = Point(body.rotation.cos_raw, body.rotation.sin_raw) * 0x1p-30;
    return figure_of(shape.def.geometry, point_of(body.position) + point_of(shape.def.offset) * turn, turn);
}

/// The gap between the shadows of B and A on a unit vector that points from B to A.
inline double gap_along(const Figure& b, const Figure& a, Point direction) {
    return -a.reach(-direction) - b.reach(direction);
}

/// The signed distance, as the widest gap over every direction that can be the widest.
inline double gap(const Figure& b, const Figure& a) {
    if (b.plane) {
        return gap_along(b, a, *b.plane);
    }
    double widest = -1e9;
    const auto consider = [&](Point direction) {
        const Point unit = direction == Point{} ? Point{0, 1} : direction / size_of(direction);
        widest = std::max(widest, gap_along(b, a, unit));
    };
    for (const Figure* figure : {&a, &b}) {
        for (std::size_t i = 0; i < figure->corners.size(); ++i) {
            const Point side = figure->corners[(i + 1) % figure->corners.size()] - figure->corners[i];
            consider(side * Point{0, 1});
            consider(side * Point{0, -1});
        }
    }
    for (const Point one : a.corners) {
        for (const Point other : b.corners) {
            consider(one - other);
        }
    }
    return widest;
}

inline double gap(const Figure& figure, Point point) {
    return gap(figure, Figure{{point}});
}

/// The least gap that A has to B on its way. The gap is convex along a line, so a golden-section search finds
/// it.
inline double least_gap(const Figure& b, const Figure& a, Point way) {
    const auto at = [&](double share) { return gap(b, a.moved(way * share)); };
    double low = 0;
    double high = 1;
    double probe = 1 / std::numbers::phi;
    double least = at(probe);
    while ((high - low) * size_of(way) > 1e-6) {
        const bool above = high - probe > probe - low;
        const double next = probe + ((above ? high : low) - probe) * (2 - std::numbers::phi);
        if (const double value = at(next); value < least) {
            (above ? low : high) = probe;
            probe = next;
            least = value;
        } else {
            (above ? high : low) = next;
        }
    }
    return least;
}

/// A quick proof that A passes B at more than a metre.
inline bool passes_far(const Figure& b, const Figure& a, Point way) {
    const Point side = way * Point{0, 1} / size_of(way);
    return !b.plane && std::max(gap_along(b, a, side), gap_along(b, a, -side)) > 1;
}

}  // namespace reference
