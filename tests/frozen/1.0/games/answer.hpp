#pragma once

#include <instep/core/character.hpp>
#include <instep/core/queries.hpp>

#include <bit>
#include <concepts>

namespace cross {

/// Folds what a call returned into 64 bits. Members are listed here and not taken from `fields`, so that a
/// later release may add some. Errors count without their messages, which may be reworded.
class Answer {
public:
    template <class... Values>
    void add(const Values&... values) {
        (one(values), ...);
    }

    std::uint64_t digest = 0;

private:
    template <class T>
    requires std::integral<T> || std::is_enum_v<T>
    void one(T number) {
        digest = std::rotl(digest ^ static_cast<std::uint64_t>(number), 23) * 0x9e3779b97f4a7c15 + 1;
    }

    template <class T>
    void one(const std::optional<T>& maybe) {
        one(maybe.has_value());
        if (maybe) {
            one(*maybe);
        }
    }

    template <class T>
    void one(const instep::Result<T>& result) {
        one(result.ok());
        if (result) {
            one(*result);
        }
    }

    template <class T>
    void one(const std::vector<T>& items) {
        one(items.size());
        for (const T& item : items) {
            one(item);
        }
    }

    template <class Kind>
    void one(instep::Handle<Kind> id) {
        add(id.index, id.generation);
    }

    void one(const instep::Status& status) { one(status.ok()); }
    void one(instep::Fixed number) { one(number.raw()); }
    void one(instep::Wide number) { one(number.raw()); }
    void one(instep::Vec2 v) { add(v.x, v.y); }
    void one(instep::WideVec2 v) { add(v.x, v.y); }
    void one(const instep::Bounds& box) { add(box.lower, box.upper); }
    void one(const instep::Mass& mass) { add(mass.mass, mass.inertia, mass.center); }
    void one(const instep::JointLimits& limits) { add(limits.lower, limits.upper); }
    void one(const instep::Motor& motor) { add(motor.speed, motor.max_force); }
    void one(const instep::Spring& spring) { add(spring.hertz, spring.damping); }
    void one(const instep::ShapePair& pair) { add(pair.shape_a, pair.shape_b, pair.body_a, pair.body_b); }
    void one(const instep::HitEvent& hit) { add(hit.pair, hit.point, hit.normal, hit.speed); }
    void one(const instep::SensorEvent& e) { add(e.sensor, e.visitor, e.sensor_body, e.visitor_body); }
    void one(const instep::BreakEvent& e) { add(e.joint, e.body_a, e.body_b, e.tag); }
    void one(const instep::CharacterContact& c) { add(c.shape, c.body, c.point, c.normal); }
    void one(const instep::Polygon& polygon) { add(polygon.corners, polygon.radius); }

    void one(const instep::CastHit& hit) {
        add(hit.shape, hit.body, hit.point, hit.normal, hit.position, hit.distance, hit.fraction);
    }

    void one(const instep::Proximity& p) {
        add(p.shape, p.body, p.distance, p.normal, p.point, p.other_point, p.facing);
    }

    void one(const instep::Contact& c) {
        add(c.pair, c.normal, c.point_count, c.friction, c.restitution, c.touching, c.normal_impulse,
            c.friction_impulse);
        for (std::uint32_t i = 0; i < c.point_count; ++i) {
            add(c.points[i].position, c.points[i].penetration);
        }
    }

    void one(const instep::BodyState& b) {
        add(b.type, b.position, b.angle, b.center, b.velocity, b.angular_velocity, b.linear_damping,
            b.angular_damping, b.gravity_scale, b.fixed_rotation, b.bullet, b.can_sleep, b.awake, b.tag);
        add(b.to_world({300, -200}), b.to_local(b.center + instep::Vec2{1, 2}), b.velocity_at(b.position));
    }

    void one(const instep::JointState& j) {
        add(j.type, j.body_a, j.body_b, j.anchor_a, j.anchor_b, j.axis, j.coordinate, j.rest, j.limits,
            j.motor, j.spring, j.max_force, j.break_force, j.break_torque, j.force, j.torque, j.collide,
            j.tag);
    }

    void one(const instep::ShapeState& s) {
        const instep::ShapeDef& d = s.def;
        add(s.body, s.bounds, d.offset, d.angle, d.density, d.friction, d.restitution, d.surface_speed,
            d.one_way, d.sensor, d.filter.category, d.filter.mask, d.filter.group, d.tag, d.geometry.index());
        if (const auto* circle = std::get_if<instep::Circle>(&d.geometry)) {
            add(circle->radius);
        } else if (const auto* polygon = std::get_if<instep::Polygon>(&d.geometry)) {
            add(*polygon);
        } else if (const auto* capsule = std::get_if<instep::Capsule>(&d.geometry)) {
            add(capsule->a, capsule->b, capsule->radius);
        } else if (const auto* segment = std::get_if<instep::Segment>(&d.geometry)) {
            add(segment->a, segment->b);
        } else if (const auto* link = std::get_if<instep::ChainLink>(&d.geometry)) {
            add(link->a, link->b, link->before, link->after);
        } else if (const auto* plane = std::get_if<instep::Plane>(&d.geometry)) {
            add(plane->normal);
        }
    }
};

}  // namespace cross
