#pragma once

#include "channel/basics.hpp"

// A transfer is compressed in blocks, each a zstd frame of its own. So no state is kept between them, the
// decoder's window is the block, and the work can be spread over many updates.

namespace instep::net {

/// The most bytes in a block, unpacked.
inline constexpr std::size_t max_block_bytes = std::size_t{128} * 1024;

/// False in a build without zstd, where the functions below always fail.
bool has_compression();

/// Replaces `packed` with the compressed block. False if that would save next to nothing.
bool compress_block(ByteView block, Bytes& packed);

/// Appends the unpacked block to `bytes`. False if it is malformed, empty or longer than `limit`.
bool decompress_block(ByteView packed, std::size_t limit, Bytes& bytes);

}  // namespace instep::net
