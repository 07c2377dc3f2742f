#pragma once

// Typed, checked access to the tables of a scene file.

#include "scene/syntax.hpp"

#include <instep/core/result.hpp>
#include <instep/core/vec2.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace instep::app {

/// 64 bits, written as a number of either sign, so that -1 is all of them.
struct Bits {
    std::uint64_t value = 0;
};

/// One table. Whatever is wrong with it is thrown as a SceneError that names the line, the key and the value.
class Table {
public:
    /// `subject` says what the table describes, as in "a body".
    Table(const toml::table& table, std::string_view subject) : table_(&table), subject_(subject) {}

    /// Refuses every key that is in neither list.
    void allow(std::initializer_list<std::string_view> keys,
               std::span<const std::string_view> more = {}) const;

    [[nodiscard]] bool empty() const { return table_->empty(); }
    [[nodiscard]] bool has(std::string_view key) const { return table_->contains(key); }

    /// Reads a key, or leaves `value` alone if the key is absent.
    void read(std::string_view key, bool& value) const;
    void read(std::string_view key, std::string& value) const;
    void read(std::string_view key, std::uint32_t& value) const;
    void read(std::string_view key, Bits& value) const;
    void read(std::string_view key, Fixed& value) const;
    void read(std::string_view key, Wide& value) const;
    void read(std::string_view key, Vec2& value) const;
    void read(std::string_view key, WideVec2& value) const;
    void read(std::string_view key, std::vector<Vec2>& value) const;
    void read(std::string_view key, std::vector<std::vector<Vec2>>& value) const;
    void read(std::string_view key, std::vector<std::string>& value) const;
    template <class T>
    void read(std::string_view key, std::optional<T>& value) const {
        if (has(key)) {
            read(key, value.emplace());
        }
    }

    /// The value of a key, or `fallback`.
    template <class T>
    [[nodiscard]] T get(std::string_view key, T fallback) const {
        read(key, fallback);
        return fallback;
    }

    /// The value of a key that must be there.
    template <class T>
    [[nodiscard]] T required(std::string_view key) const {
        if (!has(key)) {
            fail_table(std::string(subject_) + " needs the key " + std::string(key));
        }
        return get(key, T{});
    }

    /// The position in `words` of the word that a key must hold.
    [[nodiscard]] std::size_t choice(std::string_view key, std::span<const std::string_view> words) const;
    /// The two points that a key must hold.
    [[nodiscard]] std::pair<Vec2, Vec2> two_points(std::string_view key) const;

    /// The table, or the list of tables, under a key.
    [[nodiscard]] std::optional<Table> table(std::string_view key, std::string_view subject) const;
    [[nodiscard]] std::vector<Table> tables(std::string_view key, std::string_view subject) const;

    [[noreturn]] void fail(std::string_view key, std::string_view reason) const;
    [[noreturn]] void fail_table(std::string_view reason) const;

    /// Fails with an error from a `World` call. Such a message begins with the name of a member, so the error
    /// points at the key of that name or, if the table has none, at `fallback`.
    [[noreturn]] void fail_with(const Error& error, std::string_view fallback) const;

    /// The same for a result or a status, if it failed.
    template <class Outcome>
    Outcome check(Outcome outcome, std::string_view fallback) const {
        if (!outcome) {
            fail_with(outcome.error(), fallback);
        }
        return outcome;
    }

private:
    template <class Number>
    [[nodiscard]] Number number(std::string_view key, const toml::node& node, std::string_view form) const;
    template <class Vector>
    [[nodiscard]] Vector pair(std::string_view key, const toml::node& node, std::string_view form) const;
    [[nodiscard]] std::vector<Vec2> points(std::string_view key, const toml::node& node,
                                           std::string_view form) const;
    [[nodiscard]] std::int64_t whole(std::string_view key) const;

    const toml::table* table_;
    std::string_view subject_;
};

}  // namespace instep::app
