#include <fstream>

#include "observe.hpp"

namespace frozen {
namespace {

instep::Result<std::map<std::string, Observations>> read_expected(const std::string& path) {
    std::map<std::string, Observations> files;
    std::ifstream stream(path, std::ios::binary);
    for (std::string line; std::getline(stream, line);) {
        const std::size_t colon = line.find(": ");
        const std::size_t equals = line.find(" = ", colon);
        if (equals == std::string::npos) {
            return instep::Error{std::string(path).append(" has a malformed line: ").append(line)};
        }
        files[line.substr(0, colon)][line.substr(colon + 2, equals - colon - 2)] = line.substr(equals + 3);
    }
    if (files.empty()) {
        return instep::Error{path + " is missing or empty"};
    }
    return files;
}

instep::Status check_file(const std::string& path, const Observations& expected, Observer observe) {
    const auto found = observe(path);
    if (!found) {
        return found.error();
    }
    for (const auto& [name, value] : expected) {
        const auto entry = found->find(name);
        if (entry == found->end() || entry->second != value) {
            std::string message = name + " is ";
            message.append(entry == found->end() ? "missing" : entry->second);
            return instep::Error{message.append(", but its release read ").append(value)};
        }
    }
    return {};
}

}  // namespace

instep::Status check_folder(const std::string& folder, Observer observe) {
    const std::string prefix = folder + "/";
    const auto files = read_expected(prefix + expected_file);
    if (!files) {
        return files.error();
    }
    std::string failures;
    for (const auto& [name, expected] : *files) {
        if (const instep::Status status = check_file(prefix + name, expected, observe); !status) {
            failures.append(failures.empty() ? "" : "\n")
                .append(name)
                .append(": ")
                .append(status.error().message);
        }
    }
    return failures.empty() ? instep::Status() : instep::Error{failures};
}

}  // namespace frozen
