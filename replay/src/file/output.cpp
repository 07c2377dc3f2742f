#include <cerrno>
#include <system_error>

#include <instep/replay/file.hpp>

#include "file/system_file.hpp"

namespace instep {
namespace {

namespace fs = std::filesystem;
using detail::FileMode;
using detail::SystemFile;

bool write_all(std::FILE* file, ByteView bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
}

void remove_quietly(const fs::path& path) {
    std::error_code ignored;
    fs::remove(path, ignored);
}

/// A hidden file beside another, in which that one's content is prepared.
struct TemporaryFile {
    /// Null on failure, with the reason in errno.
    SystemFile file;
    fs::path path;
};

TemporaryFile create_beside(const fs::path& target) {
    constexpr int max_attempts = 100;
    constexpr std::size_t max_copied_name = 200;
    TemporaryFile temporary;
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        temporary.path = target.parent_path() / (".instep-" + std::to_string(attempt) + '-');
        // With the target's name in it, this also proves that the file system takes those characters.
        if (target.filename().native().size() <= max_copied_name) {
            temporary.path += target.filename();
        }
        temporary.path += ".part";
        temporary.file = detail::open_system_file(temporary.path, FileMode::create_new);
        if (temporary.file || errno != EEXIST) {
            break;
        }
    }
    return temporary;
}

/// Gives a file its final name, which it takes from another file only if that is allowed.
std::error_code move_into_place(const fs::path& temporary, const fs::path& target, IfExists if_exists) {
    std::error_code error;
    std::error_code ignored;
    const fs::file_status old = fs::symlink_status(target, ignored);
    if (if_exists == IfExists::fail) {
        // Unlike renaming, this fails if the name is taken. FAT and some other file systems lack it.
        fs::create_hard_link(temporary, target, error);
        if (!error) {
            remove_quietly(temporary);
            return {};
        }
        if (error == std::errc::file_exists || fs::exists(old)) {
            return std::make_error_code(std::errc::file_exists);
        }
    } else if (fs::is_regular_file(old)) {
        fs::permissions(temporary, old.permissions(), ignored);
    }
    fs::rename(temporary, target, error);
    return error;
}

/// The absolute path at which a chain of symbolic links ends, whether or not a file is there.
fs::path resolved_path(fs::path path) {
    constexpr int max_symlinks = 40;
    std::error_code error;
    for (int hops = 0; hops < max_symlinks && fs::is_symlink(path, error); ++hops) {
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    const fs::path absolute = fs::absolute(path, error);
    return error ? path : absolute;
}

/// Until its first write nothing changes under the file's name. That write goes to a temporary file, which
/// then takes the name, so neither a kill nor a full disk leaves an empty file or costs an old one.
class FileOutput final : public Output {
public:
    FileOutput(fs::path path, std::string name, IfExists if_exists)
        : path_(std::move(path)), name_(std::move(name)), if_exists_(if_exists) {}
    /// For a device or a pipe, which has no content to replace.
    FileOutput(SystemFile file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

    Status write(ByteView bytes) override {
        if (!file_) {
            return write_first(bytes);
        }
        return write_all(file_.get(), bytes) ? Status() : failure(detail::system_error_text());
    }

private:
    [[nodiscard]] Error failure(const std::string& reason) const {
        return {"cannot write " + name_ + ": " + reason};
    }

    Status write_first(ByteView bytes) {
        TemporaryFile temporary = create_beside(path_);
        if (!temporary.file) {
            return failure(detail::system_error_text());
        }
        std::error_code error;
        if (!write_all(temporary.file.get(), bytes)) {
            error.assign(errno, std::generic_category());
        }
        // Windows renames only files that are closed.
        temporary.file.reset();
        error = error ? error : move_into_place(temporary.path, path_, if_exists_);
        if (error) {
            remove_quietly(temporary.path);
            return failure(error == std::errc::file_exists ? "it already exists" : error.message());
        }
        file_ = detail::open_system_file(path_, FileMode::append);
        return file_ ? Status() : failure(detail::system_error_text());
    }

    SystemFile file_;
    fs::path path_;
    std::string name_;
    IfExists if_exists_ = IfExists::fail;
};

class MemoryOutput final : public Output {
public:
    explicit MemoryOutput(Bytes& target) : target_(&target) {}

    Status write(ByteView bytes) override {
        target_->insert(target_->end(), bytes.begin(), bytes.end());
        return {};
    }

private:
    Bytes* target_;
};

}  // namespace

Result<std::unique_ptr<Output>> create_file(const fs::path& path, IfExists if_exists) {
    const std::string name = detail::path_text(path);
    const auto failure = [&](const std::string& reason) {
        return Error{"cannot create " + name + ": " + reason};
    };
    std::error_code error;
    if (if_exists == IfExists::fail && fs::exists(fs::symlink_status(path, error))) {
        return failure("it already exists");
    }
    const fs::file_status old = fs::status(path, error);
    if (fs::exists(old)) {
        SystemFile file = detail::open_system_file(path, FileMode::append);
        if (!file) {
            return failure(detail::system_error_text());
        }
        if (!fs::is_regular_file(old)) {
            return std::unique_ptr<Output>(std::make_unique<FileOutput>(std::move(file), name));
        }
    } else if (old.type() != fs::file_type::not_found || !path.has_filename()) {
        return failure(error ? error.message() : "it has no file name");
    }
    // Tries now what the first write will do.
    fs::path target = resolved_path(path);
    TemporaryFile trial = create_beside(target);
    if (!trial.file) {
        return failure(detail::system_error_text());
    }
    trial.file.reset();
    remove_quietly(trial.path);
    return std::unique_ptr<Output>(std::make_unique<FileOutput>(std::move(target), name, if_exists));
}

std::unique_ptr<Output> memory_output(Bytes& target) {
    return std::make_unique<MemoryOutput>(target);
}

Status write_file(const fs::path& path, ByteView bytes, IfExists if_exists) {
    auto output = create_file(path, if_exists);
    return output ? (*output)->write(bytes) : output.error();
}

}  // namespace instep
