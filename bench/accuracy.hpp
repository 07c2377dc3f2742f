#pragma once

#include "engine.hpp"

namespace bench {

/// A scene whose right outcome is known.
struct Trial {
    /// With the unit of the error.
    std::string title;
    Scene scene;
    /// Runs it, and works out the error from the poses alone.
    double (*error)(Engine&);
};

std::vector<Trial> all_trials();

}  // namespace bench
