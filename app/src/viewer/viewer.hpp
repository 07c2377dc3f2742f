#pragma once

#include "viewer/playback.hpp"
#include "viewer/renderer.hpp"

#include <memory>

namespace instep::app {

/// What `view` and `render` share: a file's playback at the tick that the arguments name, and a renderer set
/// up as they ask.
struct Viewer {
    explicit Viewer(const Invocation& call);

    /// Draws the present tick, with a report's differences and any warning over it.
    void draw(Painter& painter, double fraction);

    std::unique_ptr<Playback> playback;
    Renderer renderer;
};

}  // namespace instep::app
