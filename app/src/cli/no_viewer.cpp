// Takes the place of viewer/ in a build without SDL2 and Cairo.

#include "match/match_window.hpp"
#include "viewer/commands.hpp"

namespace instep::app {
namespace {

constexpr const char* no_viewer = "this program was built without the viewer, which needs SDL2 and Cairo";

}  // namespace

Result<std::unique_ptr<MatchWindow>> open_match_window(const Invocation& /*call*/,
                                                       const std::string& /*place*/, BodyViews* /*views*/) {
    return Error{no_viewer};
}

int view_command(const Invocation& /*call*/) {
    throw CommandError{no_viewer};
}

int render_command(const Invocation& /*call*/) {
    throw CommandError{no_viewer};
}

}  // namespace instep::app
