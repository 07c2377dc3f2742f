// The part of a migration that `upgrade` hooks reach.

#include <algorithm>
#include <charconv>

#include <instep/replay/text.hpp>

#include "diff/tree_comparer.hpp"
#include "migration/migration.hpp"

namespace instep {
namespace detail {
namespace {

/// Takes the first step off a path. Nothing if it is malformed.
std::optional<Label> take_step(std::string_view& path) {
    if (!path.starts_with('[')) {
        path.remove_prefix(path.starts_with('.') ? 1 : 0);
        const std::string_view name = path.substr(0, path.find_first_of(".["));
        path.remove_prefix(name.size());
        return Label(name);
    }
    const bool is_key = path.starts_with("[\"");
    const std::size_t bracket = is_key ? 2 : 1;
    const std::size_t end = path.find(is_key ? "\"]" : "]", bracket);
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view text = path.substr(bracket, end - bracket);
    path.remove_prefix(end + bracket);
    if (is_key) {
        return Label::key(text);
    }
    std::int64_t index = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    return error == std::errc() && stop == text.data() + text.size() ? std::optional(Label::index(index))
                                                                     : std::nullopt;
}

}  // namespace

void Migration::upgrade(NodeId node, const FieldType& type, std::size_t start) {
    const Bytes matched = take_from(start);
    Reader reader(matched);
    SavedFields saved(*this, node);
    if (const Status status = type.upgrade(reader, saved, writer_); !status) {
        fail(node, printable(status.error().message, 1000));
    }
}

Migration::NodeId Migration::find(NodeId group, std::string_view path) {
    // A field's own name may have a dot or a bracket in it.
    if (const NodeId whole = saved_->child(group, path); whole != Tree::absent || path.empty()) {
        return whole;
    }
    NodeId node = group;
    while (!path.empty()) {
        const std::optional<Label> step = take_step(path);
        if (!step) {
            return Tree::absent;
        }
        // A hook that loops over a list asks for the same element again, or for a later one.
        const bool is_index = step->kind == Label::Kind::index;
        const bool resumes = is_index && node == last_list_ && last_element_ != Tree::absent &&
                             saved_->label(last_element_).number <= step->number;
        const NodeId end = saved_->after(node);
        NodeId child = resumes ? last_element_ : node + 1;
        while (child != end && !same_label(saved_->label(child), *step) && budget_.spend(1)) {
            child = saved_->after(child);
        }
        if (child == end || budget_.exhausted()) {
            return Tree::absent;
        }
        // An element's own lists come and go without making it lose its place.
        if (is_index &&
            (last_element_ == Tree::absent || node < last_element_ || node >= saved_->after(last_element_))) {
            last_list_ = node;
            last_element_ = child;
        }
        node = child;
    }
    return node;
}

void Migration::drop(NodeId node) {
    budget_.spend(saved_->after(node) - node);
    std::fill(unmatched_.data() + node, unmatched_.data() + saved_->after(node), nullptr);
}

bool Migration::read(NodeId node, const FieldType& type, void* value, bool (*assign)(ByteView, void*)) {
    if (!failure_ || budget_.exhausted()) {
        return false;
    }
    const FieldType** first = unmatched_.data() + node;
    const FieldType** last = unmatched_.data() + saved_->after(node);
    const std::vector<const FieldType*> before(first, last);
    drop(node);
    const std::size_t start = position();
    convert(node, {{}, &type, value});
    const Bytes bytes = take_from(start);
    const bool matched = std::all_of(first, last, [](const FieldType* wanted) { return wanted == nullptr; });
    if (matched && failure_ && !budget_.exhausted() && assign(bytes, value)) {
        return true;
    }
    // For a field that only the hook knows, why it did not load says more than that the game lacks it.
    if (matched || before.front() != &no_such_field) {
        std::copy(before.begin(), before.end(), first);
    }
    return false;
}

}  // namespace detail

std::string_view SavedFields::game() const {
    return migration_->game_;
}

bool SavedFields::has(std::string_view path) const {
    return migration_->find(group_, path) != detail::Tree::absent;
}

void SavedFields::drop(std::string_view path) {
    if (const auto node = migration_->find(group_, path); node != detail::Tree::absent) {
        migration_->drop(node);
    }
}

bool SavedFields::read_erased(std::string_view path, const detail::FieldType& type, void* value,
                              bool (*assign)(ByteView, void*)) {
    const auto node = migration_->find(group_, path);
    return node != detail::Tree::absent && migration_->read(node, type, value, assign);
}

}  // namespace instep
