#pragma once

// Runs of bits, packed from the lowest bit of each byte up.

#include <algorithm>
#include <cstdint>

#include <instep/core/bytes.hpp>

namespace instep::detail {

/// Adds bits to the end of a vector, starting on a new byte. Unused bits of the last byte are zeros.
class BitWriter {
public:
    explicit BitWriter(Bytes& out) : out_(&out) {}

    /// Writes the lowest `width` bits, 0 to 8.
    void put(unsigned bits, int width) {
        for (int i = 0; i < width; ++i) {
            if (used_ == 8) {
                out_->push_back(0);
                used_ = 0;
            }
            out_->back() = static_cast<std::uint8_t>(out_->back() | ((bits >> i) & 1U) << used_++);
        }
    }

private:
    Bytes* out_;
    int used_ = 8;
};

/// Takes bits from bytes that may stop short; those beyond the end are zeros.
class BitReader {
public:
    explicit BitReader(ByteView bytes) : bytes_(bytes) {}

    /// Reads `width` bits, 0 to 8.
    unsigned take(int width) {
        unsigned bits = 0;
        for (int i = 0; i < width; ++i, ++at_) {
            if (at_ / 8 < bytes_.size()) {
                bits |= ((unsigned{bytes_[at_ / 8]} >> (at_ % 8)) & 1U) << i;
            }
        }
        return bits;
    }

    /// The bytes touched so far, which is more than there are if the bytes stopped short.
    [[nodiscard]] std::size_t size() const { return (at_ + 7) / 8; }

private:
    ByteView bytes_;
    std::size_t at_ = 0;
};

}  // namespace instep::detail
