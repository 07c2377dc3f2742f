#include <instep/replay/detail/game_type.hpp>

#include <string>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

namespace instep::detail {
namespace {

/// The type's name within a signature. GCC and Clang end one with "T = NAME]", and MSVC with "<NAME>(void)".
std::string_view type_name_in(std::string_view signature) {
    const bool bracketed = signature.ends_with(']');
    const std::string_view before = bracketed ? "T = " : "signature_of<";
    const std::size_t start = signature.find(before);
    if (start == std::string_view::npos) {
        return signature;
    }
    signature.remove_prefix(start + before.size());
    return signature.substr(0, signature.rfind(bracketed ? ']' : '>'));
}

}  // namespace

std::uint64_t fingerprint_type(std::string_view signature, std::size_t size, std::string_view game,
                               std::string_view layout) {
    std::string name(type_name_in(signature));
    for (const std::string_view unnamed : {"{anonymous}", "(anonymous namespace)", "`anonymous"}) {
        if (name.find(unnamed) != std::string::npos) {
            return 0;
        }
    }
    // Compilers differ on these, and a plug-in need not come from the compiler of its program.
    for (const std::string_view noise : {"struct ", "class ", " "}) {
        for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise, at)) {
            name.erase(at, noise.size());
        }
    }
    return hash_written([&](Writer& writer) {
        writer.value(name);
        writer.count(size);
        writer.value(std::string(game));
        writer.value(std::string(layout));
    });
}

bool same_game_type(const Simulation& first, const Simulation& second) noexcept {
    if (first.type_tag() == second.type_tag()) {
        return true;
    }
    const std::uint64_t fingerprint = SimulationAccess::type_fingerprint(first);
    return fingerprint != 0 && fingerprint == SimulationAccess::type_fingerprint(second);
}

void abort_wrong_game(std::string_view signature, std::string_view game,
                      const Simulation& simulation) noexcept {
    std::string details = "wanted ";
    details.append(type_name_in(signature)).append(", the game ").append(in_quotes(game));
    details.append("; it holds the game ").append(in_quotes(simulation.identity().game));
    abort_with("a simulation holds another C++ type than the one asked of it", details);
}

}  // namespace instep::detail
