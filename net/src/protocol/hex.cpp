#include "protocol/hex.hpp"

#include <sodium.h>

namespace instep::net {

std::string to_hex(ByteView bytes) {
    std::string text(2 * bytes.size() + 1, '\0');
    sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
    text.pop_back();
    return text;
}

std::optional<Bytes> from_hex(std::string_view text) {
    Bytes bytes(text.size() / 2);
    if (bytes.empty() || sodium_hex2bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr,
                                        nullptr, nullptr) != 0) {
        return std::nullopt;
    }
    return bytes;
}

}  // namespace instep::net
