#pragma once
#include <instep/core/detail/push_macros.hpp>

// One list of fields gives a type its bytes, its hash and its description:
//
//     static void fields(auto& self, auto& f) { f("position", self.position); f("health", self.health); }
//
// The list is unconditional. It takes fixed-width integers, enums of a fixed underlying type, bool, Fixed,
// Wide, strings, arrays, vectors, deques, optionals, variants, pairs, ordered maps and sets, and other types
// that have `fields` or a Codec.

#include <instep/core/bytes.hpp>
#include <instep/core/describer.hpp>
#include <instep/core/detail/builtin_codecs.hpp>
#include <instep/core/result.hpp>

namespace instep {

/// The customisation point for a type that cannot list its fields. Specialise it with:
///
///     static void write(Writer&, const T&);              // at least one byte
///     static void read(Reader&, T&);                     // checks everything; calls Reader::fail
///     static void describe(Describer&, Label, const T&); // one leaf, or begin(label) ... end()
///     static std::uint32_t rules(const T&);              // optional: the version of its behaviour
///     static constexpr std::uint32_t newest_rules;       // optional: by default, that of a default-made T
template <class T>
struct Codec : detail::Builtin<T, detail::kind_of<T>()> {};

/// Replaces the content of `bytes`, whose capacity is reused, with the portable bytes of a value.
template <class T>
void to_bytes(const T& value, Bytes& bytes) {
    bytes.clear();
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.value(value);
}

/// The portable bytes of a value.
template <class T>
[[nodiscard]] Bytes to_bytes(const T& value) {
    Bytes bytes;
    to_bytes(value, bytes);
    return bytes;
}

/// The value that these bytes, all of them, hold. They need not be trusted.
template <class T>
Result<T> from_bytes(ByteView bytes) {
    Reader reader(bytes);
    T value{};
    reader.value(value);
    reader.expect_end();
    if (!reader.ok()) {
        return Error{reader.message()};
    }
    return Result<T>(std::move(value));
}

template <class T, std::size_t Extent>
void Writer::elements(std::span<T, Extent> items) {
    if (!items.empty() && detail::is_portable_in_memory</*Reading=*/false>(items.front())) {
        raw(items.data(), items.size_bytes());
        return;
    }
    for (const auto& item : items) {
        value(item);
    }
}

template <class T, std::size_t Extent>
void Reader::elements(std::span<T, Extent> items) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        if (!items.empty() && detail::is_portable_in_memory</*Reading=*/true>(items.front())) {
            const ByteView bytes = raw(items.size_bytes());
            if (!bytes.empty()) {
                std::memcpy(static_cast<void*>(items.data()), bytes.data(), bytes.size());
            }
            return;
        }
    }
    detail::read_each(*this, items);
}

template <class List>
void Reader::list(List& items, std::size_t limit) {
    using Item = typename List::value_type;
    static_assert(!std::is_empty_v<Item>, "instep: a list of empty values holds only its size; keep a count");
    const std::size_t size = count(limit);
    if (!enter_list(size, sizeof(Item))) {
        items.clear();
        return;
    }
    items.clear();
    if constexpr (detail::Contiguous<List> && std::is_trivially_copyable_v<Item>) {
        if (size <= remaining() / sizeof(Item)) {
            items.resize(size);
            elements(std::span<Item>(items.data(), size));
            leave_list();
            return;
        }
    }
    // An element may be far larger in memory than in bytes, so memory grows only as elements prove sound.
    if constexpr (requires { items.reserve(size); }) {
        items.reserve(size < remaining() / sizeof(Item) ? size : remaining() / sizeof(Item));
    }
    for (std::size_t i = 0; i < size && ok(); ++i) {
        items.push_back(read<Item>());
        if (!ok()) {
            blame(i);
        }
    }
    leave_list();
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
