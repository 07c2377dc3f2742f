#include "match/ticket.hpp"

#include "common/console.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace instep::app {
namespace {

constexpr std::size_t max_ticket_file_bytes = 256;
constexpr std::size_t min_ticket_digits = 32;

Error ticket_error(const std::string& path, const std::string& cause) {
    return {"--ticket " + path_text(path) + ": " + cause};
}

}  // namespace

Result<std::string> load_ticket(const std::string& path) {
    std::error_code ignored;
    if (!std::filesystem::exists(to_path(path), ignored)) {
        // Learns now whether the file can be made. One that is never written to is removed again.
        const auto trial = create_file(to_path(path));
        return trial ? Result<std::string>(std::string()) : trial.error();
    }
    std::ifstream file(to_path(path), std::ios::binary);
    std::string text(max_ticket_file_bytes, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!file.is_open() || file.bad()) {
        return ticket_error(path, std::generic_category().message(errno));
    }
    text.resize(static_cast<std::size_t>(file.gcount()));
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    const bool digits = text.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
    if (!file.eof() || !digits || (!text.empty() && text.size() < min_ticket_digits)) {
        return ticket_error(path, "the file holds something other than a ticket, so it is left alone");
    }
    return text;
}

Status save_ticket(const std::string& path, const std::string& ticket) {
    std::ofstream file(to_path(path), std::ios::binary);
    std::error_code ignored;
    if (file && std::filesystem::is_regular_file(to_path(path), ignored)) {
        using std::filesystem::perms;
        std::filesystem::permissions(to_path(path), perms::owner_read | perms::owner_write, ignored);
    }
    file << ticket << '\n' << std::flush;
    return file ? Status() : ticket_error(path, std::generic_category().message(errno));
}

}  // namespace instep::app
