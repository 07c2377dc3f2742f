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

class FileOutput final : public Output {
public:
    /// What the file is until the first write.
    enum class Stage : std::uint8_t { new_and_empty, old_content, in_use };

    FileOutput(SystemFile file, fs::path path, std::string name, Stage stage)
        : file_(std::move(file)), path_(std::move(path)), name_(std::move(name)), stage_(stage) {}

    ~FileOutput() override {
        file_.reset();
        if (stage_ == Stage::new_and_empty) {
            remove_quietly(path_);
        }
    }

    Status write(ByteView bytes) override {
        if (stage_ == Stage::old_content) {
            return replace_content(bytes);
        }
        if (!file_ || !write_all(file_.get(), bytes)) {
            return failure(detail::system_error_text());
        }
        stage_ = Stage::in_use;
        return {};
    }

private:
    [[nodiscard]] Error failure(const std::string& reason) const {
        return {"cannot write " + name_ + ": " + reason};
    }

    /// Writes beside the old file and renames, so that a full disk does not cost the old content.
    Status replace_content(ByteView bytes) {
        constexpr int max_attempts = 100;
        fs::path spare_path;
        SystemFile spare;
        for (int attempt = 0; !spare; ++attempt) {
            spare_path = path_.parent_path() / (".instep-" + std::to_string(attempt) + ".part");
            spare = detail::open_system_file(spare_path, FileMode::create_new);
            if (!spare && (errno != EEXIST || attempt == max_attempts)) {
                return failure(detail::system_error_text());
            }
        }
        std::error_code error;
        if (!write_all(spare.get(), bytes)) {
            error.assign(errno, std::generic_category());
        }
        // Windows renames only files that are closed.
        spare.reset();
        file_.reset();
        if (!error) {
            std::error_code ignored;
            fs::permissions(spare_path, fs::status(path_, ignored).permissions(), ignored);
            fs::rename(spare_path, path_, error);
        }
        if (error) {
            remove_quietly(spare_path);
            return failure(error.message());
        }
        stage_ = Stage::in_use;
        file_ = detail::open_system_file(path_, FileMode::append);
        return file_ ? Status() : failure(detail::system_error_text());
    }

    SystemFile file_;
    fs::path path_;
    std::string name_;
    Stage stage_;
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
    auto stage = FileOutput::Stage::new_and_empty;
    SystemFile file = detail::open_system_file(path, FileMode::create_new);
    std::error_code error;
    if (!file && errno == EEXIST) {
        if (if_exists == IfExists::fail) {
            return Error{"cannot create " + name + ": it already exists"};
        }
        // A device or a pipe has no content to replace.
        stage = fs::is_regular_file(path, error) ? FileOutput::Stage::old_content : FileOutput::Stage::in_use;
        file = detail::open_system_file(path, FileMode::append);
    }
    if (!file) {
        return Error{"cannot create " + name + ": " + detail::system_error_text()};
    }
    // Follows links, and survives a change of the working folder.
    const fs::path resolved = fs::canonical(path, error);
    return std::unique_ptr<Output>(
        std::make_unique<FileOutput>(std::move(file), error ? path : resolved, name, stage));
}

std::unique_ptr<Output> memory_output(Bytes& target) {
    return std::make_unique<MemoryOutput>(target);
}

Status write_file(const fs::path& path, ByteView bytes, IfExists if_exists) {
    auto output = create_file(path, if_exists);
    return output ? (*output)->write(bytes) : output.error();
}

}  // namespace instep
