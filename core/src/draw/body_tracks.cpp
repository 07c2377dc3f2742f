#include "draw/body_tracks.hpp"

#include <algorithm>

namespace instep::physics::drawing {
namespace {

/// How much earlier or later a body without a unique tag may be created again, in ticks.
constexpr std::uint32_t max_creation_shift = 4;
/// How many like bodies are compared with a new one.
constexpr int max_candidates = 256;

/// How far apart two bodies begin, and drift in a tenth of a second.
Fixed separation(const Track& a, const Track& b) {
    return distance(a.first_position, b.first_position) + distance(a.first_velocity, b.first_velocity) / 10;
}

}  // namespace

BodyTracks::Key BodyTracks::key_of(const Track& track) const {
    if (has_unique_tag(track)) {
        return {track.tag, {}, {}, {}, 0};
    }
    return {track.tag, track.mass, track.first_position.x, track.first_position.y, track.created};
}

BodyTracks::Undone::iterator BodyTracks::find_undone(const Track& created) {
    // Most rollbacks change nothing about most bodies.
    if (const auto same = undone_.lower_bound(key_of(created));
        same != undone_.end() && same->first == key_of(created) &&
        (has_unique_tag(created) || same->second.first_velocity == created.first_velocity)) {
        return same;
    }
    auto best = undone_.end();
    if (has_unique_tag(created)) {
        return best;
    }
    const Fixed reach = options_.teleport_distance;
    std::pair least(reach, max_creation_shift + 1);
    auto next =
        undone_.lower_bound({created.tag, created.mass, created.first_position.x - reach, Fixed::min(), 0});
    const Key last{created.tag, created.mass, created.first_position.x + reach, Fixed::max(), UINT32_MAX};
    for (int count = 0; count < max_candidates && next != undone_.end() && next->first <= last;
         ++count, ++next) {
        const Track& other = next->second;
        const std::uint32_t shift =
            std::max(other.created, created.created) - std::min(other.created, created.created);
        if (const std::pair cost(separation(other, created), shift);
            shift <= max_creation_shift && cost < least) {
            least = cost;
            best = next;
        }
    }
    return best;
}

Track BodyTracks::create(const World& world, BodyId body, std::uint32_t tick) {
    const BodyState state = *world.body(body);
    Track track{.body = body,
                .created = tick,
                .tag = state.tag,
                .mass = world.mass(body)->mass,
                .first_position = state.position,
                .first_velocity = state.velocity};
    const auto earlier = find_undone(track);
    if (earlier == undone_.end()) {
        track.id = ++last_id_;
        return track;
    }
    track.id = earlier->second.id;
    track.frame = earlier->second.frame;
    track.shown = earlier->second.shown;
    track.error = earlier->second.error;
    undone_.erase(earlier);
    return track;
}

void BodyTracks::destroy(Track& track, std::uint32_t tick) {
    if (track.id != 0) {
        track.destroyed = tick;
        destroyed_.push_back(std::exchange(track, {}));
    }
}

void BodyTracks::destroy_all(std::uint32_t tick) {
    for (Track& track : living_) {
        destroy(track, tick);
    }
}

void BodyTracks::follow(const World& world, std::uint32_t tick) {
    const std::vector<BodyId> bodies = world.bodies();
    living_.resize(std::max<std::size_t>(living_.size(), bodies.empty() ? 0 : bodies.back().index + 1));
    auto body = bodies.begin();
    for (std::uint32_t index = 0; index < living_.size(); ++index) {
        const BodyId now = body != bodies.end() && body->index == index ? *body++ : BodyId{};
        if (Track& track = living_[index]; track.body != now) {
            destroy(track, tick);
            // Those of the first world count as older than any rollback.
            track = now ? create(world, now, tick_ ? tick : 0) : Track{};
        }
    }
    if (tick_ && *tick_ / track_memory != tick / track_memory) {
        const std::uint32_t oldest = tick - std::min(tick, track_memory);
        std::erase_if(destroyed_, [&](const Track& track) { return track.destroyed < oldest; });
        std::erase_if(undone_, [&](const auto& entry) { return entry.second.created < oldest; });
    }
    tick_ = tick;
}

void BodyTracks::undo_from(std::uint32_t tick) {
    const auto undo = [&](Track track) {
        if (track.teleported >= tick) {
            track.snap();
        }
        if (track.created >= tick) {
            undone_.emplace(key_of(track), track);
        } else {
            living_[track.body.index] = track;
        }
    };
    for (Track& track : living_) {
        if (track.id != 0 && std::max(track.created, track.teleported) >= tick) {
            undo(std::exchange(track, {}));
        }
    }
    for (; !destroyed_.empty() && destroyed_.back().destroyed >= tick; destroyed_.pop_back()) {
        undo(destroyed_.back());
    }
    tick_ = tick - 1;
}

void BodyTracks::clear() {
    tick_.reset();
    living_.clear();
    destroyed_.clear();
    undone_.clear();
}

}  // namespace instep::physics::drawing
