#pragma once

#include <algorithm>
#include <ctime>
#include <numeric>
#include <vector>

namespace bench {

/// The milliseconds that some work takes. By default that is this thread's CPU time, in which waiting for a
/// core does not count.
double milliseconds_for(auto work, clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
    timespec start{};
    timespec end{};
    clock_gettime(clock, &start);
    work();
    clock_gettime(clock, &end);
    return static_cast<double>(end.tv_sec - start.tv_sec) * 1e3 +
           static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e6;
}

/// One time for each tick of a run.
using Times = std::vector<double>;

/// Every repeat does the same work on a given tick, so the least of its times is the least disturbed.
inline void keep_fastest(Times& best, const Times& repeat) {
    if (best.empty()) {
        best = repeat;
    }
    std::transform(repeat.begin(), repeat.end(), best.begin(), best.begin(),
                   [](double a, double b) { return std::min(a, b); });
}

inline double mean(const Times& times) {
    return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

/// The slowest tick over the median tick, in the second half of a run.
inline double worst_over_median(Times times) {
    times.erase(times.begin(), times.begin() + std::ssize(times) / 2);
    std::sort(times.begin(), times.end());
    return times.back() / times[times.size() / 2];
}

}  // namespace bench
