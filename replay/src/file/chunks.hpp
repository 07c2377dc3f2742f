#pragma once

// The container that all kinds of file share: a preamble, then checksummed chunks. See docs/formats.md.

#include <cstdint>
#include <string>

#include <instep/replay/file.hpp>

#include "file/system_file.hpp"

namespace instep::detail {

inline constexpr std::size_t preamble_bytes = 16;
/// A type, a size and their checksum come before a payload; its checksum comes after.
inline constexpr std::size_t chunk_head_bytes = 9;
inline constexpr std::size_t checksum_bytes = 4;
inline constexpr std::size_t max_chunk_bytes = std::size_t{1} << 30;

enum class ChunkType : std::uint8_t {
    header = 1,
    end = 2,
    keyframe = 3,
    records = 4,
    state = 5,
    desync = 6,
    /// A reader passes over types from here up that it does not know.
    first_optional = 64,
    context = 64,
};

/// The checksum of bytes that lie at this offset, so that a chunk in the wrong place counts as damage.
std::uint32_t checksum(ByteView bytes, std::uint64_t offset);

std::string_view kind_name(FileKind kind);

/// Builds a file piece by piece.
class ChunkWriter {
public:
    explicit ChunkWriter(FileKind kind);

    /// Adds a chunk whose payload `content(Writer&)` writes. It fails if that is above `max_chunk_bytes`.
    Status add(ChunkType type, BlockContent content);

    /// The bytes added since `clear`.
    [[nodiscard]] Bytes& pending() { return pending_; }
    void clear();

    /// Where the next chunk will begin.
    [[nodiscard]] std::uint64_t offset() const { return cleared_ + pending_.size(); }

private:
    Bytes pending_;
    std::uint64_t cleared_ = 0;
};

/// Reads a file's chunks, holding one at a time.
class ChunkReader {
public:
    enum class Outcome : std::uint8_t { chunk, cut, damaged };

    /// Checks the preamble.
    static Result<ChunkReader> open(const Source& source);

    /// Reads the chunk at an offset, or the first after it that is either not optional or is `wanted`.
    Outcome read(std::uint64_t offset, ChunkType wanted = ChunkType::header);

    /// The last chunk read, or the place where reading failed and why.
    [[nodiscard]] ChunkType type() const { return type_; }
    [[nodiscard]] ByteView payload() const {
        return ByteView(buffer_).first(buffer_.size() - checksum_bytes);
    }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    [[nodiscard]] std::uint64_t next_offset() const { return offset_ + chunk_head_bytes + buffer_.size(); }
    [[nodiscard]] const std::string& problem() const { return problem_; }

    /// Where the end chunk lies, going by the last bytes of the file; 0 if they do not say.
    std::uint64_t end_chunk_offset();

    [[nodiscard]] FileKind kind() const { return kind_; }
    [[nodiscard]] std::uint32_t format_version() const { return format_version_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] const std::string& name() const { return source_.name(); }

private:
    explicit ChunkReader(Source source) : source_(std::move(source)) {}

    Status open_path();
    Status read_preamble();
    Outcome read_one();
    bool read_bytes(std::uint64_t offset, std::span<std::uint8_t> bytes);

    Source source_;
    SystemFile file_;
    std::uint64_t file_position_ = 0;
    std::uint64_t size_ = 0;
    FileKind kind_ = FileKind::replay;
    std::uint32_t format_version_ = 0;
    ChunkType type_ = ChunkType::header;
    std::uint64_t offset_ = 0;
    Bytes buffer_ = Bytes(checksum_bytes);
    std::string problem_;
};

}  // namespace instep::detail
