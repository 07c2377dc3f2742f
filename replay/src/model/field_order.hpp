#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace instep::detail {

/// Compares two state layouts, as `LayoutWriter` writes them, and gives the path of the first field that both
/// have in one struct but at different positions. A field that was only renamed has not moved. `saved` need
/// not be trusted, and the path is made of the names in `local`.
std::optional<std::string> find_moved_field(std::string_view saved, std::string_view local);

}  // namespace instep::detail
