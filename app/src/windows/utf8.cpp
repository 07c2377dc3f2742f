#include "windows/utf8.hpp"

#ifdef _WIN32

#include <windows.h>

#include <io.h>
#include <shellapi.h>

#include <algorithm>

namespace instep::app::windows {
namespace {

std::string narrow(std::wstring_view text, UINT code_page) {
    const auto convert = [&](char* into, int room) {
        return WideCharToMultiByte(code_page, 0, text.data(), static_cast<int>(text.size()), into, room,
                                   nullptr, nullptr);
    };
    std::string result(convert(nullptr, 0), '\0');
    convert(result.data(), static_cast<int>(result.size()));
    return result;
}

std::wstring widen(std::string_view text, UINT code_page, DWORD flags = 0) {
    const auto convert = [&](wchar_t* into, int room) {
        return MultiByteToWideChar(code_page, flags, text.data(), static_cast<int>(text.size()), into, room);
    };
    std::wstring result(convert(nullptr, 0), L'\0');
    convert(result.data(), static_cast<int>(result.size()));
    return result;
}

std::vector<std::wstring> command_line_words() {
    int count = 0;
    wchar_t** list = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::wstring> words(list, list + count);
    LocalFree(list);
    return words;
}

}  // namespace

std::vector<std::string> utf8_arguments(int argc, const char* const* argv) {
    std::vector<std::wstring> unused = command_line_words();
    std::vector<std::string> arguments(argv, argv + argc);
    for (std::string& argument : arguments) {
        // Several words may have come out as the same "???", so each is used once, in order.
        const auto original = std::find_if(unused.begin(), unused.end(), [&](const std::wstring& word) {
            return narrow(word, CP_ACP) == argument;
        });
        if (original != unused.end()) {
            argument = narrow(*original, CP_UTF8);
            unused.erase(original);
        } else if (widen(argument, CP_UTF8, MB_ERR_INVALID_CHARS).empty()) {
            argument = narrow(widen(argument, CP_ACP), CP_UTF8);
        }
    }
    return arguments;
}

std::optional<std::string> environment_variable(const wchar_t* name) {
    std::wstring value(GetEnvironmentVariableW(name, nullptr, 0), L'\0');
    if (value.empty()) {
        return std::nullopt;
    }
    value.resize(GetEnvironmentVariableW(name, value.data(), static_cast<DWORD>(value.size())));
    return narrow(value, CP_UTF8);
}

bool write_to_console(std::FILE* stream, std::string_view text) {
    const int descriptor = _fileno(stream);
    const auto handle = descriptor < 0 ? nullptr : reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
    DWORD ignored = 0;
    if (GetConsoleMode(handle, &ignored) == 0) {
        return false;
    }
    // What the game itself has printed comes first.
    std::fflush(stream);
    const std::wstring wide = widen(text, CP_UTF8);
    return WriteConsoleW(handle, wide.data(), static_cast<DWORD>(wide.size()), &ignored, nullptr) != 0;
}

}  // namespace instep::app::windows

#endif
