#include "channel/compression.hpp"

#ifdef INSTEP_HAS_ZSTD
#include <zstd.h>
#endif

namespace instep::net {

#ifdef INSTEP_HAS_ZSTD

bool has_compression() {
    return true;
}

bool compress_block(ByteView block, Bytes& packed) {
    // The fastest regular level, since this runs in the game's loop.
    constexpr int level = 1;
    packed.resize(block.size() - block.size() / 32);
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), block.data(), block.size(), level);
    packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
    return !packed.empty();
}

bool decompress_block(ByteView packed, std::size_t limit, Bytes& bytes) {
    // Exactly one frame of today's format, which states its size. The library would take others too.
    if (Reader(packed).word<std::uint32_t>() != ZSTD_MAGICNUMBER ||
        ZSTD_findFrameCompressedSize(packed.data(), packed.size()) != packed.size()) {
        return false;
    }
    // An unknown size and an error are both huge numbers.
    const unsigned long long stated = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (stated == 0 || stated > std::min(limit, max_block_bytes)) {
        return false;
    }
    const auto size = static_cast<std::size_t>(stated);
    bytes.resize(bytes.size() + size);
    return ZSTD_decompress(&bytes[bytes.size() - size], size, packed.data(), packed.size()) == size;
}

#else

bool has_compression() {
    return false;
}

bool compress_block(ByteView /*block*/, Bytes& /*packed*/) {
    return false;
}

bool decompress_block(ByteView /*packed*/, std::size_t /*limit*/, Bytes& /*bytes*/) {
    return false;
}

#endif

}  // namespace instep::net
