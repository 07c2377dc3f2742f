#include "file/system_file.hpp"

#include <cerrno>
#include <system_error>

#include <instep/replay/text.hpp>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#endif

namespace instep::detail {
namespace {

constexpr std::size_t max_path_text = 4096;

std::FILE* open_raw(const std::filesystem::path& path, FileMode mode) {
#ifdef _WIN32
    if (mode == FileMode::create_new) {
        // Not every C runtime of Windows knows fopen's "x".
        const int handle =
            _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
        return handle < 0 ? nullptr : _fdopen(handle, "wb");
    }
    return _wfopen(path.c_str(), mode == FileMode::read ? L"rb" : L"ab");
#else
    if (mode == FileMode::create_new) {
        return std::fopen(path.c_str(), "wbx");
    }
    return std::fopen(path.c_str(), mode == FileMode::read ? "rb" : "ab");
#endif
}

}  // namespace

SystemFile open_system_file(const std::filesystem::path& path, FileMode mode) {
    SystemFile file(open_raw(path, mode));
    if (file && mode != FileMode::read) {
        static_cast<void>(std::setvbuf(file.get(), nullptr, _IONBF, 0));
    }
    return file;
}

bool seek_system_file(std::FILE* file, std::uint64_t offset) {
#ifdef _WIN32
    return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
#else
    return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0;
#endif
}

std::string system_error_text() {
    return std::generic_category().message(errno);
}

std::string path_text(const std::filesystem::path& path) {
#ifdef _WIN32
    const std::u8string text = path.generic_u8string();
    return printable(std::string(text.begin(), text.end()), max_path_text);
#else
    return printable(path.native(), max_path_text);
#endif
}

}  // namespace instep::detail
