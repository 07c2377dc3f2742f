#include <instep/replay/hash.hpp>

#define XXH_INLINE_ALL
// xxHash 0.8.1 forces the inlining of calls through pointers, which GCC cannot do at -Og. No macro tells that
// level from the others, and at those GCC's own choices hash as fast.
#if defined(__GNUC__) && !defined(__clang__) && !defined(XXH_NO_INLINE_HINTS)
#define XXH_NO_INLINE_HINTS 1
#endif
#include <xxhash.h>

namespace instep {
namespace {

class HashSink final : public Sink {
public:
    HashSink() {
        XXH3_INITSTATE(&state_);
        XXH3_64bits_reset(&state_);
    }

    void append(ByteView bytes) override { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
    [[nodiscard]] DigestFunction digest_function() const override { return hash_written; }
    [[nodiscard]] std::uint64_t hash() const { return XXH3_64bits_digest(&state_); }

private:
    XXH3_state_t state_;
};

}  // namespace

std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_written(BlockContent content) {
    HashSink sink;
    Writer writer(sink);
    content.write_to(writer);
    writer.flush();
    return sink.hash();
}

std::string hash_text(std::uint64_t hash) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (int shift = 60; shift >= 0; shift -= 4) {
        text += digits[static_cast<std::size_t>((hash >> shift) & 0xF)];
    }
    return text;
}

}  // namespace instep
