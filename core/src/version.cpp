#include <instep/core/version.hpp>

namespace instep {

std::string_view version() {
    return INSTEP_VERSION;
}

}  // namespace instep
