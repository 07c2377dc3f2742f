#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdint>
#include <string>

#include <instep/core/fields.hpp>

namespace instep {

/// The XXH3 hash, 64 bits, of some bytes.
[[nodiscard]] std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed = 0);

/// The hash of whatever `content(Writer&)` writes. It allocates nothing.
[[nodiscard]] std::uint64_t hash_written(BlockContent content);

/// The hash of a value of any type that `fields` accepts: the same on every machine.
template <class T>
[[nodiscard]] std::uint64_t hash_of(const T& value) {
    return hash_written([&](Writer& writer) { writer.value(value); });
}

/// The 32 bits of a tick's hash that a replay keeps.
[[nodiscard]] constexpr std::uint32_t short_hash(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash);
}

/// A hash as 16 hexadecimal digits.
[[nodiscard]] std::string hash_text(std::uint64_t hash);

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
