#include <instep/replay/info.hpp>

#include <algorithm>
#include <bit>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

#include "file/context_chunk.hpp"
#include "file/replay_reader.hpp"
#include "file/report_file.hpp"

namespace instep {
namespace {

void count_record(const Record& record, ReplayContents& contents) {
    contents.seats_used |= record.present;
    for (const StreamEvent& event : record.events) {
        contents.joins += event.kind == StreamEvent::Kind::join ? 1 : 0;
        contents.leaves += event.kind == StreamEvent::Kind::leave ? 1 : 0;
        contents.commands += event.kind == StreamEvent::Kind::command ? 1 : 0;
        contents.pauses += event.kind == StreamEvent::Kind::pause ? 1 : 0;
    }
}

Result<FileInfo> inspect_replay(const Source& source, const InspectOptions& options) {
    using Entry = detail::ReplayReader::Entry;
    auto reader = detail::ReplayReader::open(source, options.progress);
    if (!reader) {
        return reader.error();
    }
    const auto context = detail::read_context_chunk(source);
    if (!context) {
        return context.error();
    }
    FileInfo info;
    if (const std::optional<detail::CapturedContext>& carried = *context) {
        info.replay.context_bytes = carried->values.size() + carried->description.size();
    }
    Entry entry = Entry::keyframe;
    for (; entry == Entry::keyframe || entry == Entry::record; entry = reader->next()) {
        if (entry == Entry::keyframe) {
            ++info.replay.keyframes;
            info.replay.keyframe_bytes += reader->keyframe().chunk_bytes;
            info.replay.replacements += reader->keyframe().place.replaces ? 1 : 0;
            continue;
        }
        count_record(reader->record(), info.replay);
        if (options.on_record) {
            options.on_record(reader->tick(), reader->record(), reader->hash());
        }
    }
    if (entry == Entry::stopped) {
        return reader->error(entry);
    }
    if (entry == Entry::damaged) {
        info.damage = reader->damage();
    }
    info.header = reader->header();
    info.file_bytes = reader->size();
    info.complete = entry == Entry::end;
    info.replay.last_tick = reader->tick();
    return info;
}

std::string duration_text(std::uint32_t ticks, std::uint32_t tick_rate) {
    const std::uint32_t seconds = ticks / std::max(tick_rate, 1U);
    const auto two_digits = [](std::uint32_t number) { return std::to_string(100 + number).substr(1); };
    return std::to_string(seconds / 3600) + ':' + two_digits(seconds / 60 % 60) + ':' +
           two_digits(seconds % 60);
}

void add_info_line(std::string& text, std::string label, const std::string& value) {
    constexpr std::size_t column = 11;
    label += ':';
    label.resize(column, ' ');
    text.append(text.empty() ? "" : "\n").append(label).append(value);
}

void add_replay_lines(std::string& text, const FileInfo& info) {
    using std::to_string;
    const ReplayContents& replay = info.replay;
    add_info_line(text, "ticks",
                  to_string(info.header.tick) + " to " + to_string(replay.last_tick) + " (" +
                      duration_text(replay.last_tick - info.header.tick, info.header.settings.tick_rate) +
                      ")");
    add_info_line(text, "events",
                  "seats used " + to_string(std::popcount(replay.seats_used)) + ", joins " +
                      to_string(replay.joins) + ", leaves " + to_string(replay.leaves) + ", commands " +
                      to_string(replay.commands) + ", pauses " + to_string(replay.pauses));
    add_info_line(text, "keyframes",
                  to_string(replay.keyframes) + ", in " + to_string(replay.keyframe_bytes) + " bytes");
    if (replay.context_bytes != 0) {
        add_info_line(text, "context", "embedded, in " + to_string(replay.context_bytes) + " bytes");
    }
    if (replay.replacements != 0) {
        add_info_line(text, "desyncs",
                      to_string(replay.replacements) + ", each followed by a replaced state");
    }
    const std::string ending = info.complete ? "complete" : "cut short";
    add_info_line(text, "ending", info.damage ? info.damage->message : ending);
}

}  // namespace

Result<FileInfo> inspect_file(const Source& source, const InspectOptions& options) {
    const auto chunks = detail::ChunkReader::open(source);
    if (!chunks) {
        return chunks.error();
    }
    if (chunks->kind() == FileKind::replay) {
        return inspect_replay(source, options);
    }
    FileInfo info{.file_bytes = chunks->size(), .complete = true};
    if (chunks->kind() == FileKind::snapshot) {
        auto file = read_snapshot(source);
        if (!file) {
            return file.error();
        }
        info.header = std::move(file->header);
    } else if (const auto report = detail::read_report_file(source, info.header); !report) {
        return report.error();
    }
    return info;
}

std::string to_string(const FileInfo& info) {
    using std::to_string;
    const FileHeader& header = info.header;
    std::string text;
    add_info_line(text, "kind",
                  std::string(detail::kind_name(header.kind)) + ", format " +
                      to_string(header.format_version) + ", " + to_string(info.file_bytes) + " bytes");
    add_info_line(
        text, "game",
        printable(header.identity.game) +
            (header.identity.rules != 0 ? ", physics rules " + to_string(header.identity.rules) : ""));
    for (const Asset& asset : header.identity.assets) {
        add_info_line(text, "asset", printable(asset.name) + ' ' + hash_text(asset.hash));
    }
    add_info_line(text, "layout", printable(header.identity.input_layout, 1000));
    add_info_line(
        text, "match",
        "seats " + to_string(header.settings.seats) + ", tick rate " + to_string(header.settings.tick_rate));
    add_info_line(text, "build", printable(header.build));
    if (header.kind == FileKind::replay) {
        add_replay_lines(text, info);
    } else {
        add_info_line(text, "tick", to_string(header.tick));
    }
    for (const auto& [key, value] : header.metadata) {
        add_info_line(text, "metadata", printable(key) + " = " + in_quotes(value));
    }
    return text;
}

}  // namespace instep
