#include "viewer/input_devices.hpp"

#include <array>

namespace instep::app {
namespace {

struct Binding {
    std::array<SDL_Scancode, 2> keys;
    SDL_GameControllerButton button;
};

constexpr std::array<Binding, 8> bindings{
    {{{SDL_SCANCODE_LEFT, SDL_SCANCODE_A}, SDL_CONTROLLER_BUTTON_DPAD_LEFT},
     {{SDL_SCANCODE_RIGHT, SDL_SCANCODE_D}, SDL_CONTROLLER_BUTTON_DPAD_RIGHT},
     {{SDL_SCANCODE_DOWN, SDL_SCANCODE_S}, SDL_CONTROLLER_BUTTON_DPAD_DOWN},
     {{SDL_SCANCODE_UP, SDL_SCANCODE_W}, SDL_CONTROLLER_BUTTON_DPAD_UP},
     {{SDL_SCANCODE_SPACE, SDL_SCANCODE_Z}, SDL_CONTROLLER_BUTTON_A},
     {{SDL_SCANCODE_X, SDL_SCANCODE_J}, SDL_CONTROLLER_BUTTON_X},
     {{SDL_SCANCODE_C, SDL_SCANCODE_K}, SDL_CONTROLLER_BUTTON_B},
     {{SDL_SCANCODE_V, SDL_SCANCODE_L}, SDL_CONTROLLER_BUTTON_Y}}};
constexpr std::size_t first_button = 4;
constexpr std::size_t mouse_button = bindings.size();

/// In eighths, beyond a dead zone, so that a trembling stick does not change the input on every tick.
Fixed read_axis(SDL_GameController* pad, SDL_GameControllerAxis axis) {
    const Fixed tilt = Fixed::ratio(SDL_GameControllerGetAxis(pad, axis), SDL_JOYSTICK_AXIS_MAX);
    return abs(tilt) < 0.2_fx ? Fixed{} : round(tilt * 8) / 8;
}

}  // namespace

InputDevices::InputDevices() {
    // Where this fails, the keyboard still works.
    SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
}

void InputDevices::handle(const SDL_Event& event) {
    if (event.type == SDL_CONTROLLERDEVICEADDED) {
        if (SDL_GameController* pad = SDL_GameControllerOpen(event.cdevice.which)) {
            decltype(pads_)::mapped_type owner(pad, SDL_GameControllerClose);
            pads_.insert_or_assign(SDL_JoystickGetDeviceInstanceID(event.cdevice.which), std::move(owner));
        }
    } else if (event.type == SDL_CONTROLLERDEVICEREMOVED) {
        pads_.erase(event.cdevice.which);
    } else if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT) {
        tapped_.set(mouse_button);
    }
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const auto& [keys, button] = bindings[i];
        const bool key = event.type == SDL_KEYDOWN && event.key.repeat == 0 &&
                         (event.key.keysym.scancode == keys[0] || event.key.keysym.scancode == keys[1]);
        if (key || (event.type == SDL_CONTROLLERBUTTONDOWN && event.cbutton.button == button)) {
            tapped_.set(i);
        }
    }
}

InputDevices::Buttons InputDevices::held() const {
    Buttons down;
    const Uint8* keyboard = SDL_GetKeyboardState(nullptr);
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        down[i] = keyboard[bindings[i].keys[0]] != 0 || keyboard[bindings[i].keys[1]] != 0;
        for (const auto& pad : pads_) {
            down[i] = down[i] || SDL_GameControllerGetButton(pad.second.get(), bindings[i].button) != 0;
        }
    }
    down[mouse_button] = (SDL_GetMouseState(nullptr, nullptr) & SDL_BUTTON_LMASK) != 0;
    return down;
}

Controls InputDevices::poll() {
    const Buttons pressed = std::exchange(tapped_, {});
    const Buttons down = held() | pressed;
    const auto direction = [&](std::size_t back) {
        return static_cast<int>(down[back + 1]) - static_cast<int>(down[back]);
    };
    Vec2 stick{direction(0), direction(2)};
    for (const auto& pad : pads_) {
        stick += {read_axis(pad.second.get(), SDL_CONTROLLER_AXIS_LEFTX),
                  -read_axis(pad.second.get(), SDL_CONTROLLER_AXIS_LEFTY)};
    }
    Controls controls{.stick = {clamp(stick.x, -1, 1), clamp(stick.y, -1, 1)},
                      .pointer_down = down[mouse_button],
                      .clicked = pressed[mouse_button]};
    for (std::size_t i = 0; i < controls.buttons.size(); ++i) {
        controls.buttons[i] = down[first_button + i];
        controls.pressed[i] = pressed[first_button + i];
    }
    return controls;
}

}  // namespace instep::app
