#pragma once

// The operating system's files, with names that are not ASCII and offsets beyond 32 bits on every platform.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace instep::detail {

struct FileCloser {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using SystemFile = std::unique_ptr<std::FILE, FileCloser>;

enum class FileMode : std::uint8_t { read, create_new, append };

/// Null on failure, with the reason in errno. A file opened for writing is not buffered.
SystemFile open_system_file(const std::filesystem::path& path, FileMode mode);

bool seek_system_file(std::FILE* file, std::uint64_t offset);

/// What errno says, in words.
std::string system_error_text();

/// A path, safe to print.
std::string path_text(const std::filesystem::path& path);

}  // namespace instep::detail
