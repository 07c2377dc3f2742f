#include <instep/core/bytes.hpp>

namespace instep {

void VectorSink::append(ByteView bytes) {
    target_->insert(target_->end(), bytes.begin(), bytes.end());
}

// The buffer is left as it is, since clearing it would cost more than most writes.
Writer::Writer(Sink& sink) : sink_(&sink), digest_(sink.digest_function()) {}

void Writer::flush() {
    if (used_ != 0) {
        sink_->append({buffer_.data(), used_});
        handed_over_ += used_;
        used_ = 0;
    }
}

void Writer::spill(const void* data, std::size_t size) {
    flush();
    if (size < buffer_bytes / 4) {
        std::memcpy(buffer_.data(), data, size);
        used_ = size;
    } else {
        sink_->append({static_cast<const std::uint8_t*>(data), size});
        handed_over_ += size;
    }
}

void Writer::write_block(const BlockDigest& cache, BlockContent content) {
    if (!hashing()) {
        const std::uint32_t outside = rules_;
        content.write_to(*this);
        rules_ = outside;
        return;
    }
    const std::uint64_t hash = digest_([&](Writer& inner) {
        content.write_to(inner);
        handed_over_ += inner.bytes_written();
    });
    const std::uint64_t digest = hash != 0 ? hash : 1;
    cache.value_.store(digest, std::memory_order_relaxed);
    word(digest);
}

}  // namespace instep
