#pragma once

#include <cstddef>
#include <cstdint>

namespace instep::physics {

/// What threads write apart from each other lies this far apart, since processors fetch cache lines in twos.
inline constexpr std::size_t false_sharing_range = 128;

/// The pause in a loop that waits for another thread. Waits within a step last microseconds, less than it
/// takes to wake a thread that sleeps.
class SpinWait {
public:
    /// Spins at first, and later gives way to other threads, one of which may be the one waited for.
    void pause();

    /// True after some tenths of a millisecond.
    [[nodiscard]] bool has_waited_long() const { return pauses_ > max_spins + max_yields; }

private:
    static constexpr std::uint64_t max_spins = 1000;
    static constexpr std::uint64_t max_yields = 1000;

    std::uint64_t pauses_ = 0;
};

}  // namespace instep::physics
