#pragma once
#include <instep/core/detail/push_macros.hpp>

// A `fields` function that the compiler checks:
//
//     struct Fighter {
//         Vec2 position;
//         std::int32_t health = 100;
//         Cache<std::vector<Vec2>> path;
//         INSTEP_FIELDS(position, health, path)
//     };

#include <instep/core/fields.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace instep {

/// Marks a member that `INSTEP_FIELDS` leaves out of bytes, hashes and diffs. It is copied with its owner,
/// and is default-made after a load. Its content must change no result.
template <class T>
struct Cache {
    T value{};
};

namespace detail {

/// The names in a list such as "position, health".
template <std::size_t Count>
constexpr std::array<std::string_view, Count> split_names(std::string_view list) {
    std::array<std::string_view, Count> names;
    for (std::string_view& name : names) {
        list.remove_prefix(list.find_first_not_of(", "));
        name = list.substr(0, list.find_first_of(", "));
        list.remove_prefix(name.size());
    }
    return names;
}

template <class F, class Member>
void list_member(F& f, std::string_view name, Member& member) {
    if constexpr (!is_instance<std::remove_const_t<Member>, Cache>) {
        f(name, member);
    } else if constexpr (std::same_as<F, Reader>) {
        member = {};
    }
}

template <class F, std::size_t Count, class... Members>
void list_members(F& f, const std::array<std::string_view, Count>& names,
                  const std::tuple<Members&...>& members) {
    std::size_t next = 0;
    std::apply([&](Members&... member) { (list_member(f, names[next++], member), ...); }, members);
}

}  // namespace detail
}  // namespace instep

/// Defines `fields` from the names of all of a struct's data members, and comes after them. It does not
/// compile if one is missing or named twice. The bytes are those of a `fields` function with the same order.
// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): only a macro can have both a name and its text
#define INSTEP_FIELDS(...)                                                                               \
    [[nodiscard]] auto instep_members() {                                                                \
        return std::tie(__VA_ARGS__);                                                                    \
    }                                                                                                    \
    [[nodiscard]] auto instep_members() const {                                                          \
        return std::tie(__VA_ARGS__);                                                                    \
    }                                                                                                    \
    static void fields(auto& instep_self, auto& instep_visitor) {                                        \
        [[maybe_unused]] auto& [__VA_ARGS__] = instep_self; /* Name every member, and each only once. */ \
        constexpr std::size_t instep_count = std::tuple_size_v<decltype(instep_self.instep_members())>;  \
        static constexpr auto instep_names = ::instep::detail::split_names<instep_count>(#__VA_ARGS__);  \
        ::instep::detail::list_members(instep_visitor, instep_names, instep_self.instep_members());      \
    }

#include <instep/core/detail/pop_macros.hpp>
