#include <instep/replay/report.hpp>

#include "file/payloads.hpp"
#include "file/report_file.hpp"

namespace instep {
namespace {

Result<Bytes> encode_report_records(const DesyncReport& report) {
    if (report.records.size() > max_report_records || report.peers.size() > max_report_peers) {
        return Error{"a report has " + std::to_string(report.records.size()) + " records and " +
                     std::to_string(report.peers.size()) + " peers; the limits are " +
                     std::to_string(max_report_records) + " and " + std::to_string(max_report_peers)};
    }
    StreamCoder coder(report.settings.seats, report.identity.input_bytes);
    Bytes bytes;
    for (const Record& record : report.records) {
        if (const Status status = coder.encode(record, bytes); !status) {
            return status.error();
        }
    }
    return bytes;
}

void decode_report_records(Reader& reader, DesyncReport& report) {
    ByteView bytes = reader.raw(reader.count(detail::max_chunk_bytes));
    StreamCoder coder(report.settings.seats, report.identity.input_bytes);
    while (!bytes.empty() && reader.ok()) {
        const StreamCoder::Decoded decoded = coder.decode(bytes, report.records.emplace_back());
        if (decoded.outcome != StreamCoder::Outcome::decoded) {
            reader.fail(decoded.problem.empty() ? "the last record is cut short" : decoded.problem);
        } else if (report.records.size() > max_report_records) {
            reader.fail("there are more than " + std::to_string(max_report_records) + " records");
        }
        bytes = bytes.subspan(decoded.size);
    }
}

/// The states that a report may hold, in the order of the file.
auto states_of(auto& report) {
    return std::array{&report.sides[0].state, &report.sides[1].state, &report.last_agreed};
}

}  // namespace

Result<Bytes> encode_report(const DesyncReport& report) {
    const Result<Bytes> records = encode_report_records(report);
    if (!records) {
        return records.error();
    }
    detail::ChunkWriter chunks(FileKind::desync_report);
    std::vector<Status> steps;
    steps.push_back(detail::add_header(chunks, {.identity = report.identity,
                                                .settings = report.settings,
                                                .tick = report.tick,
                                                .build = build_description(),
                                                .metadata = report.metadata}));
    steps.push_back(chunks.add(detail::ChunkType::desync, [&](Writer& writer) {
        writer.value(report.tick_is_exact);
        for (const DesyncSide& side : report.sides) {
            writer.value(side.peer);
            writer.value(side.build);
        }
        writer.value(report.peers);
        for (const auto* state : states_of(report)) {
            writer.value(state->has_value());
        }
        writer.value(*records);
    }));
    for (const auto* state : states_of(report)) {
        if (state->has_value()) {
            steps.push_back(detail::check_snapshot_size((*state)->snapshot.size()));
            steps.push_back(chunks.add(detail::ChunkType::state,
                                       [&](Writer& writer) { detail::write_state(writer, **state); }));
        }
    }
    steps.push_back(detail::add_ending(chunks, {.last_tick = report.tick}));
    for (const Status& step : steps) {
        if (!step) {
            return step.error();
        }
    }
    return std::move(chunks.pending());
}

Result<DesyncReport> detail::read_report_file(const Source& source, FileHeader& header) {
    auto chunks = open_as(source, FileKind::desync_report);
    if (!chunks) {
        return chunks.error();
    }
    auto read = read_header(*chunks);
    if (!read) {
        return read.error();
    }
    header = std::move(*read);
    if (const Status status = expect_chunk(*chunks, chunks->next_offset(), ChunkType::desync); !status) {
        return status.error();
    }
    DesyncReport report{.identity = header.identity,
                        .settings = header.settings,
                        .tick = header.tick,
                        .metadata = header.metadata};
    Reader reader(chunks->payload());
    reader("tick_is_exact", report.tick_is_exact);
    for (DesyncSide& side : report.sides) {
        reader("peer", side.peer);
        reader("build", side.build);
    }
    reader.list(report.peers, max_report_peers);
    const auto held = reader.read<std::array<bool, 3>>();
    decode_report_records(reader, report);
    for (std::size_t i = 0; i < held.size() && reader.ok(); ++i) {
        if (!held[i]) {
            continue;
        }
        if (const Status status = expect_chunk(*chunks, chunks->next_offset(), ChunkType::state); !status) {
            return status.error();
        }
        reader = Reader(chunks->payload());
        *states_of(report)[i] = read_state(reader);
    }
    if (!reader.ok()) {
        return damage_error(*chunks, reader.message());
    }
    if (const Status status = expect_ending(*chunks); !status) {
        return status.error();
    }
    return report;
}

Result<DesyncReport> read_report(const Source& source) {
    FileHeader header;
    return detail::read_report_file(source, header);
}

}  // namespace instep
