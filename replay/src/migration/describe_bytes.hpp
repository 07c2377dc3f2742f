#pragma once

#include <instep/replay/detail/field_type.hpp>

namespace instep::detail {

/// The description of a struct of the type of `sample`, from bytes that are known to load. It is what the
/// built-in codecs would give, without compiling their `describe` for every game's Context.
[[nodiscard]] Bytes describe_bytes(const Field& sample, ByteView bytes);

}  // namespace instep::detail
