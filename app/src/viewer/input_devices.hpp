#pragma once

#include "viewer/window.hpp"

#include <bitset>
#include <map>

namespace instep::app {

/// Gathers the keyboard, the gamepads and the mouse button into Controls.
class InputDevices {
public:
    InputDevices();

    void handle(const SDL_Event& event);
    /// What is held now, and what was tapped since the last call. The pointer's place is left out.
    Controls poll();

private:
    /// Four directions, four buttons and the mouse button.
    using Buttons = std::bitset<9>;

    [[nodiscard]] Buttons held() const;

    Buttons tapped_;
    std::map<SDL_JoystickID, std::unique_ptr<SDL_GameController, decltype(&SDL_GameControllerClose)>> pads_;
};

}  // namespace instep::app
