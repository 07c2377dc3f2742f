#include <instep/replay/snapshot.hpp>

#include <instep/replay/diff.hpp>

#include "file/payloads.hpp"

namespace instep {

CapturedState capture_state(const Simulation& state, std::uint32_t tick) {
    return {tick, state.hash(), state.save(), describe_state(state)};
}

Result<Bytes> encode_snapshot(const Simulation& state, const SnapshotOptions& options) {
    const CapturedState captured = capture_state(state, options.tick);
    const FileHeader header{.identity = state.identity(),
                            .settings = options.settings,
                            .tick = options.tick,
                            .build = build_description(),
                            .metadata = options.metadata};
    detail::ChunkWriter chunks(FileKind::snapshot);
    for (const Status& status :
         {detail::check_snapshot_size(captured.snapshot.size()), detail::add_header(chunks, header),
          chunks.add(detail::ChunkType::state,
                     [&](Writer& writer) { detail::write_state(writer, captured); }),
          detail::add_ending(chunks, {.last_tick = options.tick})}) {
        if (!status) {
            return status.error();
        }
    }
    return std::move(chunks.pending());
}

Result<SnapshotFile> read_snapshot(const Source& source) {
    auto chunks = detail::open_as(source, FileKind::snapshot);
    if (!chunks) {
        return chunks.error();
    }
    auto header = detail::read_header(*chunks);
    if (!header) {
        return header.error();
    }
    if (const Status status = detail::expect_chunk(*chunks, chunks->next_offset(), detail::ChunkType::state);
        !status) {
        return status.error();
    }
    Reader reader(chunks->payload());
    SnapshotFile file{std::move(*header), detail::read_state(reader)};
    if (!reader.ok()) {
        return detail::damage_error(*chunks, reader.message());
    }
    if (const Status status = detail::expect_ending(*chunks); !status) {
        return status.error();
    }
    return file;
}

Result<FileHeader> load_snapshot(const Source& source, Simulation& state) {
    return load_snapshot(source, state, {});
}

Result<FileHeader> load_snapshot(const Source& source, Simulation& state, const LoadOptions& options) {
    auto file = read_snapshot(source);
    if (!file) {
        return file.error();
    }
    FileHeader wanted = file->header;
    if (options.migrate) {
        wanted.identity.assets = state.identity().assets;
    }
    if (const Status status = detail::check_file_game(source, wanted, state); !status) {
        return status.error();
    }
    if (const Status status = detail::load_captured(file->state, state); !status) {
        return Error{source.name() + ": the state does not load: " + status.error().message};
    }
    return std::move(file->header);
}

}  // namespace instep
