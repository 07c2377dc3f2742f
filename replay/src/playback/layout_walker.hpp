#pragma once

#include <string_view>

#include <instep/core/fields.hpp>

namespace instep::detail {

/// Describes the bytes of an input, command or profile from the text of `Identity::input_layout` alone.
/// `piece` is "input", "command" or "profile". Bytes that the layout does not explain are listed one by one.
void describe_by_layout(Describer& describer, std::string_view layout, std::string_view piece,
                        ByteView bytes);

}  // namespace instep::detail
