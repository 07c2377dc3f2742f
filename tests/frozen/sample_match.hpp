#pragma once

#include <instep/core/bytes.hpp>
#include <instep/core/result.hpp>

namespace frozen {

/// The files that the host of a real session leaves.
struct SampleMatch {
    /// It carries a context that is not the game's default. A seat in it is released and taken again.
    instep::Bytes replay;
    /// It has played seats, a held one and a free one, and the guests' tickets in its metadata.
    instep::Bytes save;
};

instep::Result<SampleMatch> play_sample_match();

}  // namespace frozen
