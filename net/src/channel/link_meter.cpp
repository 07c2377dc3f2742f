#include "channel/link_meter.hpp"

#include <utility>

namespace instep::net {
namespace {

using std::chrono::milliseconds;

std::int64_t whole_milliseconds(Time time) {
    return std::chrono::floor<milliseconds>(time).count();
}

// A span of time that is known modulo 2^16 ms. Rounding and drift can make a short one slightly negative.
milliseconds unwrap_span(std::int64_t span) {
    constexpr std::int64_t most_negative = 1000;
    return milliseconds(
        std::max<std::int64_t>(static_cast<std::uint16_t>(span + most_negative) - most_negative, 0));
}

}  // namespace

void SlidingMinimum::add(std::int64_t value, Time now, Time span) {
    while (!candidates_.empty() && candidates_.back().value >= value) {
        candidates_.pop_back();
    }
    if (candidates_.empty() || candidates_.back().at != now) {
        candidates_.push_back({value, now});
    }
    while (now - candidates_.front().at > span) {
        candidates_.pop_front();
    }
}

std::uint16_t LinkMeter::timestamp(Time now) {
    return static_cast<std::uint16_t>(whole_milliseconds(now));
}

// More jitter takes more samples to see through, but the longer the span, the further the clocks drift apart.
Time LinkMeter::minimum_span() const {
    return std::clamp<Time>(25 * jitter_ + 10 * reordering(), 150ms, 1s);
}

void LinkMeter::on_packet(std::uint64_t number, std::uint16_t sent, Time now) {
    constexpr double max_reordering_ms = 500;
    constexpr double reordering_memory_ms = 10'000;
    const std::int64_t clock = whole_milliseconds(now);
    transit_ += static_cast<std::int16_t>(clock - sent - transit_);
    sent_ = clock - transit_;
    least_unreported_ = unreported_packets_++ == 0 ? transit_ : std::min(least_unreported_, transit_);
    least_transit_.add(transit_, now, minimum_span());

    if (newest_ && number < newest_->number) {
        const auto slower_by = static_cast<double>(transit_ - newest_->transit);
        reordering_ms_ = std::clamp(slower_by, reordering_ms_, max_reordering_ms);
    } else {
        const std::int64_t elapsed = newest_ ? std::max<std::int64_t>(sent_ - newest_->sent, 0) : 0;
        reordering_ms_ /= 1 + static_cast<double>(elapsed) / reordering_memory_ms;
        newest_ = {number, sent_, transit_};
    }
    count_loss(number);
}

// A packet that is overtaken counts as lost in one window and as a surplus in the next, which cancel.
void LinkMeter::count_loss(std::uint64_t number) {
    constexpr std::uint64_t window = 64;
    ++loss_window_count_;
    if (number >= loss_window_start_ + window) {
        const double arrived =
            static_cast<double>(loss_window_count_) / static_cast<double>(number - loss_window_start_);
        const double weight = loss_window_start_ == 0 ? 1.0 : 0.125;
        loss_ += (1 - arrived - loss_) * weight;
        loss_window_start_ = number;
        loss_window_count_ = 0;
    }
}

void LinkMeter::on_report(const std::optional<TimingReport>& report, std::uint64_t stream_end, Time now) {
    constexpr std::size_t max_incomplete = 256;
    if (incomplete_.size() == max_incomplete) {
        incomplete_.pop_back();
    }
    incomplete_.push_back({.sent = sent_, .stream_end = stream_end});
    if (!report) {
        return;
    }
    incomplete_.back().complete_through = report->complete_through;
    outward_age_ = static_cast<std::uint16_t>(sent_ - report->complete_through);
    if (report->least_transit) {
        add_round_trip(unwrap_span(*report->least_transit + transit_));
        path_delay_ = unwrap_span(*report->least_transit + least_transit_.value());
        least_outward_transit_.add(whole_milliseconds(path_delay_) - least_transit_.value(), now,
                                   minimum_span());
    }
}

void LinkMeter::add_round_trip(Time sample) {
    // A frozen loop at either end gives one huge sample, which says nothing about the link.
    if (samples_ > 0) {
        sample = std::min(sample, 2 * round_trip_ + 20ms);
    }
    // A plain mean at first, then the weight of 1/8 that TCP uses.
    samples_ = std::min(samples_ + 1, 8);
    if (samples_ > 1) {
        jitter_ += (std::chrono::abs(sample - round_trip_) - jitter_) / samples_;
    }
    round_trip_ += (sample - round_trip_) / samples_;
}

void LinkMeter::on_stream_received(std::uint64_t offset) {
    for (const Checkpoint& checkpoint : incomplete_) {
        if (checkpoint.stream_end <= offset && (!complete_ || checkpoint.sent >= complete_->sent)) {
            complete_ = checkpoint;
        }
    }
    std::erase_if(incomplete_, [&](const Checkpoint& checkpoint) { return checkpoint.stream_end <= offset; });
}

std::optional<TimingReport> LinkMeter::take_report() {
    if (!newest_) {
        return std::nullopt;
    }
    TimingReport report{.complete_through = static_cast<std::uint16_t>(complete_ ? complete_->sent : sent_)};
    if (std::exchange(unreported_packets_, 0) != 0) {
        report.least_transit = static_cast<std::uint16_t>(least_unreported_);
    }
    return report;
}

// This clock minus the other, in milliseconds. As in NTP, the fastest trips there and back are taken to be
// equally long.
std::int64_t LinkMeter::clock_offset() const {
    return least_transit_.value() - (least_transit_.value() + least_outward_transit_.value()) / 2;
}

Time LinkMeter::last_packet_delay() const {
    return has_round_trip() ? unwrap_span(transit_ - clock_offset()) : round_trip_ / 2;
}

std::optional<InformationAge> LinkMeter::information_age(Time now) const {
    if (!has_round_trip() || !complete_ || !complete_->complete_through) {
        return std::nullopt;
    }
    const std::int64_t offset = clock_offset();
    const std::int64_t clock = whole_milliseconds(now);
    return InformationAge{.outward = unwrap_span(outward_age_ + offset),
                          .inward = unwrap_span(clock - complete_->sent - offset),
                          .round_trip = unwrap_span(clock - *complete_->complete_through)};
}

}  // namespace instep::net
