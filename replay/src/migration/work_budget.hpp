#pragma once

#include <cstdint>

namespace instep::detail {

/// Loading by name takes at most this many steps for each byte of a state and its description. A step is
/// about the work of reading one byte.
inline constexpr std::uint64_t max_migration_steps_per_byte = 512;

/// Keeps the time that a file can cost in proportion to its size.
class WorkBudget {
public:
    explicit WorkBudget(std::uint64_t file_bytes)
        : left_((file_bytes + small_file_bytes) * max_migration_steps_per_byte) {}

    /// False once it has run out.
    bool spend(std::uint64_t steps) {
        left_ -= steps < left_ ? steps : left_;
        return !exhausted();
    }
    [[nodiscard]] bool exhausted() const { return left_ == 0; }

private:
    static constexpr std::uint64_t small_file_bytes = 4096;

    std::uint64_t left_;
};

}  // namespace instep::detail
