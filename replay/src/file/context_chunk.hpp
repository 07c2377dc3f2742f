#pragma once

// The optional chunk in which a replay carries its game's Context.

#include "file/chunks.hpp"
#include "migration/by_name.hpp"

namespace instep::detail {

Status add_context(ChunkWriter& chunks, const CapturedContext& context);

/// The context that a replay carries, if it has one.
Result<std::optional<CapturedContext>> read_context_chunk(const Source& source);

}  // namespace instep::detail
