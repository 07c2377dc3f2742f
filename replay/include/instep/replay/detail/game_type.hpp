#pragma once
#include <instep/core/detail/push_macros.hpp>

// Telling games' C++ types apart without run-time type information.
//
// The address of `type_marker<Game>` does that within one binary. But each DLL, and each shared library built
// with hidden visibility, has a marker of its own. Where two addresses differ, fingerprints therefore decide.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <instep/replay/detail/layout.hpp>
#include <instep/replay/simulation.hpp>

namespace instep::detail {

/// The compiler's signature of this function, which has the full name of T in it.
template <class T>
const char* signature_of() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/// A hash of a type's name, size and fields, and of the game's `name`. It is 0, which matches nothing, for a
/// type in an unnamed namespace: another binary's type of that name is a different one.
[[nodiscard]] std::uint64_t fingerprint_type(std::string_view signature, std::size_t size,
                                             std::string_view game, std::string_view layout);

/// The same in every binary that has this definition of Game. It is computed once.
template <class Game>
[[nodiscard]] std::uint64_t fingerprint_of() {
    static const std::uint64_t fingerprint = [] {
        LayoutWriter layout;
        layout.write<Game>();
        return fingerprint_type(signature_of<Game>(), sizeof(Game), Game::name, layout.text);
    }();
    return fingerprint;
}

/// Prints which game was wanted and which one the simulation holds, and aborts.
[[noreturn]] void abort_wrong_game(std::string_view signature, std::string_view game,
                                   const Simulation& simulation) noexcept;

/// Aborts unless the simulation is a `GameSimulation<Game>`, made in whichever binary.
template <class Game>
void require_game(const Simulation& simulation) noexcept {
    if (simulation.type_tag() == &type_marker<Game>) [[likely]] {
        return;
    }
    const std::uint64_t fingerprint = SimulationAccess::type_fingerprint(simulation);
    if (fingerprint == 0 || fingerprint != fingerprint_of<Game>()) {
        abort_wrong_game(signature_of<Game>(), Game::name, simulation);
    }
}

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>
