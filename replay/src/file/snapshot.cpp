#include <instep/replay/snapshot.hpp>

#include <instep/replay/diff.hpp>

#include "file/payloads.hpp"
#include "migration/by_name.hpp"

namespace instep {
namespace {

/// The "race" of "race/2".
std::string_view without_version(std::string_view name) {
    return name.substr(0, name.rfind('/'));
}

/// A save's identity, with all that a patch may change taken from the program's.
Identity as_patched(const Identity& saved, const Identity& local) {
    Identity patched = local;
    // A game that has lost its world may drop the saved one.
    patched.rules = local.newest_rules != 0 ? saved.rules : 0;
    if (without_version(saved.game) != without_version(local.game)) {
        patched.game = saved.game;
    }
    return patched;
}

}  // namespace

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

Result<FileHeader> detail::read_snapshot_header(const Source& source) {
    auto chunks = open_as(source, FileKind::snapshot);
    if (!chunks) {
        return chunks.error();
    }
    return read_header(*chunks);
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
    const Identity& saved = file->header.identity;
    const Identity local = state.identity();
    if (const Status status =
            detail::check_file_game(source.name(), options.migrate ? as_patched(saved, local) : saved, local);
        !status) {
        return status.error();
    }
    if (const Status status = options.migrate ? detail::load_by_name(file->state, saved.game, state)
                                              : detail::load_captured(file->state, state);
        !status) {
        return Error{source.name() + ": the state does not load: " + status.error().message};
    }
    return std::move(file->header);
}

}  // namespace instep
