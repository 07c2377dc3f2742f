#include "commands/fresh_process.hpp"

#include "common/relaunch.hpp"

#include <instep/replay/verify.hpp>

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <random>
#include <system_error>

namespace instep::app {
namespace {

constexpr const char* folder_variable = "INSTEP_SYNCTEST_FOLDER";
constexpr const char* excerpt_name = "excerpt.isr";
constexpr const char* answer_name = "answer";

struct FreshAnswer {
    CheckResult result;

    static void fields(auto& self, auto& f) {
        f("passed", self.result.passed);
        f("tick", self.result.tick);
        f("field", self.result.field);
        f("message", self.result.message);
    }
};

Result<CheckResult> exchange_through(const std::filesystem::path& folder, ByteView replay) {
    if (const Status written = write_file(folder / excerpt_name, replay); !written) {
        return written.error();
    }
    const Result<std::string> ending = relaunch(folder_variable, folder);
    if (!ending) {
        return ending.error();
    }
    std::ifstream file(folder / answer_name, std::ios::binary);
    const Result<FreshAnswer> answer =
        from_bytes<FreshAnswer>(Bytes(std::istreambuf_iterator<char>(file), {}));
    return answer ? answer->result : CheckResult{.message = "it ended without a result, on " + *ending};
}

CheckResult continue_excerpt(const Source& excerpt, const Simulation& game) {
    const Result<Verification> verified = verify_replay(excerpt, game);
    if (!verified) {
        return {.message = verified.error().message};
    }
    const std::optional<Mismatch>& mismatch = verified->mismatch;
    if (!mismatch || mismatch->fields.fields.empty()) {
        return {verified->complete, mismatch ? mismatch->tick : verified->tick, {}, to_string(*verified)};
    }
    return {false, mismatch->tick, mismatch->fields.fields.front().path,
            fmt::format("on tick {}, this process against the fresh one:\n{}",
                        mismatch->keyframe_tick.value_or(mismatch->tick), to_string(mismatch->fields))};
}

}  // namespace

Result<CheckResult> check_in_fresh_process(ByteView replay) {
    std::error_code error;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
    std::random_device random;
    const std::filesystem::path folder =
        parent / fmt::format("instep-synctest-{:08x}{:08x}", random(), random());
    if (error || !std::filesystem::create_directory(folder, error)) {
        return Error{"no temporary folder can be made: " + error.message()};
    }
    Result<CheckResult> result = exchange_through(folder, replay);
    std::filesystem::remove_all(folder, error);
    return result;
}

std::optional<int> serve_as_fresh_process(const Invocation& call) {
    const std::optional<std::filesystem::path> folder = relaunch_value(folder_variable);
    if (!folder) {
        return std::nullopt;
    }
    // Like a latecomer, it never sets up a match.
    const FreshAnswer answer{continue_excerpt(*folder / excerpt_name, *call.game.blank({}))};
    throw_if_failed(write_file(*folder / answer_name, to_bytes(answer)));
    return answer.result ? exit_ok : exit_states_differ;
}

}  // namespace instep::app
