#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <instep/core/bytes.hpp>

namespace instep {

/// What a node of a description is called within its parent. It borrows its text.
struct Label {
    /// The three ways a step of a path reads: `.name`, `[17]` and `["key"]`.
    enum class Kind : std::uint8_t { field, index, key };

    Kind kind = Kind::field;
    std::string_view text;
    std::int64_t number = 0;

    /// A field's name.
    constexpr Label(std::string_view name) : text(name) {}
    constexpr Label(const char* name) : text(name) {}

    /// A position in a list. Positions may be sparse: a list of slots can skip the free ones.
    template <class Integer>
    static constexpr Label index(Integer position) {
        return {Kind::index, {}, static_cast<std::int64_t>(position)};
    }

    /// A text key of a map.
    static constexpr Label key(std::string_view name) { return {Kind::key, name, 0}; }

private:
    constexpr Label(Kind label_kind, std::string_view name, std::int64_t position)
        : kind(label_kind), text(name), number(position) {}
};

/// Receives a value as a tree of named numbers, for people to read and for diffs. The tree may be a logical
/// view that is unlike the value's bytes, but should show all that the bytes hold. Siblings' labels differ.
class Describer {
public:
    Describer() = default;
    Describer(const Describer&) = delete;
    Describer& operator=(const Describer&) = delete;
    virtual ~Describer() = default;

    /// Opens a struct or a list; what follows, up to the matching `end`, lies in it.
    virtual void begin(Label label) = 0;
    virtual void end() = 0;

    /// The leaves.
    virtual void signed_integer(Label label, std::int64_t number) = 0;
    virtual void unsigned_integer(Label label, std::uint64_t number) = 0;
    virtual void boolean(Label label, bool truth) = 0;
    virtual void text(Label label, std::string_view characters) = 0;
    /// The number raw / 2^fraction_bits, with 0 to 60 fraction bits.
    virtual void fixed(Label label, std::int64_t raw, int fraction_bits) = 0;
    /// An optional that holds nothing.
    virtual void none(Label label) = 0;

    /// Offers the run of siblings that starts at position `first` of the open group. `content` writes all
    /// that the run shows, and `cache` keeps its hash as for `Writer::block`. If the answer is false, leave
    /// the run out: this is how a desync report skips what two peers have in common.
    virtual bool wants_block(std::size_t /*first*/, const BlockDigest& /*cache*/, BlockContent /*content*/) {
        return true;
    }

    /// Describes a value of any type that `fields` accepts. Needs fields.hpp.
    template <class T>
    void operator()(Label label, const T& item) {
        Codec<T>::describe(*this, label, item);
    }

    /// Describes a list whose positions count from 0.
    template <class Range>
    void list(Label label, const Range& items) {
        begin(label);
        std::size_t position = 0;
        for (const auto& item : items) {
            (*this)(Label::index(position++), item);
        }
        end();
    }
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
