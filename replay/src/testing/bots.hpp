#pragma once

#include <instep/replay/testing.hpp>

namespace instep::detail {

/// Makes the records of a match among bots.
class Bots {
public:
    /// Says which option, if any, is out of range.
    static Status check(const BotMatch& match);

    /// The match must pass `check`, and outlive this.
    Bots(const Simulation& start, const BotMatch& match);

    /// The record of the step from `state` to `tick`.
    const Record& next(const Simulation& state, std::uint32_t tick);

private:
    const BotMatch* match_;
    Random random_;
    Record record_;
};

}  // namespace instep::detail
