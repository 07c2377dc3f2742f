// A state's bytes are its fields' values in order, without names. They load just as well into a game whose
// fields have been reordered since, with the values swapped. The description beside them has the names.

#include <algorithm>

#include <instep/replay/diff.hpp>
#include <instep/replay/snapshot.hpp>
#include <instep/replay/text.hpp>

namespace instep::detail {
namespace {

/// Fails, naming a field, unless every field has the value that was saved under its name.
Status check_saved_fields(ByteView saved, const Simulation& loaded) {
    const Bytes described = describe_state(loaded);
    if (std::equal(saved.begin(), saved.end(), described.begin(), described.end())) {
        return {};
    }
    const Result<StateDiff> diff = diff_descriptions(saved, described, {.max_fields = 1});
    if (!diff || diff->fields.empty()) {
        return diff ? Status() : diff.error();
    }
    const Difference& field = diff->fields.front();
    std::string message = "the game's fields have changed since it was saved: " + field.path;
    if (field.right == "missing") {
        message += " was saved, but the game has no such field";
    } else if (field.left == "missing") {
        message += " was not saved";
    } else if (field.left == field.right) {
        message += " has another type";
    } else {
        message += " was saved as " + field.left + " and would load as " + field.right;
    }
    return Error{message};
}

/// The same for the state as the bytes give it, before a `restored` hook changes or refuses it. `loaded` is
/// the state after the hook, or null if loading failed. It passes where nothing can be compared.
Status check_fields_as_read(const CapturedState& captured, const Simulation& game, const Simulation* loaded) {
    Reader reader(captured.snapshot);
    if (const std::unique_ptr<Simulation> as_read = SimulationAccess::read_without_hook(game, reader)) {
        return reader.ok() ? check_saved_fields(captured.description, *as_read) : Status();
    }
    // A Simulation written by hand offers only `load`, which will do if that changed nothing.
    const bool unchanged = loaded != nullptr && loaded->save() == captured.snapshot;
    return unchanged ? check_saved_fields(captured.description, *loaded) : Status();
}

}  // namespace

Status load_captured(const CapturedState& captured, Simulation& state) {
    const std::unique_ptr<Simulation> loaded = state.clone();
    const Status status = loaded->load(captured.snapshot);
    if (!captured.description.empty() && !(status && check_saved_fields(captured.description, *loaded))) {
        if (Status same = check_fields_as_read(captured, state, status ? loaded.get() : nullptr); !same) {
            return same;
        }
    }
    if (!status) {
        return Error{printable(status.error().message, 1000)};
    }
    state.assign(*loaded);
    return {};
}

}  // namespace instep::detail
