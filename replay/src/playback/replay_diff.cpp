#include <instep/replay/detail/seats.hpp>
#include <instep/replay/diff.hpp>

#include <algorithm>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

#include "diff/description.hpp"
#include "file/context_chunk.hpp"
#include "file/replay_reader.hpp"
#include "playback/layout_walker.hpp"

namespace instep {
namespace {

using detail::ReplayReader;

/// Moves to the next tick. Gives false at the end of the file.
Result<bool> next_tick(ReplayReader& reader) {
    for (;;) {
        const ReplayReader::Entry entry = reader.next();
        if (entry == ReplayReader::Entry::damaged || entry == ReplayReader::Entry::stopped) {
            return reader.error(entry);
        }
        if (entry == ReplayReader::Entry::end || entry == ReplayReader::Entry::cut) {
            return false;
        }
        if (entry == ReplayReader::Entry::record && reader.record().is_tick) {
            return true;
        }
    }
}

/// Events from `pause` up do not reach the simulation.
std::vector<const StreamEvent*> simulated_events(const Record& record) {
    std::vector<const StreamEvent*> events;
    for (const StreamEvent& event : record.events) {
        if (event.kind < StreamEvent::Kind::pause) {
            events.push_back(&event);
        }
    }
    return events;
}

bool same_inputs(const Record& left, const Record& right) {
    const auto left_events = simulated_events(left);
    const auto right_events = simulated_events(right);
    return left.present == right.present && left.inputs == right.inputs &&
           std::equal(left_events.begin(), left_events.end(), right_events.begin(), right_events.end(),
                      [](const StreamEvent* a, const StreamEvent* b) { return *a == *b; });
}

void describe_event(Describer& describer, const Identity& identity, const StreamEvent& event) {
    constexpr std::array<std::string_view, 3> kinds = {"join", "leave", "command"};
    describer.text("kind", kinds[static_cast<std::size_t>(event.kind)]);
    describer("seat", event.seat);
    describer("value", event.value);
    if (!event.data.empty()) {
        const bool is_join = event.kind == StreamEvent::Kind::join;
        detail::describe_by_layout(describer, identity.input_layout, is_join ? "profile" : "command",
                                   event.data);
    }
}

Bytes describe_record(const Identity& identity, const Record& record, const Record& other) {
    detail::DescriptionWriter describer;
    describer.begin("seats");
    for (const int seat : detail::each_seat(record.present)) {
        describer.begin(Label::index(seat));
        detail::describe_by_layout(describer, identity.input_layout, "input",
                                   record.input(seat, identity.input_bytes));
        describer.end();
    }
    describer.end();
    // Only the first event that differs: one more or less shifts all those after it.
    const auto ours = simulated_events(record);
    const auto theirs = simulated_events(other);
    const auto first = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                                     [](const StreamEvent* a, const StreamEvent* b) { return *a == *b; })
                           .first;
    describer.begin("events");
    if (first != ours.end()) {
        describer.begin(Label::index(first - ours.begin()));
        describe_event(describer, identity, **first);
        describer.end();
    }
    describer.end();
    return describer.take();
}

/// Says how two replays are not of the same kind of match; empty if they are.
std::string setup_difference(const FileHeader& left, const FileHeader& right) {
    const auto describe = [](const FileHeader& header) {
        detail::DescriptionWriter describer;
        describer("game", header.identity.game);
        describer("rules", header.identity.rules);
        describer("assets", header.identity.assets);
        describer("input_layout", header.identity.input_layout);
        describer("input_bytes", header.identity.input_bytes);
        describer("tick_rate", header.settings.tick_rate);
        describer("seats", header.settings.seats);
        return describer.take();
    };
    const Result<StateDiff> diff = diff_descriptions(describe(left), describe(right));
    return diff ? to_string(*diff) : diff.error().message;
}

/// The values in which two replays' contexts differ, after a line break; empty unless both carry theirs.
std::string context_difference(const Source& left, const Source& right) {
    const auto first = detail::read_context_chunk(left);
    const auto second = detail::read_context_chunk(right);
    if (!first || !second || !*first || !*second) {
        return {};
    }
    const Result<StateDiff> diff = diff_descriptions((*first)->description, (*second)->description);
    return diff && diff->count != 0 ? "\ntheir embedded contexts differ in\n" + to_string(*diff) : "";
}

ReplayDiff hash_mismatch(const ReplayReader& left, const ReplayReader& right, std::string_view how) {
    std::string message = "the replays part on tick " + std::to_string(left.tick()) + ": ";
    message.append(how).append(" (hashes ending in ").append(hash_text(left.hash()).substr(8));
    message.append(" against ").append(hash_text(right.hash()).substr(8)).append(")");
    return {ReplayDiff::Kind::hashes, left.tick(), {}, message};
}

Result<ReplayDiff> input_mismatch(const ReplayReader& left, const ReplayReader& right,
                                  const DiffOptions& options) {
    const Identity& identity = left.header().identity;
    auto fields = diff_descriptions(describe_record(identity, left.record(), right.record()),
                                    describe_record(identity, right.record(), left.record()), options);
    if (!fields) {
        return fields.error();
    }
    const std::string message = "the replays part on tick " + std::to_string(left.tick()) +
                                ": the inputs differ" + (fields->count != 0 ? "\n" : " in their padding") +
                                to_string(*fields);
    return ReplayDiff{ReplayDiff::Kind::inputs, left.tick(), std::move(*fields), message};
}

Result<ReplayDiff> compare_ticks(ReplayReader& left, ReplayReader& right, const DiffOptions& options) {
    const std::uint32_t first = left.tick();
    if (left.hash() != right.hash()) {
        return hash_mismatch(left, right, "the first states that both have differ");
    }
    for (;;) {
        const std::uint32_t agreed = left.tick();
        const Result<bool> more_left = next_tick(left);
        const Result<bool> more_right = next_tick(right);
        if (!more_left || !more_right) {
            return more_left ? more_right.error() : more_left.error();
        }
        if (!*more_left || !*more_right) {
            std::string message =
                "the replays agree on ticks " + std::to_string(first) + " to " + std::to_string(agreed);
            if (*more_left != *more_right) {
                message += *more_left ? ", where the second ends" : ", where the first ends";
            }
            return ReplayDiff{ReplayDiff::Kind::none, agreed, {}, message};
        }
        if (!same_inputs(left.record(), right.record())) {
            return input_mismatch(left, right, options);
        }
        if (left.hash() != right.hash()) {
            return hash_mismatch(left, right, "the same inputs led to different states");
        }
    }
}

}  // namespace

Result<ReplayDiff> diff_replays(const Source& left, const Source& right, const DiffOptions& options) {
    auto left_reader = ReplayReader::open(left, options.progress);
    auto right_reader = ReplayReader::open(right);
    if (!left_reader || !right_reader) {
        return left_reader ? right_reader.error() : left_reader.error();
    }
    if (const std::string how = setup_difference(left_reader->header(), right_reader->header());
        !how.empty()) {
        return ReplayDiff{ReplayDiff::Kind::setup,
                          0,
                          {},
                          "the replays are set up differently\n" + how + context_difference(left, right)};
    }
    const std::uint32_t first = std::max(left_reader->tick(), right_reader->tick());
    ReplayReader& earlier = left_reader->tick() < first ? *left_reader : *right_reader;
    while (earlier.tick() < first) {
        const Result<bool> more = next_tick(earlier);
        if (!more) {
            return more.error();
        }
        if (!*more) {
            return ReplayDiff{ReplayDiff::Kind::no_overlap,
                              first,
                              {},
                              "the replays have no tick in common: one ends on tick " +
                                  std::to_string(earlier.tick()) + " and the other begins on tick " +
                                  std::to_string(first)};
        }
    }
    return compare_ticks(*left_reader, *right_reader, options);
}

}  // namespace instep
