#pragma once

#include "viewer/display.hpp"

#include <bitset>
#include <map>

namespace instep::app {

/// Gathers the keyboard, the gamepads and the mouse button into Controls.
class Devices {
public:
    Devices();

    void handle(const SDL_Event& event);
    /// What is held now, and what was tapped since the last call. The pointer's place is left out.
    Controls take();

private:
    /// Four directions, four buttons and the mouse button.
    using Switches = std::bitset<9>;

    [[nodiscard]] Switches held() const;

    Switches tapped_;
    std::map<SDL_JoystickID, std::unique_ptr<SDL_GameController, decltype(&SDL_GameControllerClose)>> pads_;
};

}  // namespace instep::app
