#include "play/clock_sync.hpp"

#include <cmath>

namespace instep::net {
namespace {

// Errors are judged in ticks, or in frames of a 60 Hz display where ticks are shorter than those.
double ticks_per_frame(double ticks_per_second) {
    return std::max(ticks_per_second / 60, 1.0);
}

}  // namespace

void ClockSync::observe(const Observation& host, double ticks_per_second, Time now) {
    const double frame = ticks_per_frame(ticks_per_second);
    const double target = host.running ? host.position + host.one_way - host.lag : host.position;
    const double error = target - position_;
    error_ += (error - error_) / 8;
    // Beyond this, a change of speed would take too long to mend the error.
    const double jump_threshold = 4 * frame;
    const bool has_started = host.running && !running_ && std::abs(error) > 1.5 * frame;
    const bool far_off =
        host.running ? std::abs(error_) > jump_threshold : std::abs(error) > jump_threshold + host.lag;
    if (!synchronised_ || has_started || far_off) {
        position_ = std::max(target, 0.0);
        error_ = 0;
    } else if (!host.running) {
        error_ = 0;
    }
    ahead_ = host.running ? -host.lag - error_ : position_ - host.position;
    host_position_ = host.position;
    running_ = host.running;
    synchronised_ = true;
    heard_at_ = now;
}

void ClockSync::advance(Time elapsed, double ticks_per_second, Time now) {
    if (!synchronised_ || now - heard_at_ > 1s) {
        return;
    }
    const double nominal = seconds(elapsed) * ticks_per_second;
    if (running_) {
        // A proportional-integral controller. The integral learns the drift between the two clocks, and
        // ignores the part of an error that is too large to be drift.
        const double error_frames = error_ / ticks_per_frame(ticks_per_second);
        drift_ =
            std::clamp(drift_ + 0.012 * std::clamp(error_frames, -0.4, 0.4) * seconds(elapsed), -0.03, 0.03);
        // Nobody sees 5% of speed. An error of over two frames comes from a change of the link or of the
        // input delay, and may take 20%.
        const double frames_off = std::abs(error_frames);
        const double stretch =
            std::min(0.03 * frames_off, 0.05) + std::clamp(0.15 * (frames_off - 2), 0.0, 0.15);
        const double correction = std::copysign(std::min(nominal * stretch, std::abs(error_)), error_);
        position_ += nominal * (1 + drift_) + correction;
        error_ -= correction;
    } else if (position_ < host_position_) {
        position_ = std::min(position_ + nominal, host_position_);
    }
}

}  // namespace instep::net
