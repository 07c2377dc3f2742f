// INSTEP_SEEDS=10000 runs more sessions, and INSTEP_FIRST_SEED=N starts from a failure.

#include <cstdlib>

#include "seeded_session.hpp"
#include "support/catch.hpp"

namespace instep::test {
namespace {

std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

}  // namespace

TEST_CASE("seeded sessions agree and finish, whatever goes wrong and whatever is called") {
    constexpr std::uint64_t usual_count = 200;
    const std::uint64_t first = number_from_environment("INSTEP_FIRST_SEED", 1);
    const std::uint64_t count = number_from_environment("INSTEP_SEEDS", usual_count);
    Coverage coverage;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const std::string problem = SeededSession(seed, coverage).run();
        CAPTURE(seed, problem);
        CHECK(problem.empty());
    }
    // A guest has six phases, and a host is never `connecting`.
    for (std::size_t call = 0; call < call_count && count >= usual_count; ++call) {
        CAPTURE(call);
        const auto is_this_call = [&](const auto& made) {
            return std::get<Call>(made) == static_cast<Call>(call);
        };
        CHECK(std::count_if(coverage.begin(), coverage.end(), is_this_call) == 6 + 5);
    }
}

}  // namespace instep::test
