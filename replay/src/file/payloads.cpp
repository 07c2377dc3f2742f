#include "file/payloads.hpp"

namespace instep::detail {
namespace {

Status check_header(const FileHeader& header) {
    if (header.identity.input_bytes > max_input_bytes) {
        return Error{"an input has " + std::to_string(header.identity.input_bytes) + " bytes; the limit is " +
                     std::to_string(max_input_bytes)};
    }
    const Status status = check_settings(header.settings);
    return status ? check_metadata(header.metadata) : status;
}

Bytes read_blob(Reader& reader, std::size_t limit) {
    const ByteView bytes = reader.raw(reader.count(limit));
    return {bytes.begin(), bytes.end()};
}

}  // namespace

void KeyframeIndex::add(const IndexEntry& entry) {
    if (seen_++ % stride_ != 0) {
        return;
    }
    if (entries_.size() == max_entries) {
        for (std::size_t i = 1; i < max_entries / 2; ++i) {
            entries_[i] = entries_[2 * i];
        }
        entries_.resize(max_entries / 2);
        stride_ *= 2;
    }
    entries_.push_back(entry);
}

Status add_header(ChunkWriter& chunks, const FileHeader& header, std::string_view state_layout) {
    if (Status status = check_header(header); !status) {
        return status;
    }
    return chunks.add(ChunkType::header, [&](Writer& writer) {
        writer.value(header.identity);
        writer.value(header.settings);
        writer.value(header.tick);
        writer.value(header.build);
        writer.value(header.metadata);
        if (!state_layout.empty() && state_layout.size() <= max_state_layout_bytes) {
            writer.value(std::string(state_layout));
        }
    });
}

Status add_ending(ChunkWriter& chunks, const Ending& ending) {
    const std::uint64_t offset = chunks.offset();
    return chunks.add(ChunkType::end, [&](Writer& writer) {
        writer.value(ending.last_tick);
        writer.value(ending.metadata);
        writer.value(ending.index);
        writer.value(offset);
    });
}

Result<ChunkReader> open_as(const Source& source, FileKind kind) {
    auto chunks = ChunkReader::open(source);
    if (chunks && chunks->kind() != kind) {
        return Error{source.name() + " is a " + std::string(kind_name(chunks->kind())) + ", not a " +
                     std::string(kind_name(kind))};
    }
    return chunks;
}

Error damage_error(const ChunkReader& chunks, const std::string& problem) {
    return {chunks.name() + " is damaged at byte " + std::to_string(chunks.offset()) + ": " + problem};
}

Status expect_chunk(ChunkReader& chunks, std::uint64_t offset, ChunkType type) {
    const ChunkReader::Outcome outcome = chunks.read(offset);
    if (outcome == ChunkReader::Outcome::cut) {
        return Error{chunks.name() + " is cut short at byte " + std::to_string(chunks.size()) +
                     ", too early to be of use"};
    }
    if (outcome == ChunkReader::Outcome::damaged) {
        return damage_error(chunks, chunks.problem());
    }
    if (chunks.type() != type) {
        return damage_error(chunks, "a chunk is of type " + std::to_string(static_cast<int>(chunks.type())) +
                                        ", not " + std::to_string(static_cast<int>(type)));
    }
    return {};
}

Result<FileHeader> read_header(ChunkReader& chunks, std::string* state_layout) {
    if (const Status status = expect_chunk(chunks, preamble_bytes, ChunkType::header); !status) {
        return status.error();
    }
    FileHeader header{.kind = chunks.kind(), .format_version = chunks.format_version()};
    Reader reader(chunks.payload());
    reader("identity", header.identity);
    reader("settings", header.settings);
    reader("tick", header.tick);
    reader("build", header.build);
    reader("metadata", header.metadata);
    if (!reader.ok()) {
        return damage_error(chunks, reader.message());
    }
    if (const Status status = check_header(header); !status) {
        return damage_error(chunks, status.error().message);
    }
    if (state_layout != nullptr && reader.remaining() != 0) {
        const ByteView text = reader.raw(reader.count(max_state_layout_bytes));
        state_layout->assign(text.begin(), text.end());
    }
    return header;
}

Result<Ending> parse_ending(const ChunkReader& chunks) {
    Ending ending;
    Reader reader(chunks.payload());
    reader("last_tick", ending.last_tick);
    reader("metadata", ending.metadata);
    reader("index", ending.index);
    if (!reader.ok()) {
        return Error{reader.message()};
    }
    if (chunks.next_offset() != chunks.size()) {
        return Error{std::to_string(chunks.size() - chunks.next_offset()) +
                     " bytes follow the file's ending"};
    }
    return ending;
}

Status expect_ending(ChunkReader& chunks) {
    if (Status status = expect_chunk(chunks, chunks.next_offset(), ChunkType::end); !status) {
        return status;
    }
    const Result<Ending> ending = parse_ending(chunks);
    return ending ? Status() : damage_error(chunks, ending.error().message);
}

void write_state(Writer& writer, const CapturedState& state) {
    writer.value(state.tick);
    writer.value(state.hash);
    writer.value(state.snapshot);
    writer.value(state.description);
}

CapturedState read_state(Reader& reader) {
    CapturedState state;
    reader.value(state.tick);
    reader.value(state.hash);
    state.snapshot = read_blob(reader, max_snapshot_bytes);
    state.description = read_blob(reader, max_chunk_bytes);
    return state;
}

Status check_metadata(const Metadata& metadata) {
    const std::size_t size = to_bytes(metadata).size();
    if (size > max_metadata_bytes) {
        return Error{"the metadata has " + std::to_string(size) + " bytes; the limit is " +
                     std::to_string(max_metadata_bytes)};
    }
    return {};
}

Status check_snapshot_size(std::size_t size) {
    if (size > max_snapshot_bytes) {
        return Error{"the state has " + std::to_string(size) + " bytes; the limit is " +
                     std::to_string(max_snapshot_bytes)};
    }
    return {};
}

Status check_file_game(const std::string& file, const Identity& saved, const Identity& local) {
    const Status status = check_compatible(saved, local);
    return status ? status : Error{file + " does not suit this program: " + status.error().message};
}

}  // namespace instep::detail
