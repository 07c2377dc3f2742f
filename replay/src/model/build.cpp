#include <instep/core/version.hpp>
#include <instep/replay/simulation.hpp>

namespace instep {
namespace {

[[maybe_unused]] std::string dotted(int major, int minor, int patch) {
    return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch);
}

std::string compiler_name() {
#if defined(__clang__)
    return "Clang " + dotted(__clang_major__, __clang_minor__, __clang_patchlevel__);
#elif defined(__GNUC__)
    return "GCC " + dotted(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
#elif defined(_MSC_VER)
    return "MSVC " + std::to_string(_MSC_FULL_VER);
#else
    return "unknown compiler";
#endif
}

constexpr std::string_view system_name =
#if defined(__EMSCRIPTEN__)
    "emscripten";
#elif defined(_WIN32)
    "windows";
#elif defined(__ANDROID__)
    "android";
#elif defined(__APPLE__)
    "apple";
#elif defined(__linux__)
    "linux";
#else
    "unknown system";
#endif

constexpr std::string_view processor_name =
#if defined(__x86_64__) || defined(_M_X64)
    "x86-64";
#elif defined(__i386__) || defined(_M_IX86)
    "x86";
#elif defined(__aarch64__) || defined(_M_ARM64)
    "arm64";
#elif defined(__arm__)
    "arm";
#elif defined(__riscv)
    "risc-v";
#elif defined(__s390x__)
    "s390x";
#elif defined(__wasm__)
        "wasm";
#else
        "unknown processor";
#endif

}  // namespace

std::string build_description() {
    std::string text = "instep ";
    text.append(version()).append(", ").append(compiler_name()).append(", ");
    text.append(system_name).append(" ").append(processor_name);
#if defined(__FAST_MATH__)
    text += ", fast-math";
#endif
    return text;
}

}  // namespace instep
