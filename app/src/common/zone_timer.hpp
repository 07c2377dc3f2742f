#pragma once

#include <instep/core/profiler.hpp>

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

namespace instep::app {

/// Adds up the time in each zone, and passes the zones on to the user's profiler, if there is one.
class ZoneTimer final : public Profiler {
public:
    using Clock = std::chrono::steady_clock;

    /// A zone's time includes that of the zones in it.
    struct Total {
        std::string_view zone;
        Clock::duration time{};
    };

    explicit ZoneTimer(Profiler* next) : next_(next) {}

    void begin(const char* zone) override;
    void end(const char* zone) override;

    /// In the order in which the zones first began.
    [[nodiscard]] const std::vector<Total>& totals() const { return totals_; }

private:
    struct Open {
        std::size_t total = 0;
        Clock::time_point since;
    };

    Profiler* next_;
    std::vector<Total> totals_;
    std::vector<Open> open_;
};

struct ZoneTime {
    std::string_view zone;
    double milliseconds = 0;
};

/// Reads a timer again and again.
class ZoneReader {
public:
    /// The mean time of each zone for each tick since the last reading; nothing if no tick has passed.
    std::vector<ZoneTime> read(const ZoneTimer& timer, std::uint32_t tick);

private:
    std::vector<ZoneTimer::Total> last_;
    std::uint32_t tick_ = UINT32_MAX;
};

}  // namespace instep::app
