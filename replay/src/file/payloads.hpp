#pragma once

// The payloads that more than one kind of file, or both a writer and a reader, need. A reader ignores bytes
// after the fields that it knows, which leaves each payload room to grow.

#include <instep/replay/snapshot.hpp>

#include "file/chunks.hpp"

namespace instep::detail {

/// Where a keyframe lies.
struct IndexEntry {
    std::uint32_t tick = 0;
    /// The state is not the one that the records before it lead to.
    bool replaces = false;
    std::uint64_t offset = 0;

    static void fields(auto& self, auto& f) {
        f("tick", self.tick);
        f("replaces", self.replaces);
        f("offset", self.offset);
    }
};

/// An index of bounded size: when it is full it keeps every second entry, and then every fourth.
class KeyframeIndex {
public:
    static constexpr std::size_t max_entries = 4096;

    void add(const IndexEntry& entry);
    [[nodiscard]] const std::vector<IndexEntry>& entries() const { return entries_; }

private:
    std::vector<IndexEntry> entries_;
    std::uint64_t seen_ = 0;
    std::uint64_t stride_ = 1;
};

/// The payload of an end chunk.
struct Ending {
    std::uint32_t last_tick = 0;
    Metadata metadata;
    std::vector<IndexEntry> index;
};

/// A replay's keyframes have no descriptions, so its header also keeps the layout of the state's fields. A
/// longer one than this is left out.
inline constexpr std::size_t max_state_layout_bytes = std::size_t{1} << 20;

Status add_header(ChunkWriter& chunks, const FileHeader& header, std::string_view state_layout = {});
Status add_ending(ChunkWriter& chunks, const Ending& ending);

/// Opens a file, which must be of this kind.
Result<ChunkReader> open_as(const Source& source, FileKind kind);

/// Reads the chunk at `offset`, which must be whole and of this type.
Status expect_chunk(ChunkReader& chunks, std::uint64_t offset, ChunkType type);

/// The error for a fault in the last chunk read.
Error damage_error(const ChunkReader& chunks, const std::string& problem);

/// Reads the first chunk. `state_layout` stays empty if the file has none.
Result<FileHeader> read_header(ChunkReader& chunks, std::string* state_layout = nullptr);

/// Parses the last chunk read, and checks that the file ends with it.
Result<Ending> parse_ending(const ChunkReader& chunks);

/// Reads the end chunk that must follow the last chunk read.
Status expect_ending(ChunkReader& chunks);

void write_state(Writer& writer, const CapturedState& state);
CapturedState read_state(Reader& reader);

Status check_metadata(const Metadata& metadata);
Status check_snapshot_size(std::size_t size);

/// `check_compatible`, with the file's name in the error.
Status check_file_game(const std::string& file, const Identity& saved, const Identity& local);

}  // namespace instep::detail
