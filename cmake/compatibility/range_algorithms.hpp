#pragma once

// libc++ before version 15, as in Debian 12's Emscripten, lacks the algorithms of std::ranges. For such a
// library alone, CMake puts these stand-ins in front of Instep's own sources. Public headers use none of
// them.

#include <algorithm>
#include <functional>
#include <iterator>

namespace instep::compatibility {

struct Itself {
    template <class T>
    constexpr T&& operator()(T&& value) const {
        return std::forward<T>(value);
    }
};

template <class Iterator>
struct Stretch {
    Iterator first;
    Iterator last;

    Iterator begin() const { return first; }
    Iterator end() const { return last; }
};

template <class T>
struct Extremes {
    T min;
    T max;
};

// A predicate or a comparison that looks at its arguments through a projection.
auto through(auto function, auto projection) {
    return [=](const auto&... items) -> bool {
        return std::invoke(function, std::invoke(projection, items)...);
    };
}

// Each of these is the classic algorithm of the same name, over a whole range.
#define INSTEP_WHOLE_RANGE(name, Default)                                                    \
    template <class Function = Default, class Projection = Itself>                           \
    auto name(auto&& items, Function function = {}, Projection projection = {}) {            \
        return std::name(std::begin(items), std::end(items), through(function, projection)); \
    }
INSTEP_WHOLE_RANGE(sort, std::less<>)
INSTEP_WHOLE_RANGE(stable_sort, std::less<>)
INSTEP_WHOLE_RANGE(is_sorted, std::less<>)
INSTEP_WHOLE_RANGE(min_element, std::less<>)
INSTEP_WHOLE_RANGE(max_element, std::less<>)
INSTEP_WHOLE_RANGE(adjacent_find, std::equal_to<>)
INSTEP_WHOLE_RANGE(all_of, Itself)
INSTEP_WHOLE_RANGE(any_of, Itself)
INSTEP_WHOLE_RANGE(none_of, Itself)
INSTEP_WHOLE_RANGE(count_if, Itself)
INSTEP_WHOLE_RANGE(find_if, Itself)
#undef INSTEP_WHOLE_RANGE

template <class Projection = Itself>
auto find(auto&& items, const auto& value, Projection projection = {}) {
    return compatibility::find_if(
        items, [&](const auto& item) { return item == value; }, projection);
}

template <class Equal = std::equal_to<>, class Projection = Itself>
auto unique(auto&& items, Equal equal = {}, Projection projection = {}) {
    const auto last = std::end(items);
    return Stretch<decltype(std::end(items))>{
        std::unique(std::begin(items), last, through(equal, projection)), last};
}

template <class Less = std::less<>, class Projection = Itself>
auto minmax(auto&& items, Less less = {}, Projection projection = {}) {
    const auto [low, high] =
        std::minmax_element(std::begin(items), std::end(items), through(less, projection));
    return Extremes<std::decay_t<decltype(*low)>>{*low, *high};
}

template <class Less = std::less<>, class Projection = Itself>
auto lower_bound(auto&& items, const auto& value, Less less = {}, Projection projection = {}) {
    const auto before = [&](const auto& key) { return less(key, value); };
    return std::partition_point(std::begin(items), std::end(items), through(before, projection));
}

template <class Less = std::less<>, class Projection = Itself>
auto upper_bound(auto&& items, const auto& value, Less less = {}, Projection projection = {}) {
    const auto not_after = [&](const auto& key) { return !less(value, key); };
    return std::partition_point(std::begin(items), std::end(items), through(not_after, projection));
}

template <class Less = std::less<>, class Projection = Itself>
auto equal_range(auto&& items, const auto& value, Less less = {}, Projection projection = {}) {
    return Stretch<decltype(std::begin(items))>{compatibility::lower_bound(items, value, less, projection),
                                                compatibility::upper_bound(items, value, less, projection)};
}

bool binary_search(auto&& items, const auto& value) {
    return std::binary_search(std::begin(items), std::end(items), value);
}

void reverse(auto&& items) {
    std::reverse(std::begin(items), std::end(items));
}

void rotate(auto&& items, auto middle) {
    std::rotate(std::begin(items), middle, std::end(items));
}

void fill(auto&& items, const auto& value) {
    std::fill(std::begin(items), std::end(items), value);
}

void copy(auto&& items, auto out) {
    std::copy(std::begin(items), std::end(items), out);
}

void copy_if(auto&& items, auto out, auto predicate) {
    std::copy_if(std::begin(items), std::end(items), out, through(predicate, Itself{}));
}

void transform(auto&& items, auto out, auto function) {
    std::transform(std::begin(items), std::end(items), out,
                   [&](auto&& item) { return std::invoke(function, item); });
}

// Both ranges must have the same projection.
template <class Less = std::less<>, class Projection = Itself>
void set_difference(auto&& items, auto&& others, auto out, Less less = {}, Projection projection = {},
                    Projection = {}) {
    std::set_difference(std::begin(items), std::end(items), std::begin(others), std::end(others), out,
                        through(less, projection));
}

}  // namespace instep::compatibility

// A name that the library does declare wins over this directive.
namespace std::ranges {
using namespace instep::compatibility;
}
