#include "migration/by_name.hpp"

#include <instep/replay/recorder.hpp>
#include <instep/replay/text.hpp>

#include "migration/describe_bytes.hpp"
#include "migration/migration.hpp"

namespace instep::detail {
namespace {

Result<std::unique_ptr<Simulation>> read_context(const Simulation& game, ByteView values) {
    Reader reader(values);
    std::unique_ptr<Simulation> result = SimulationAccess::clone_with_context(game, reader);
    if (!result) {
        return Error{printable(reader.message(), 1000)};
    }
    return result;
}

/// The bytes must be those of a context that was read.
Bytes describe_context(const Simulation& game, ByteView values) {
    Bytes description;
    SimulationAccess::visit_part(game, GamePart::context, [&](const Field& context) {
        description = describe_bytes(context, values);
    });
    return description;
}

}  // namespace

Status load_by_name(const CapturedState& captured, std::string_view game, Simulation& state) {
    std::optional<Status> status;
    SimulationAccess::visit_part(state, GamePart::default_state, [&](const Field& defaults) {
        // Most patches leave the fields alone, and the bytes then serve as they are.
        if (!has_upgrade_hook(defaults) && load_captured(captured, state)) {
            status = Status();
            return;
        }
        const Result<Bytes> bytes = Migration::run(captured.snapshot, captured.description, game, defaults);
        status = bytes ? load_captured({.snapshot = *bytes}, state) : bytes.error();
    });
    // A Simulation written by hand does not tell its types.
    return status ? *status : load_captured(captured, state);
}

std::optional<CapturedContext> capture_context(const Simulation& game) {
    std::optional<CapturedContext> captured;
    SimulationAccess::visit_part(game, GamePart::context, [&](const Field& context) {
        VectorSink sink(captured.emplace().values);
        Writer writer(sink);
        context.type->write(writer, context.value);
    });
    if (!captured || captured->values.size() > max_embedded_context_bytes) {
        return std::nullopt;
    }
    const auto copy = read_context(game, captured->values);
    if (!copy || (*copy)->identity().assets != game.identity().assets) {
        return std::nullopt;
    }
    captured->description = describe_context(game, captured->values);
    if (captured->values.size() + captured->description.size() > max_embedded_context_bytes) {
        return std::nullopt;
    }
    return captured;
}

Result<std::unique_ptr<Simulation>> with_context(const Simulation& game, const CapturedContext& context) {
    Result<std::unique_ptr<Simulation>> result =
        Error{"the game has no Context that can be made from fields"};
    SimulationAccess::visit_part(game, GamePart::default_context, [&](const Field& defaults) {
        if (!has_upgrade_hook(defaults)) {
            result = read_context(game, context.values);
            if (result && describe_context(game, context.values) == context.description) {
                return;
            }
        }
        const Result<Bytes> values =
            Migration::run(context.values, context.description, game.identity().game, defaults);
        result = values ? read_context(game, *values) : values.error();
    });
    return result;
}

}  // namespace instep::detail
