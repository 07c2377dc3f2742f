#pragma once
#include <instep/core/detail/push_macros.hpp>

// Where files come from and go to, and what all kinds of them share. docs/formats.md gives their bytes.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <instep/core/bytes.hpp>
#include <instep/core/result.hpp>

namespace instep {

/// The newest version of the file formats that this library reads, and the one that it writes.
inline constexpr std::uint32_t file_format_version = 1;
/// The most bytes that a file's metadata may take.
inline constexpr std::size_t max_metadata_bytes = std::size_t{1} << 20;

/// The kinds of file. Their content tells them apart; the extensions are a convention.
enum class FileKind : std::uint8_t {
    replay,         ///< .isr
    desync_report,  ///< .isd
    snapshot,       ///< .iss
};

/// Whatever the user wants to keep with a file: names, a map, a date, a score.
using Metadata = std::map<std::string, std::string>;

/// A place where a file is not as it was written.
struct Damage {
    /// The start of the damaged chunk, in bytes.
    std::uint64_t offset = 0;
    /// Says what is wrong and where, and up to which tick the file is sound.
    std::string message;
};

/// How far a long job has come.
struct Progress {
    std::uint64_t bytes_done = 0;
    std::uint64_t bytes_total = 0;
    std::uint32_t tick = 0;
};

/// Called for about every half second of play. Returning false stops the job, which then fails.
using ProgressCallback = std::function<bool(const Progress&)>;

/// A file to read: a path, which is opened when it is needed, or bytes in memory. Copies are cheap.
class Source {
public:
    Source(std::filesystem::path path);
    Source(const std::string& path) : Source(std::filesystem::path(path)) {}
    Source(const char* path) : Source(std::filesystem::path(path)) {}

    /// Bytes in memory, and what messages call them.
    static Source memory(Bytes bytes, std::string_view name = "memory");

    /// What messages call it, safe to print.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// The path, or an empty one for bytes in memory.
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// The bytes in memory, or null for a path.
    [[nodiscard]] const std::shared_ptr<const Bytes>& bytes() const { return bytes_; }

private:
    std::filesystem::path path_;
    std::shared_ptr<const Bytes> bytes_;
    std::string name_;
};

/// Somewhere to write a file to. Implement it to record to a console's storage or to a server.
class Output {
public:
    Output() = default;
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    virtual ~Output() = default;

    /// Adds bytes at the end, so that they outlive the process. After a failure it is not called again.
    virtual Status write(ByteView bytes) = 0;
};

/// What to do about a file that exists.
enum class IfExists : std::uint8_t { fail, overwrite };

/// Opens a file for writing. It may be opened long before use, to learn early of a bad path. The file
/// appears, or replaces an old one, only with the whole of its first write, so a process that is killed
/// before then leaves things as they were. With `IfExists::fail`, that write fails if the name has been taken
/// meanwhile.
Result<std::unique_ptr<Output>> create_file(const std::filesystem::path& path,
                                            IfExists if_exists = IfExists::fail);

/// An output that adds to a vector, which must outlive it.
[[nodiscard]] std::unique_ptr<Output> memory_output(Bytes& target);

/// Creates a file and writes all of it, or leaves things as they were.
Status write_file(const std::filesystem::path& path, ByteView bytes, IfExists if_exists = IfExists::fail);

/// The kind of a file, from its first bytes. Fails for any other file, and for a newer format.
Result<FileKind> file_kind(const Source& source);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
