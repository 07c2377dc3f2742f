#pragma once

#include "arithmetic/formats.hpp"

#include <instep/core/fields.hpp>

#include <bit>
#include <cstring>

// The three readers of a schema: one writes bytes or a hash, one reads bytes, and one describes for diffs.
//
// A record's schema is a function `Schema<Record>::fields(record, f)`, which may say:
//
//     f("name", record.member);            it is saved, hashed and described
//     if (f.since(2)) { f(...); }          the same under rules 2 and later. Under older rules it is in
//                                          neither the bytes, the hash nor the description, and loads as its
//                                          default
//     f.stored("name", record.member);     it is saved and hashed, and the description shows it elsewhere
//     if constexpr (describes<F>) { ... }  it is only described, being a view of what is stored elsewhere
//
// A member is a record with a schema, a vector of such records, anything that fields.hpp accepts, or an
// encoding from snapshot/encodings.hpp.
namespace instep::physics {

template <class Record>
struct Schema {};

/// What the visitors have in common: the version of the schema that they follow.
class SchemaVisitor {
public:
    explicit SchemaVisitor(std::uint32_t rules) : rules_(rules) {}

    [[nodiscard]] std::uint32_t version() const { return rules_; }
    [[nodiscard]] bool since(std::uint32_t rules) const { return rules_ >= rules; }

private:
    std::uint32_t rules_;
};

/// A `Schema` is specialised from this.
struct IsSchema {};

template <class T>
concept HasSchema = std::derived_from<Schema<std::remove_const_t<T>>, IsSchema>;

template <class T>
concept RecordList = HasSchema<typename T::value_type> && requires(T& list) {
    list.data();
};

/// A view of a member with its own `write(f)`, `read(f)` and `describe(f, label)`.
template <class T>
concept Encoding = std::remove_cvref_t<T>::is_encoding;

/// Finds whether a record's bytes are simply the start of its memory, so that a list of them can go in bulk.
/// That holds under every version if its members lie back to back, with later ones added at the end.
template <bool Reading>
class LayoutProbe : public SchemaVisitor {
public:
    /// How many of a record's first bytes are its portable form; 0 if that must be made member by member.
    template <class T>
    static std::size_t portable_prefix(std::uint32_t rules, const T& record) {
        if constexpr (std::endian::native == std::endian::little && std::is_trivially_copyable_v<T>) {
            const auto* start = static_cast<const unsigned char*>(static_cast<const void*>(&record));
            LayoutProbe probe(rules, start);
            probe({}, record);
            return probe.memory_.portable ? static_cast<std::size_t>(probe.memory_.next - start) : 0;
        } else {
            return 0;
        }
    }

    template <class T>
    void operator()(std::string_view name, const T& value) {
        if constexpr (Encoding<T>) {
            memory_.portable = false;
        } else if constexpr (HasSchema<T>) {
            Schema<T>::fields(value, *this);
        } else {
            memory_(name, value);
        }
    }
    template <class T>
    void stored(std::string_view name, const T& value) {
        (*this)(name, value);
    }

private:
    LayoutProbe(std::uint32_t rules, const unsigned char* start) : SchemaVisitor(rules), memory_{start} {}

    detail::MemoryProbe<Reading> memory_;
};

class SchemaWriter : public SchemaVisitor {
public:
    SchemaWriter(std::uint32_t rules, Writer& target) : SchemaVisitor(rules), writer(target) {}

    template <class T>
    void operator()(std::string_view /*name*/, const T& value) const {
        if constexpr (Encoding<T>) {
            value.write(*this);
        } else if constexpr (HasSchema<T>) {
            Schema<T>::fields(value, *this);
        } else if constexpr (RecordList<T>) {
            list(std::span(value.data(), value.size()));
        } else {
            writer.value(value);
        }
    }
    template <class T>
    void stored(std::string_view name, const T& value) const {
        (*this)(name, value);
    }

    Writer& writer;

private:
    template <class T>
    void list(std::span<const T> records) const {
        writer.count(records.size());
        const std::size_t prefix =
            records.empty() ? 0 : LayoutProbe<false>::portable_prefix(version(), records.front());
        if (prefix == sizeof(T)) {
            writer.raw(records.data(), records.size_bytes());
            return;
        }
        for (const T& record : records) {
            prefix != 0 ? writer.raw(&record, prefix) : (*this)({}, record);
        }
    }
};

class SchemaReader : public SchemaVisitor {
public:
    SchemaReader(std::uint32_t rules, Reader& source) : SchemaVisitor(rules), reader(source) {}

    /// Reads into a default-made member. A list is added to.
    template <class T>
    void read(T& value) const {
        if constexpr (Encoding<T>) {
            value.read(*this);
        } else if constexpr (HasSchema<T>) {
            Schema<T>::fields(value, *this);
        } else if constexpr (RecordList<T>) {
            list(value);
        } else {
            reader.value(value);
        }
    }

    /// The same, with the name in the message of a failure.
    template <class T>
    void operator()(std::string_view name, T&& value) const {
        if (reader.ok()) [[likely]] {
            read(value);
            if (!reader.ok()) [[unlikely]] {
                reader.blame(name);
            }
        }
    }
    template <class T>
    void stored(std::string_view name, T&& value) const {
        (*this)(name, std::forward<T>(value));
    }

    Reader& reader;

private:
    /// Memory grows only as far as the bytes reach.
    template <class T>
    void list(std::vector<T>& records) const {
        const std::size_t count = reader.count();
        if (!reader.enter_list(count, sizeof(T))) {
            return;
        }
        if (!read_in_bulk(records, count)) {
            for (std::size_t index = 0; index < count && reader.ok(); ++index) {
                Schema<T>::fields(records.emplace_back(), *this);
                if (!reader.ok()) {
                    reader.blame(index);
                }
            }
        }
        reader.leave_list();
    }

    template <class T>
    bool read_in_bulk(std::vector<T>& records, std::size_t count) const {
        const std::size_t prefix = LayoutProbe<true>::portable_prefix(version(), T{});
        if (prefix == 0 || count > reader.remaining() / prefix) {
            return false;
        }
        const ByteView bytes = reader.raw(count * prefix);
        const std::size_t first = records.size();
        records.resize(first + count);
        for (std::size_t index = 0; index < count; ++index) {
            std::memcpy(static_cast<void*>(&records[first + index]), &bytes[index * prefix], prefix);
        }
        return true;
    }
};

/// It shows the solver's formats as numbers rather than as their raw bits, and angles in turns.
class SchemaDescriber : public SchemaVisitor {
public:
    SchemaDescriber(std::uint32_t rules, Describer& target) : SchemaVisitor(rules), describer(target) {}

    template <int Bits, class Raw>
    void operator()(Label label, Q<Bits, Raw> value) const {
        describer.fixed(label, value.raw, Bits);
    }
    void operator()(Label label, Angle angle) const { (*this)(label, turns_of(angle)); }

    template <class T>
    void operator()(Label label, const T& value) const {
        if constexpr (Encoding<T>) {
            value.describe(*this, label);
        } else if constexpr (HasSchema<T> || detail::HasFields<T> || RecordList<T> ||
                             detail::is_std_array<T>) {
            describer.begin(label);
            members(value);
            describer.end();
        } else {
            describer(label, value);
        }
    }
    template <class T>
    void stored(std::string_view /*name*/, const T& /*value*/) const {}

    Describer& describer;

private:
    template <class T>
    void members(const T& value) const {
        if constexpr (HasSchema<T>) {
            Schema<T>::fields(value, *this);
        } else if constexpr (detail::HasFields<T>) {
            T::fields(value, *this);
        } else {
            for (std::size_t index = 0; index < value.size(); ++index) {
                (*this)(Label::index(index), value[index]);
            }
        }
    }
};

template <class Visitor>
inline constexpr bool describes = std::same_as<std::remove_cvref_t<Visitor>, SchemaDescriber>;

}  // namespace instep::physics
