// How moving bodies carry and shove a character.
#include "character/mover.hpp"

namespace instep::physics::character {
namespace {

/// A body this near to a platform rides on it, m.
constexpr Fixed riding_gap = 0.03_fx;
/// A body that closes no faster than this goes along, m/s.
constexpr Wide max_drift = 0.1_wide;
/// On the ground, a shove goes along the ground unless the cosine between the two is below this.
constexpr Fixed min_shove_cosine = 0.25_fx;

/// Whether a body is neither moving nor apt to.
bool stands_fast(const World& world, BodyId id) {
    const BodyState body = *world.body(id);
    return body.type != BodyType::dynamic_body && !is_moving(body) && !is_kinematic_character(world, id);
}

}  // namespace

bool Mover::blocks_ride(const Hit& hit, Vec2 displacement, const CharacterContact& platform,
                        bool ahead) const {
    const CharacterContact& contact = hit.contact;
    if (contact.body == platform.body) {
        return false;
    }
    const BodyState body = *world_->body(contact.body);
    if (body.type != BodyType::dynamic_body && !is_kinematic_character(*world_, contact.body)) {
        // What moves is left to `make_way`.
        return !ahead || !is_moving(body);
    }
    // What is on top is lifted whatever it weighs, since the platform will not wait.
    const bool lifted = hit.normal.y < 0 && to_local(platform.normal).y > 0 &&
                        dot(displacement, to_local(platform.normal)) > 0 &&
                        (hit.normal.y < -ceiling_sine || dot(Vec2{displacement.x, 0}, hit.normal) >= 0);
    const Vec2 closing = displacement * tick_rate_ - to_local(body.velocity_at(contact.point));
    if (lifted || dot(closing, hit.normal) >= -max_drift) {
        return false;
    }
    if (hit.normal.y > ceiling_sine || gap_to(contact.shape) < -wedged_depth) {
        return true;
    }
    // What is light, or rides too but has yet to get going, is taken along.
    const Result<Proximity> deck = proximity(*world_, platform.shape, contact.shape);
    const Wide mass = world_->mass(contact.body)->mass;
    return !(deck && deck->distance <= riding_gap + def_->skin) && (mass == 0 || mass > def_->mass);
}

void Mover::ride(Vec2 displacement, const CharacterContact& platform, bool ahead) {
    const std::optional<Hit> floor =
        slide(displacement, [&](const Hit& hit) { return blocks_ride(hit, displacement, platform, ahead); });
    if (floor && ground) {
        ground = floor->contact;
    }
}

// Sweeps against a body as it stands, with that body's motion taken off the character's. It meets either the
// shapes that it has passed, or the others.
std::optional<Hit> Mover::swept_intrusion(BodyId id, const Forecast& forecast, Vec2 from, bool passed) const {
    const Vec2 relative = to_local(forecast.before(foot()) - (foot() - position) - from);
    std::optional<Hit> hit = sweep(from, relative, [&](const Hit& found) {
        return found.contact.body == id && has_passed(found.contact.shape) == passed;
    });
    if (hit) {
        hit->distance = (-dot(relative, hit->normal) * hit->rest).to_fixed();
    }
    return hit;
}

// Against a body that turns, that sweep is exact only for the capsule's lower end.
std::optional<Hit> Mover::turned_intrusion(BodyId id, const Forecast& forecast) const {
    const Probe turned{.geometry = capsule_of(*def_, def_->skin, inverse(forecast.turn) * frame_),
                       .position = within_range(forecast.before(position))};
    for (const Proximity& found : *nearby(*world_, turned, -Wide{clearance}, filter_)) {
        if (found.body == id && found.facing && !is_one_way(found.shape) && !ignores(found.shape, id)) {
            return Hit{.contact = {found.shape, id, found.point, found.normal},
                       .distance = -found.distance.to_fixed()};
        }
    }
    return std::nullopt;
}

// How a body will reach into the skin, with the depth as the hit's distance.
std::optional<Hit> Mover::intrusion(BodyId id, const BodyState& body, Vec2 from) const {
    const Forecast forecast(body, tick_rate_);
    std::optional<Hit> hit = swept_intrusion(id, forecast, from, false);
    if (!hit && !passed_.empty()) {
        hit = swept_intrusion(id, forecast, takeoff_, true);
    }
    if (!hit && body.type == BodyType::kinematic_body && body.angular_velocity != 0) {
        hit = turned_intrusion(id, forecast);
    }
    if (hit) {
        hit->normal = to_local(rotate(forecast.turn, hit->contact.normal));
    }
    return hit;
}

void Mover::yield_to(const Hit& intrusion) {
    const Vec2 normal = intrusion.normal;
    Vec2 direction = normal;
    if (walkable(normal)) {
        direction = {0, 1};
        ground = intrusion.contact;
    } else {
        const Vec2 tangent = ground ? perpendicular(ground_normal()) : Vec2{};
        direction = abs(dot(tangent, normal)) > min_shove_cosine ? tangent : normal;
        record_contact(intrusion);
    }
    const Wide shove = (intrusion.distance + clearance) / dot(direction, normal);
    slide((direction * shove).to_vec2(),
          [&](const Hit& hit) { return stands_fast(*world_, hit.contact.body); });
}

void Mover::make_way(Vec2 from) {
    const Fixed reach = def_->height / 2 + def_->skin;
    for (int pass = 0; pass < max_recoveries; ++pass) {
        const Bounds bounds{{min(from.x, position.x) - reach, min(from.y, position.y) - reach},
                            {max(from.x, position.x) + reach, max(from.y, position.y) + reach}};
        // A dynamic body shoves no character here. But one that lands on a heavy body must not stop that.
        std::vector<BodyId> bodies =
            bodies_approaching(*world_, bounds, def_->filter,
                               ground || def_->top_down ? std::nullopt : std::optional{def_->mass});
        // The ground has the last word, so that nothing pushes the character through it.
        if (const auto own = std::find(bodies.begin(), bodies.end(), ground ? ground->body : BodyId{});
            own != bodies.end()) {
            std::rotate(own, own + 1, bodies.end());
        }
        const Vec2 before = position;
        for (const BodyId id : bodies) {
            const BodyState body = *world_->body(id);
            const std::optional<Hit> hit = id == filter_.ignore ? std::nullopt : intrusion(id, body, from);
            if (hit && (body.type == BodyType::kinematic_body || walkable(hit->normal))) {
                yield_to(*hit);
            }
        }
        if (distance(before, position) <= clearance) {
            return;
        }
    }
}

}  // namespace instep::physics::character
