#include "seeded_session.hpp"
#include "seeds.hpp"
#include "support/catch.hpp"

namespace instep::test {

TEST_CASE("seeded sessions agree and finish, whatever goes wrong and whatever is called") {
    // A guest has six phases, and a host is never `connecting`.
    constexpr std::size_t phases = 6 + 5;
    const auto [first, count] = Seeds{};
    // Some phases are brief, so it can take more seeds to make every call in each.
    const std::uint64_t most = count >= Seeds::usual_count ? 5 * count : count;
    Coverage coverage;
    for (std::uint64_t run = 0; run < count || (run < most && coverage.size() < call_count * phases); ++run) {
        const std::uint64_t seed = first + run;
        const std::string problem = SeededSession(seed, coverage).run();
        CAPTURE(seed, problem);
        CHECK(problem.empty());
    }
    for (std::size_t call = 0; call < call_count && count >= Seeds::usual_count; ++call) {
        CAPTURE(call);
        const auto is_this_call = [&](const auto& made) {
            return std::get<Call>(made) == static_cast<Call>(call);
        };
        CHECK(std::count_if(coverage.begin(), coverage.end(), is_this_call) == phases);
    }
}

}  // namespace instep::test
