#pragma once

#include <cstdint>
#include <cstdlib>

namespace instep::test {

/// The seeds that a test runs. INSTEP_SEEDS=10000 asks for more, and INSTEP_FIRST_SEED=N starts from a
/// failure.
struct Seeds {
    static constexpr std::uint64_t usual_count = 200;

    std::uint64_t first = from_environment("INSTEP_FIRST_SEED", 1);
    std::uint64_t count = from_environment("INSTEP_SEEDS", usual_count);

private:
    static std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
        const char* text = std::getenv(name);
        return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
    }
};

}  // namespace instep::test
