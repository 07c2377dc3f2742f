#include "channel/congestion_control.hpp"

#include <cmath>

#include <instep/net/transport.hpp>

namespace instep::net {

void RateMeter::advance(Time elapsed) {
    sum_ /= 1 + seconds(elapsed) / seconds(memory);
}

void DeliveryRate::add(const Feedback& feedback, std::uint16_t timestamp) {
    constexpr std::size_t max_samples = 256;
    if (!samples_.empty() && feedback.bytes_received <= samples_.back().bytes) {
        return;
    }
    samples_.push_back({timestamp, feedback.bytes_received});
    const auto age = [&](const Sample& sample) {
        return std::chrono::milliseconds(static_cast<std::uint16_t>(timestamp - sample.timestamp));
    };
    // Jitter moves bytes across the ends of the span, so more of it takes a longer span.
    const Time span = 100ms + 2 * feedback.reordering;
    while (samples_.size() > max_samples || age(samples_.front()) > span + 1s ||
           (samples_.size() > 2 && age(samples_[1]) >= span)) {
        samples_.pop_front();
    }
}

std::optional<double> DeliveryRate::rate() const {
    if (samples_.empty() || samples_.front().timestamp == samples_.back().timestamp) {
        return std::nullopt;
    }
    return static_cast<double>(samples_.back().bytes - samples_.front().bytes) * 1000 /
           static_cast<std::uint16_t>(samples_.back().timestamp - samples_.front().timestamp);
}

CongestionControl::CongestionControl(const Policy& policy)
    : policy_(policy), rate_(policy.initial_rate), budget_(rate_, 2.0 * max_packet_bytes) {}

// The share by which the rate grows in a second. Whatever is sent too fast before the queue is noticed makes
// that queue, so a long reaction time takes slow growth. After meeting the link's limit, growth starts slowly
// and speeds up while no queue appears, like that of CUBIC (RFC 9438).
double CongestionControl::growth() const {
    const double fastest = std::clamp(0.3 / seconds(reaction_time_), 0.4, 2.0);
    const double progress = grown_for_ ? seconds(*grown_for_) / seconds(3s + 4 * reaction_time_) : 1;
    return fastest * std::min(0.05 + progress * progress, 1.0);
}

void CongestionControl::advance(Time now, Time elapsed, Time update_interval, std::size_t packet_limit) {
    // One bitmap must cover the packets of this many seconds.
    constexpr double bitmap_seconds = 0.3;
    // A rate that is not used is forgotten in about this many seconds.
    constexpr double idle_seconds = 30;
    sent_.advance(elapsed);
    elapsed = std::min<Time>(elapsed, 200ms);
    // The least delay ever seen is a lucky extreme, so it fades by a millisecond a second.
    base_delay_ += elapsed / 1000;
    const bool wants_more = wanted_more_at_ >= now - elapsed - update_interval;
    const bool suspects_queue = slow_run_.size() >= 4 && now - slow_since_ < 1s;
    const bool idle = sent_.rate() < rate_ / 4;
    if (policy_.starts_slowly && wanted_more_at_ == Time::min()) {
        rate_ = policy_.initial_rate * std::clamp(0.15 / (seconds(base_delay_) + 0.05), 0.6, 1.0);
    } else if (now >= steady_until_ && !suspects_queue &&
               (wants_more || (idle && rate_ < policy_.initial_rate / 4))) {
        rate_ *= 1 + growth() * seconds(elapsed);
        if (grown_for_) {
            *grown_for_ += elapsed;
        }
    } else if (idle && rate_ > policy_.initial_rate) {
        rate_ *= 1 - seconds(elapsed) / idle_seconds;
    }
    const auto covered_bytes = static_cast<double>(8 * max_bitmap_bytes(packet_limit) * packet_limit);
    rate_ = std::clamp(rate_, policy_.least_rate, std::min(max_stream_rate, covered_bytes / bitmap_seconds));
    // The burst is what one update may send.
    const Time burst = std::clamp<Time>(update_interval * 5 / 4, 5ms, 125ms);
    budget_.set_limits(rate_, std::max(rate_ * seconds(burst), 1.0 * max_packet_bytes));
}

bool CongestionControl::may_send(Time now) {
    if (now >= paused_until_ && budget_.available(now) > 0) {
        return true;
    }
    wanted_more_at_ = now;
    return false;
}

void CongestionControl::on_sent(std::size_t bytes) {
    sent_.add(static_cast<double>(bytes));
    // What is sent regardless of the rate must not pile up a debt.
    budget_.spend(static_cast<double>(bytes), 2.0 * max_packet_bytes);
}

void CongestionControl::on_path_delay(Time delay) {
    base_delay_ = std::min(base_delay_, delay);
}

// If jitter scatters delays evenly over a span S, then n packets in a row are all delayed by q or more with a
// chance below exp(-n q / S). The latest reports prove a queue of q once that is below exp(-7), or 0.1%.
std::optional<Time> CongestionControl::proven_queue(const LinkSample& link) const {
    constexpr double evidence = 7;
    // Each way, a packet just too slow for one update waits for the next. With jitter, the few that are fast
    // enough may not turn up in either direction.
    const Time rounding = 2 * link.update_interval + 2ms;
    Time least = Time::max();
    double packets = 0;
    for (std::size_t age = 0; age < slow_run_.size(); ++age) {
        const SlowReport& report = slow_run_[slow_run_.size() - 1 - age];
        least = std::min(least, report.queue);
        packets += report.packets;
        if (packets * seconds(least - rounding) > evidence * seconds(link.scatter)) {
            return least;
        }
    }
    return std::nullopt;
}

void CongestionControl::on_feedback(const LinkSample& link, Time now) {
    constexpr std::size_t max_run = 256;
    reaction_time_ = base_delay_ + link.scatter + link.update_interval + 50ms;
    const Time queue = link.path_delay - base_delay_;
    if (queue <= policy_.queue + std::max<Time>(link.update_interval, 8ms)) {
        slow_run_.clear();
        backoff_ = {};
        loss_without_queue_ = std::min(link.loss, max_random_loss);
        return;
    }
    // Until then the reports are of packets that left before the last reaction. And a stream that hardly
    // sends is not the cause.
    if (now < steady_until_ || sent_.rate() < policy_.least_rate / 2) {
        slow_run_.clear();
        return;
    }
    if (slow_run_.empty()) {
        slow_since_ = now;
    } else if (slow_run_.size() == max_run) {
        slow_run_.pop_front();
    }
    slow_run_.push_back({queue, link.packets});
    if (const std::optional<Time> proven = proven_queue(link);
        proven && now - slow_since_ >= policy_.patience) {
        back_off(link, *proven, now);
        slow_run_.clear();
    }
}

void CongestionControl::back_off(const LinkSample& link, Time queue, Time now) {
    // A delay that two pauses have not changed is no queue of this stream's making: the route has changed.
    if (backoff_.count >= 2 && std::chrono::abs(queue - backoff_.last_queue) < backoff_.last_pause / 5) {
        base_delay_ += std::min(queue, backoff_.last_queue);
        rate_ = backoff_.first_rate;
        backoff_ = {};
        return;
    }
    const double capacity =
        std::max(link.delivery_rate.value_or(link.send_rate / 2) / (1 - loss_without_queue_), 1.0);
    const double others = policy_.yields ? std::max(link.send_rate - sent_.rate(), 0.0) : 0;
    const double rate = std::clamp(0.9 * capacity - others, std::min(rate_, capacity) / 4, 0.9 * rate_);
    // The queue has gone on growing since the reported packets passed it.
    const double excess = std::clamp(link.send_rate / capacity - 1, 0.0, 2.0);
    const Time pause =
        std::min<Time>(queue + from_seconds(excess * seconds(base_delay_)), policy_.yields ? 2s : 200ms);
    backoff_ = {backoff_.count + 1, queue, pause, backoff_.count == 0 ? rate : backoff_.first_rate};
    slow_to(rate, pause, now);
    steady_until_ += queue;
}

void CongestionControl::slow_to(double rate, Time pause, Time now) {
    rate_ = std::max(rate, policy_.least_rate);
    grown_for_ = 0s;
    paused_until_ = now + pause;
    steady_until_ = paused_until_ + reaction_time_;
}

// A link with a short buffer, or a policer, drops packets with no queue to show for it. That is told from
// random loss by slowing down, which does not change random loss.
void CongestionControl::on_outcomes(std::size_t delivered, std::size_t lost, Time now) {
    constexpr double least_packets = 50;
    constexpr double tolerated_excess = 0.12;
    if (now < steady_until_ || delivered_ + lost_ == 0) {
        counting_since_ = now;
        delivered_ = lost_ = 0;
    }
    delivered_ += static_cast<double>(delivered);
    lost_ += static_cast<double>(lost);
    const double packets = delivered_ + lost_;
    if (packets < least_packets || now - counting_since_ < 500ms) {
        return;
    }
    const double loss = lost_ / packets;
    const double uncertainty = 2 * std::sqrt(lost_ + 1) / packets;
    const bool is_unchanged = loss_at_slowing_ && loss > 0.8 * *loss_at_slowing_;
    random_loss_ = std::min(is_unchanged ? max_random_loss : random_loss_, loss + uncertainty);
    loss_at_slowing_.reset();
    if (loss - uncertainty > random_loss_ + tolerated_excess) {
        loss_at_slowing_ = loss;
        const double passed = std::min(sent_.rate(), rate_) * (1 - loss) / (1 - random_loss_);
        slow_to(std::max(0.8 * passed, rate_ / 4), 0s, now);
    }
    delivered_ = lost_ = 0;
}

}  // namespace instep::net
