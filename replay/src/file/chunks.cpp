#include "file/chunks.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include <instep/replay/hash.hpp>
#include <instep/replay/text.hpp>

namespace instep {
namespace {

using Magic = std::array<std::uint8_t, 8>;

// As in PNG, the bytes around the letters expose a transfer that strips the top bit or converts line ends.
constexpr Magic magic_of(FileKind kind) {
    constexpr std::array<std::uint8_t, 3> letters = {'R', 'D', 'S'};
    return {0x89, 'I', 'S', letters[static_cast<std::size_t>(kind)], '\r', '\n', 0x1A, '\n'};
}

constexpr std::size_t type_and_size_bytes = 5;

void put_word(std::uint8_t* place, std::uint32_t word) {
    for (int i = 0; i < 4; ++i) {
        place[i] = static_cast<std::uint8_t>(word >> (8 * i));
    }
}

/// Adds the checksum of the bytes from `first` on, which begin at `offset` in the file.
void append_checksum(Bytes& bytes, std::size_t first, std::uint64_t offset) {
    const std::uint32_t sum = detail::checksum(ByteView(bytes).subspan(first), offset);
    bytes.resize(bytes.size() + detail::checksum_bytes);
    put_word(&bytes[bytes.size() - detail::checksum_bytes], sum);
}

/// True if the bytes end with the checksum of the rest.
bool checksum_matches(ByteView bytes, std::uint64_t offset) {
    const std::size_t size = bytes.size() - detail::checksum_bytes;
    return Reader(bytes.subspan(size)).word<std::uint32_t>() == detail::checksum(bytes.first(size), offset);
}

}  // namespace

Source::Source(std::filesystem::path path) : path_(std::move(path)), name_(detail::path_text(path_)) {}

Source Source::memory(Bytes bytes, std::string_view name) {
    Source source{std::filesystem::path()};
    source.bytes_ = std::make_shared<const Bytes>(std::move(bytes));
    source.name_ = printable(name);
    return source;
}

Result<FileKind> file_kind(const Source& source) {
    const auto chunks = detail::ChunkReader::open(source);
    if (!chunks) {
        return chunks.error();
    }
    return chunks->kind();
}

namespace detail {

std::uint32_t checksum(ByteView bytes, std::uint64_t offset) {
    return short_hash(hash_bytes(bytes, offset));
}

std::string_view kind_name(FileKind kind) {
    constexpr std::array<std::string_view, 3> names = {"replay", "desync report", "snapshot"};
    return names[static_cast<std::size_t>(kind)];
}

ChunkWriter::ChunkWriter(FileKind kind) : pending_(preamble_bytes - checksum_bytes) {
    const Magic magic = magic_of(kind);
    std::copy(magic.begin(), magic.end(), pending_.begin());
    put_word(&pending_[magic.size()], file_format_version);
    append_checksum(pending_, 0, 0);
}

Status ChunkWriter::add(ChunkType type, BlockContent content) {
    const std::uint64_t start = offset();
    const std::size_t head = pending_.size();
    pending_.resize(head + chunk_head_bytes);
    {
        VectorSink sink(pending_);
        Writer writer(sink);
        content.write_to(writer);
    }
    const std::size_t size = pending_.size() - head - chunk_head_bytes;
    if (size > max_chunk_bytes) {
        pending_.resize(head);
        return Error{"a chunk of " + std::to_string(size) + " bytes is above the limit of " +
                     std::to_string(max_chunk_bytes)};
    }
    pending_[head] = static_cast<std::uint8_t>(type);
    put_word(&pending_[head + 1], static_cast<std::uint32_t>(size));
    put_word(&pending_[head + type_and_size_bytes],
             checksum(ByteView(pending_).subspan(head, type_and_size_bytes), start));
    append_checksum(pending_, head + chunk_head_bytes, start + chunk_head_bytes);
    return {};
}

void ChunkWriter::clear() {
    cleared_ += pending_.size();
    pending_.clear();
}

Result<ChunkReader> ChunkReader::open(const Source& source) {
    ChunkReader reader(source);
    if (source.bytes()) {
        reader.size_ = source.bytes()->size();
    } else if (const Status status = reader.open_path(); !status) {
        return status.error();
    }
    if (const Status status = reader.read_preamble(); !status) {
        return status.error();
    }
    return reader;
}

Status ChunkReader::open_path() {
    std::error_code error;
    // Asked first, since opening a pipe would wait for its writer.
    const auto status = std::filesystem::status(source_.path(), error);
    if (!error && !std::filesystem::is_regular_file(status)) {
        return Error{"cannot read " + name() + ": it is " +
                     (std::filesystem::is_directory(status) ? "a folder" : "not a regular file")};
    }
    file_ = open_system_file(source_.path(), FileMode::read);
    if (!file_) {
        return Error{"cannot read " + name() + ": " + system_error_text()};
    }
    size_ = std::filesystem::file_size(source_.path(), error);
    return error ? Error{"cannot read " + name() + ": " + error.message()} : Status();
}

Status ChunkReader::read_preamble() {
    std::array<std::uint8_t, preamble_bytes> preamble{};
    if (size_ < preamble.size()) {
        return Error{name() + " has only " + std::to_string(size_) +
                     " bytes: it is cut short or not an Instep file"};
    }
    if (!read_bytes(0, preamble)) {
        return Error{"cannot read " + name() + ": " + problem_};
    }
    Reader reader(preamble);
    const auto magic = reader.read<Magic>();
    format_version_ = reader.read<std::uint32_t>();
    for (const FileKind kind : {FileKind::replay, FileKind::desync_report, FileKind::snapshot}) {
        kind_ = magic_of(kind) == magic ? kind : kind_;
    }
    if (magic_of(kind_) != magic) {
        return Error{name() +
                     " is not an Instep replay, desync report or snapshot, or its first 8 bytes are damaged"};
    }
    if (!checksum_matches(preamble, 0) || format_version_ == 0) {
        return Error{name() + " is damaged within its first 16 bytes"};
    }
    if (format_version_ > file_format_version) {
        return Error{name() + " is a " + std::string(kind_name(kind_)) + " of the newer format " +
                     std::to_string(format_version_) + "; this program reads formats up to " +
                     std::to_string(file_format_version)};
    }
    return {};
}

bool ChunkReader::read_bytes(std::uint64_t offset, std::span<std::uint8_t> bytes) {
    if (source_.bytes()) {
        std::copy_n(source_.bytes()->data() + offset, bytes.size(), bytes.begin());
        return true;
    }
    // Seeking may empty the stream's buffer, so reading in order does without.
    const bool placed = offset == file_position_ || seek_system_file(file_.get(), offset);
    if (!placed || std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
        problem_ = std::feof(file_.get()) != 0 ? "the file shrank while it was read" : system_error_text();
        std::clearerr(file_.get());
        file_position_ = UINT64_MAX;
        return false;
    }
    file_position_ = offset + bytes.size();
    return true;
}

ChunkReader::Outcome ChunkReader::read(std::uint64_t offset, ChunkType wanted) {
    for (offset_ = offset;; offset_ = next_offset()) {
        const Outcome outcome = read_one();
        if (outcome != Outcome::chunk || type_ < ChunkType::first_optional || type_ == wanted) {
            return outcome;
        }
    }
}

ChunkReader::Outcome ChunkReader::read_one() {
    std::array<std::uint8_t, chunk_head_bytes> head{};
    if (offset_ > size_ || size_ - offset_ < head.size()) {
        return Outcome::cut;
    }
    if (!read_bytes(offset_, head)) {
        return Outcome::damaged;
    }
    if (!checksum_matches(head, offset_)) {
        problem_ = "a chunk's head does not match its checksum";
        return Outcome::damaged;
    }
    Reader reader(head);
    reader.value(type_);
    const auto size = reader.read<std::uint32_t>();
    if (size > max_chunk_bytes) {
        problem_ = "a chunk of " + std::to_string(size) + " bytes is above the limit of " +
                   std::to_string(max_chunk_bytes);
        return Outcome::damaged;
    }
    if (size_ - offset_ - head.size() < size + checksum_bytes) {
        return Outcome::cut;
    }
    buffer_.resize(size + checksum_bytes);
    if (!read_bytes(offset_ + head.size(), buffer_)) {
        return Outcome::damaged;
    }
    if (!checksum_matches(buffer_, offset_ + head.size())) {
        problem_ = "a chunk of " + std::to_string(size) + " bytes does not match its checksum";
        return Outcome::damaged;
    }
    return Outcome::chunk;
}

std::uint64_t ChunkReader::end_chunk_offset() {
    std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
    if (!read_bytes(size_ - checksum_bytes - bytes.size(), bytes)) {
        return 0;
    }
    const auto offset = Reader(bytes).word<std::uint64_t>();
    return offset >= preamble_bytes && offset < size_ ? offset : 0;
}

}  // namespace detail
}  // namespace instep
