#include "scene/table.hpp"

#include <instep/core/convert.hpp>
#include <instep/replay/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace instep::app {
namespace {

constexpr std::size_t max_shown_value = 100;

/// Adds a value as TOML spells it, and stops once there is more than will be shown.
void format_value(const toml::node& node, std::string& out) {
    if (const auto* list = node.as_array()) {
        out += '[';
        for (std::size_t i = 0; i < list->size() && out.size() <= max_shown_value; ++i) {
            out += i == 0 ? "" : ", ";
            format_value((*list)[i], out);
        }
        out += ']';
    } else if (const auto* table = node.as_table()) {
        const char* separator = "{ ";
        for (auto entry = table->begin(); entry != table->end() && out.size() <= max_shown_value; ++entry) {
            out.append(std::exchange(separator, ", ")).append(entry->first.str()).append(" = ");
            format_value(entry->second, out);
        }
        out += table->empty() ? "{}" : " }";
    } else if (const auto* text = node.as_string()) {
        out.append("\"").append(text->get()).append("\"");
    } else if (const auto* whole = node.as_integer()) {
        out += fmt::to_string(whole->get());
    } else if (const auto* decimal = node.as_floating_point()) {
        out += fmt::to_string(decimal->get());
    } else if (const auto* truth = node.as_boolean()) {
        out += fmt::to_string(truth->get());
    } else {
        out += "(a date or a time)";
    }
}

}  // namespace

void Table::fail(std::string_view key, std::string_view reason) const {
    const auto entry = table_->find(key);
    if (entry == table_->end()) {
        fail_table(reason);
    }
    std::string value;
    format_value(entry->second, value);
    throw SceneError{entry->first.source().begin.line,
                     fmt::format("{} = {}: {}", printable(key), printable(value, max_shown_value), reason)};
}

void Table::fail_table(std::string_view reason) const {
    throw SceneError{table_->source().begin.line, std::string(reason)};
}

void Table::fail_with(const Error& error, std::string_view fallback) const {
    // The member may be a path, such as "shapes[0].filter.mask" or "motor.speed".
    std::string_view path = std::string_view(error.message).substr(0, error.message.find_first_of(" :"));
    std::string_view key = fallback;
    while (!path.empty()) {
        const std::size_t end = std::min(path.find_first_of(".[]"), path.size());
        if (has(path.substr(0, end))) {
            key = path.substr(0, end);
            break;
        }
        path.remove_prefix(std::min(end + 1, path.size()));
    }
    fail(key, error.message);
}

void Table::allow(std::initializer_list<std::string_view> keys,
                  std::span<const std::string_view> more) const {
    for (const auto& entry : *table_) {
        const std::string_view key = entry.first.str();
        if (std::find(keys.begin(), keys.end(), key) == keys.end() &&
            std::find(more.begin(), more.end(), key) == more.end()) {
            std::vector<std::string_view> known(keys);
            known.insert(known.end(), more.begin(), more.end());
            fail(key, fmt::format("unknown key; {} takes {}", subject_, fmt::join(known, ", ")));
        }
    }
}

template <class Number>
Number Table::number(std::string_view key, const toml::node& node, std::string_view form) const {
    if (!node.is_number()) {
        fail(key, form);
    }
    const double value =
        node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    const double limit = -to_double(Number::min());
    if (!(std::abs(value) < limit)) {
        fail(key, fmt::format("{0} is out of range; a number here lies between -{1} and {1}", value, limit));
    }
    return from_double<Number>(value);
}

template <class Vector>
Vector Table::pair(std::string_view key, const toml::node& node, std::string_view form) const {
    const toml::array* parts = node.as_array();
    if (parts == nullptr || parts->size() != 2) {
        fail(key, form);
    }
    using Number = decltype(Vector::x);
    return {number<Number>(key, (*parts)[0], form), number<Number>(key, (*parts)[1], form)};
}

std::int64_t Table::whole(std::string_view key) const {
    const toml::node& node = *table_->get(key);
    if (node.is_integer()) {
        return node.as_integer()->get();
    }
    const double value = node.is_floating_point() ? node.as_floating_point()->get() : 0.5;
    if (!(std::abs(value) <= 0x1p53) || value != std::floor(value)) {
        fail(key, "it must be a whole number");
    }
    return static_cast<std::int64_t>(value);
}

void Table::read(std::string_view key, bool& value) const {
    if (const toml::node* node = table_->get(key)) {
        if (!node->is_boolean()) {
            fail(key, "it must be true or false");
        }
        value = node->as_boolean()->get();
    }
}

void Table::read(std::string_view key, std::string& value) const {
    if (const toml::node* node = table_->get(key)) {
        if (!node->is_string()) {
            fail(key, "it must be text in quotes");
        }
        value = node->as_string()->get();
    }
}

void Table::read(std::string_view key, std::uint32_t& value) const {
    if (has(key)) {
        constexpr std::int64_t most = std::numeric_limits<std::uint32_t>::max();
        const std::int64_t given = whole(key);
        if (given < 0 || given > most) {
            fail(key, given < 0 ? "it must not be negative" : fmt::format("it must not be above {}", most));
        }
        value = static_cast<std::uint32_t>(given);
    }
}

void Table::read(std::string_view key, Bits& value) const {
    if (has(key)) {
        value.value = static_cast<std::uint64_t>(whole(key));
    }
}

void Table::read(std::string_view key, Fixed& value) const {
    if (const toml::node* node = table_->get(key)) {
        value = number<Fixed>(key, *node, "it must be a number");
    }
}

void Table::read(std::string_view key, Wide& value) const {
    if (const toml::node* node = table_->get(key)) {
        value = number<Wide>(key, *node, "it must be a number");
    }
}

void Table::read(std::string_view key, Vec2& value) const {
    if (const toml::node* node = table_->get(key)) {
        value = pair<Vec2>(key, *node, "it must be two numbers, such as [1, 2.5]");
    }
}

void Table::read(std::string_view key, WideVec2& value) const {
    if (const toml::node* node = table_->get(key)) {
        value = pair<WideVec2>(key, *node, "it must be two numbers, such as [1, 2.5]");
    }
}

std::vector<Vec2> Table::points(std::string_view key, const toml::node& node, std::string_view form) const {
    if (!node.is_array()) {
        fail(key, form);
    }
    std::vector<Vec2> value;
    for (const toml::node& item : *node.as_array()) {
        value.push_back(pair<Vec2>(key, item, form));
    }
    return value;
}

void Table::read(std::string_view key, std::vector<Vec2>& value) const {
    if (const toml::node* node = table_->get(key)) {
        value = points(key, *node, "it must be a list of points, such as [[0, 0], [1, 2.5]]");
    }
}

void Table::read(std::string_view key, std::vector<std::vector<Vec2>>& value) const {
    constexpr std::string_view form =
        "it must be a list of lists of points, such as [[[0, 0], [1, 0], [0, 1]]]";
    if (const toml::node* node = table_->get(key)) {
        if (!node->is_array()) {
            fail(key, form);
        }
        value.clear();
        for (const toml::node& item : *node->as_array()) {
            value.push_back(points(key, item, form));
        }
    }
}

void Table::read(std::string_view key, std::vector<std::string>& value) const {
    if (const toml::node* node = table_->get(key)) {
        if (!node->is_array() || !node->is_homogeneous(toml::node_type::string)) {
            fail(key, R"(it must be a list of names, such as ["post", "crate"])");
        }
        value.clear();
        for (const toml::node& item : *node->as_array()) {
            value.push_back(item.as_string()->get());
        }
    }
}

std::size_t Table::choice(std::string_view key, std::span<const std::string_view> words) const {
    const auto found = std::find(words.begin(), words.end(), required<std::string>(key));
    if (found == words.end()) {
        fail(key, fmt::format("it must be one of \"{}\"", fmt::join(words, "\", \"")));
    }
    return static_cast<std::size_t>(found - words.begin());
}

std::pair<Vec2, Vec2> Table::two_points(std::string_view key) const {
    const auto points = required<std::vector<Vec2>>(key);
    if (points.size() != 2) {
        fail(key, "it must be two points, such as [[0, 0], [1, 2.5]]");
    }
    return {points[0], points[1]};
}

std::optional<Table> Table::table(std::string_view key, std::string_view subject) const {
    const toml::node* node = table_->get(key);
    if (node == nullptr) {
        return std::nullopt;
    }
    if (!node->is_table()) {
        fail(key, fmt::format("it must be one table, written {0} = {{ ... }} or under [{0}]", key));
    }
    return Table(*node->as_table(), subject);
}

std::vector<Table> Table::tables(std::string_view key, std::string_view subject) const {
    std::vector<Table> result;
    if (const toml::node* node = table_->get(key)) {
        const toml::array* list = node->as_array();
        if (list == nullptr || (!list->empty() && !list->is_array_of_tables())) {
            fail(key, fmt::format("it must be a list of tables, written {} = [{{ ... }}] or each under a "
                                  "heading in double brackets",
                                  key));
        }
        for (const toml::node& item : *list) {
            result.emplace_back(*item.as_table(), subject);
        }
    }
    return result;
}

}  // namespace instep::app
