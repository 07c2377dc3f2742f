#include <instep/core/result.hpp>

#include <cstdio>
#include <cstdlib>

namespace instep::detail {
namespace {

/// A message may quote a file or a peer, so its control characters are kept from the terminal.
void print_safely(std::string_view text) {
    for (const char character : text) {
        const auto code = static_cast<unsigned char>(character);
        std::fputc(code < ' ' || code == 0x7F ? '?' : code, stderr);
    }
}

}  // namespace

void abort_with(std::string_view reason, std::string_view details) noexcept {
    print_safely("instep: ");
    print_safely(reason);
    print_safely(details.empty() ? "" : ": ");
    print_safely(details);
    std::fputc('\n', stderr);
    std::fflush(stderr);
    std::abort();
}

}  // namespace instep::detail
