#pragma once

#include "channel/basics.hpp"

namespace instep::net {

/// One seat's inputs for a run of consecutive ticks.
class InputQueue {
public:
    /// An empty queue whose first input will be for `first_tick`.
    explicit InputQueue(std::size_t input_bytes = 0, std::uint32_t first_tick = 1)
        : input_bytes_(input_bytes), first_(first_tick), end_(first_tick) {}

    [[nodiscard]] std::uint32_t first() const { return first_; }
    /// The tick that the next input is for.
    [[nodiscard]] std::uint32_t end() const { return end_; }
    [[nodiscard]] bool has(std::uint32_t tick) const { return tick >= first_ && tick < end_; }

    /// The input of a tick that the queue has, valid until it changes.
    [[nodiscard]] ByteView at(std::uint32_t tick) const {
        return ByteView(bytes_).subspan((tick - first_) * input_bytes_, input_bytes_);
    }

    void push(ByteView input) {
        bytes_.insert(bytes_.end(), input.begin(), input.end());
        ++end_;
    }

    /// Forgets the inputs up to and including `tick`.
    void drop_through(std::uint32_t tick) {
        const std::uint32_t first = std::clamp(tick + 1, first_, end_);
        bytes_.erase(bytes_.begin(),
                     bytes_.begin() + static_cast<std::ptrdiff_t>((first - first_) * input_bytes_));
        first_ = first;
    }

private:
    std::size_t input_bytes_;
    std::uint32_t first_;
    std::uint32_t end_;
    Bytes bytes_;
};

}  // namespace instep::net
