#include "draw/body_tracks.hpp"

#include <algorithm>

namespace instep {
namespace physics::drawing {
namespace {

/// One body in the worlds before and after a tick.
class BodyMotion {
public:
    BodyMotion(const World& previous, const World& current, BodyId body, Fixed teleport_distance)
        : now_(*current.body(body)), from_{now_.center, Angle::from_radians(now_.angle)} {
        if (now_.type == BodyType::static_body || current.tick() < previous.tick() ||
            !previous.contains(body)) {
            return;
        }
        const BodyState before = *previous.body(body);
        // The centre of mass itself shifts when the shapes change.
        const Vec2 center = before.position == now_.position && before.angle == now_.angle
                                ? now_.center
                                : before.to_world(now_.to_local(now_.center));
        const Wide speed = max(length(before.velocity), length(now_.velocity));
        const Wide reach = speed * (current.tick() - previous.tick()) / current.settings().tick_rate;
        is_teleport_ = distance(center, now_.center) > reach + teleport_distance;
        if (!is_teleport_) {
            from_ = {center, Angle::from_radians(before.angle)};
        }
    }

    [[nodiscard]] bool is_teleport() const { return is_teleport_; }
    [[nodiscard]] bool is_static() const { return now_.type == BodyType::static_body; }

    [[nodiscard]] CenterPose at(Fixed fraction) const {
        return {lerp(from_.center, now_.center, fraction), lerp(from_.angle, angle(), fraction)};
    }

    /// Where the origin is if the body has this pose.
    [[nodiscard]] Vec2 origin_at(const CenterPose& pose) const {
        const Vec2 arm = now_.position - now_.center;
        return pose.center +
               (pose.angle == angle() ? arm : rotate(Rotation::from(pose.angle - angle()), arm));
    }

    [[nodiscard]] Fixed radians_at(const CenterPose& pose) const {
        return pose.angle == angle() ? now_.angle : pose.angle.radians();
    }

private:
    [[nodiscard]] Angle angle() const { return Angle::from_radians(now_.angle); }

    BodyState now_;
    CenterPose from_;
    bool is_teleport_ = false;
};

/// The share of an error that is left after some time.
Fixed decay(std::chrono::nanoseconds elapsed, std::chrono::nanoseconds smoothing) {
    return smoothing.count() > 0
               ? exp(-Fixed::ratio(std::max<std::int64_t>(elapsed.count(), 0), smoothing.count()))
               : Fixed{};
}

/// It rounds toward zero, so that an error ends.
Fixed shrink(Fixed error, Fixed share) {
    return Fixed::from_raw(
        static_cast<std::int32_t>(std::int64_t{error.raw()} * share.raw() / Fixed(1).raw()));
}

CenterPose shrink(const CenterPose& error, Fixed share) {
    return {{shrink(error.center.x, share), shrink(error.center.y, share)},
            Angle::from_radians(shrink(error.angle.radians(), share))};
}

}  // namespace
}  // namespace physics::drawing

using physics::drawing::BodyMotion;
using physics::drawing::BodyTracks;
using physics::drawing::CenterPose;
using physics::drawing::Track;

/// A rollback changes where a body was in the last frame. The difference is added to its error, which is
/// drawn on top of its pose and decays: so the picture goes on from where it was.
class BodyViews::Implementation {
public:
    explicit Implementation(const ViewOptions& options) : options_(options), tracks_(options) {}

    void observe(const World& previous, const World& current, std::uint32_t tick) {
        if (tick == 0) {
            return;
        }
        go_back_to(tick - 1);
        if (tracks_.tick() != tick - 1) {
            tracks_.follow(previous, tick - 1);
        }
        if (current.tick() < previous.tick()) {
            tracks_.destroy_all(tick);
        }
        tracks_.follow(current, tick);
        for (const BodyId body : current.moved_bodies()) {
            if (motion_of(previous, current, body).is_teleport()) {
                tracks_.living()[body.index].teleported = tick;
                tracks_.living()[body.index].snap();
            }
        }
        if (tick == shown_tick_) {
            for (Track& track : tracks_.living()) {
                if (was_shown(track)) {
                    correct(track, motion_of(previous, current, track.body), shown_fraction_);
                }
            }
        }
    }

    std::span<const BodyView> update(const World& previous, const World& current, std::uint32_t tick,
                                     Fixed fraction, std::chrono::nanoseconds elapsed) {
        go_back_to(tick);
        tracks_.follow(current, tick);
        const Fixed share = physics::drawing::decay(elapsed, options_.smoothing);
        views_.clear();
        for (Track& track : tracks_.living()) {
            if (track.id == 0) {
                continue;
            }
            const BodyMotion motion = motion_of(previous, current, track.body);
            // Predictions were taken back and not made again, as on a pause.
            if (tick < shown_tick_ && was_shown(track)) {
                correct(track, motion, fraction);
            }
            track.frame = frame_ + 1;
            track.shown = motion.at(fraction);
            track.error = physics::drawing::shrink(track.error, share);
            const CenterPose pose{track.shown.center + track.error.center,
                                  track.shown.angle + track.error.angle};
            views_.push_back({track.id, track.body, motion.origin_at(pose), motion.radians_at(pose)});
        }
        ++frame_;
        shown_tick_ = tick;
        shown_fraction_ = fraction;
        return views_;
    }

    [[nodiscard]] const BodyView* find(BodyId body) const {
        const auto found = std::partition_point(views_.begin(), views_.end(),
                                                [&](const BodyView& view) { return view.body < body; });
        return found != views_.end() && found->body == body ? &*found : nullptr;
    }

    void reset() {
        tracks_.clear();
        views_.clear();
    }

private:
    [[nodiscard]] BodyMotion motion_of(const World& previous, const World& current, BodyId body) const {
        return {previous, current, body, options_.teleport_distance};
    }

    [[nodiscard]] bool was_shown(const Track& track) const { return track.frame == frame_; }

    static void correct(Track& track, const BodyMotion& motion, Fixed fraction) {
        const CenterPose pose = motion.at(fraction);
        if (!motion.is_static()) {
            track.error.center += track.shown.center - pose.center;
            track.error.angle += track.shown.angle - pose.angle;
        }
        track.shown = pose;
    }

    void go_back_to(std::uint32_t tick) {
        const std::uint32_t newest = tracks_.tick().value_or(tick);
        if (newest > tick && newest - tick > physics::drawing::track_memory) {
            tracks_.clear();
        } else if (newest > tick) {
            tracks_.undo_from(tick + 1);
        }
    }

    ViewOptions options_;
    BodyTracks tracks_;
    std::vector<BodyView> views_;
    // Counts from 1, since a track's 0 is no frame.
    std::uint64_t frame_ = 1;
    std::uint32_t shown_tick_ = 0;
    Fixed shown_fraction_;
};

BodyViews::BodyViews(const ViewOptions& options)
    : implementation_(std::make_unique<Implementation>(options)) {}
BodyViews::BodyViews(BodyViews&& other) noexcept = default;
BodyViews& BodyViews::operator=(BodyViews&& other) noexcept = default;
BodyViews::~BodyViews() = default;

void BodyViews::observe(const World& previous, const World& current, std::uint32_t tick) {
    implementation_->observe(previous, current, tick);
}

std::span<const BodyView> BodyViews::update(const World& previous, const World& current, std::uint32_t tick,
                                            Fixed fraction, std::chrono::nanoseconds elapsed) {
    return implementation_->update(previous, current, tick, clamp(fraction, 0, 1), elapsed);
}

const BodyView* BodyViews::find(BodyId body) const {
    return implementation_->find(body);
}

void BodyViews::reset() {
    implementation_->reset();
}

}  // namespace instep
