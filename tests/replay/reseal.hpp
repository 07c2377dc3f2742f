#pragma once

// Repairs the checksums of an edited file, so that the edit reaches the parsers behind them. It follows
// docs/formats.md and shares no code with the library's own writer.

#include <instep/replay/hash.hpp>

#include <algorithm>

namespace instep::test {

/// Writes the checksum of `size` bytes at `first` after them.
inline void seal(Bytes& file, std::size_t first, std::size_t size) {
    const Bytes sum = to_bytes(short_hash(hash_bytes(ByteView(file).subspan(first, size), first)));
    std::copy(sum.begin(), sum.end(), &file[first + size]);
}

inline Bytes resealed(Bytes file) {
    if (file.size() >= 16) {
        seal(file, 0, 12);
    }
    for (std::size_t at = 16; at + 13 <= file.size();) {
        seal(file, at, 5);
        const auto size = Reader(ByteView(file).subspan(at + 1)).word<std::uint32_t>();
        if (size > file.size() - at - 13) {
            break;
        }
        seal(file, at + 9, size);
        at += size + 13;
    }
    return file;
}

}  // namespace instep::test
