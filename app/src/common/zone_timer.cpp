#include "common/zone_timer.hpp"

#include <algorithm>

namespace instep::app {

void ZoneTimer::begin(const char* zone) {
    if (next_ != nullptr) {
        next_->begin(zone);
    }
    const std::string_view name = zone;
    const auto total =
        std::find_if(totals_.begin(), totals_.end(), [&](const Total& each) { return each.zone == name; });
    const auto index = static_cast<std::size_t>(total - totals_.begin());
    if (total == totals_.end()) {
        totals_.push_back({name});
    }
    open_.push_back({index, Clock::now()});
}

void ZoneTimer::end(const char* zone) {
    if (!open_.empty()) {
        totals_[open_.back().total].time += Clock::now() - open_.back().since;
        open_.pop_back();
    }
    if (next_ != nullptr) {
        next_->end(zone);
    }
}

std::vector<ZoneTime> ZoneReader::read(const ZoneTimer& timer, std::uint32_t tick) {
    std::vector<ZoneTime> times;
    last_.resize(timer.totals().size());
    for (std::size_t index = 0; tick > tick_ && index < last_.size(); ++index) {
        const ZoneTimer::Total& total = timer.totals()[index];
        const std::chrono::duration<double, std::milli> spent = total.time - last_[index].time;
        times.push_back({total.zone, spent.count() / (tick - tick_)});
    }
    last_ = timer.totals();
    tick_ = tick;
    return times;
}

}  // namespace instep::app
