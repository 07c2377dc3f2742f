#include "diff/tree.hpp"

#include <instep/replay/diff.hpp>
#include <instep/replay/text.hpp>

namespace instep::detail {
namespace {

/// raw / 2^fraction_bits, rounded to one more digit than it takes to tell neighbours apart: 6 for Q16.16.
std::string decimal_text(std::int64_t raw, int fraction_bits) {
    const std::uint64_t magnitude =
        raw < 0 ? 0 - static_cast<std::uint64_t>(raw) : static_cast<std::uint64_t>(raw);
    const std::uint64_t one = std::uint64_t{1} << fraction_bits;
    // log10(2) is just under 0.302.
    const int places = fraction_bits * 302 / 1000 + 2;
    std::uint64_t rest = magnitude % one;
    std::string digits;
    for (int i = 0; i < places; ++i) {
        rest *= 10;
        digits += static_cast<char>('0' + rest / one);
        rest %= one;
    }
    if (2 * rest >= one) {
        // With this many places the digits are never all nines, so the carry stops among them.
        digits.erase(digits.find_last_not_of('9') + 1);
        ++digits.back();
    }
    digits.erase(digits.find_last_not_of('0') + 1);
    std::string text = raw < 0 ? "-" : "";
    text += std::to_string(magnitude / one);
    return digits.empty() ? text : text + '.' + digits;
}

}  // namespace

std::string path_text(std::span<const Label> path) {
    std::string text;
    for (const Label& label : path) {
        if (label.kind == Label::Kind::field) {
            text.append(text.empty() ? "" : ".").append(printable(label.text));
        } else {
            const bool is_key = label.kind == Label::Kind::key;
            text.append("[")
                .append(is_key ? in_quotes(label.text) : std::to_string(label.number))
                .append("]");
        }
    }
    return text;
}

Status Tree::parse(ByteView description) {
    if (description.size() > UINT32_MAX - 1) {
        return Error{"a state's description is larger than 4 GiB"};
    }
    base_ = static_cast<const char*>(static_cast<const void*>(description.data()));
    nodes_.assign(1, Node{});
    Status status = read_description(description, *this);
    nodes_[root].after = static_cast<NodeId>(nodes_.size());
    return status;
}

Label Tree::label(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.label_kind == Label::Kind::index) {
        return Label::index(node.label);
    }
    return node.label_kind == Label::Kind::key ? Label::key(unpack(node.label)) : Label(unpack(node.label));
}

bool Tree::has_name(NodeId id, std::string_view name) const {
    return nodes_[id].label_kind == Label::Kind::field && unpack(nodes_[id].label) == name;
}

std::string Tree::path_of(NodeId id) const {
    std::vector<Label> path;
    for (NodeId node = root; node != id;) {
        ++node;
        while (after(node) <= id) {
            node = after(node);
        }
        path.push_back(label(node));
    }
    return path_text(path);
}

std::vector<Tree::NodeId> Tree::children(NodeId id) const {
    std::vector<NodeId> found;
    for (NodeId node = id + 1; node != after(id); node = after(node)) {
        found.push_back(node);
    }
    return found;
}

Tree::NodeId Tree::child(NodeId id, std::string_view name) const {
    for (NodeId node = id + 1; node != after(id); node = after(node)) {
        if (has_name(node, name)) {
            return node;
        }
    }
    return absent;
}

bool Tree::same_value(NodeId id, const Tree& other, NodeId other_id) const {
    const Node& ours = nodes_[id];
    const Node& theirs = other.nodes_[other_id];
    if (ours.kind != theirs.kind || ours.fraction_bits != theirs.fraction_bits) {
        return false;
    }
    return ours.kind == NodeKind::text ? unpack(ours.value) == other.unpack(theirs.value)
                                       : ours.value == theirs.value;
}

std::string Tree::value_text(NodeId id) const {
    const Node& node = nodes_[id];
    switch (node.kind) {
        case NodeKind::signed_integer:
            return std::to_string(static_cast<std::int64_t>(node.value));
        case NodeKind::unsigned_integer:
            return std::to_string(node.value);
        case NodeKind::boolean:
            return node.value != 0 ? "true" : "false";
        case NodeKind::text:
            return in_quotes(unpack(node.value));
        case NodeKind::fixed:
            return decimal_text(static_cast<std::int64_t>(node.value), node.fraction_bits);
        case NodeKind::none:
            return "none";
        default:
            return "present";
    }
}

void Tree::describe(NodeId id, Describer& describer) const {
    const Node& node = nodes_[id];
    switch (node.kind) {
        case NodeKind::signed_integer:
            return describer.signed_integer(label(id), static_cast<std::int64_t>(node.value));
        case NodeKind::unsigned_integer:
            return describer.unsigned_integer(label(id), node.value);
        case NodeKind::boolean:
            return describer.boolean(label(id), node.value != 0);
        case NodeKind::text:
            return describer.text(label(id), unpack(node.value));
        case NodeKind::fixed:
            return describer.fixed(label(id), static_cast<std::int64_t>(node.value), node.fraction_bits);
        case NodeKind::none:
            return describer.none(label(id));
        default:
            describer.begin(label(id));
            return describer.end();
    }
}

void Tree::begin(Label label) {
    open_groups_.push_back(static_cast<NodeId>(nodes_.size()));
    add(NodeKind::group, label, 0);
}

void Tree::end() {
    nodes_[open_groups_.back()].after = static_cast<NodeId>(nodes_.size());
    open_groups_.pop_back();
}

void Tree::signed_integer(Label label, std::int64_t number) {
    add(NodeKind::signed_integer, label, static_cast<std::uint64_t>(number));
}

void Tree::unsigned_integer(Label label, std::uint64_t number) {
    add(NodeKind::unsigned_integer, label, number);
}

void Tree::boolean(Label label, bool truth) {
    add(NodeKind::boolean, label, truth ? 1 : 0);
}

void Tree::text(Label label, std::string_view characters) {
    add(NodeKind::text, label, pack(characters));
}

void Tree::fixed(Label label, std::int64_t raw, int fraction_bits) {
    add(NodeKind::fixed, label, static_cast<std::uint64_t>(raw));
    nodes_.back().fraction_bits = static_cast<std::uint8_t>(fraction_bits);
}

void Tree::none(Label label) {
    add(NodeKind::none, label, 0);
}

void Tree::add(NodeKind kind, Label label, std::uint64_t value) {
    const std::uint64_t word =
        label.kind == Label::Kind::index ? static_cast<std::uint64_t>(label.number) : pack(label.text);
    nodes_.push_back({word, value, static_cast<NodeId>(nodes_.size() + 1), kind, label.kind});
}

std::uint64_t Tree::pack(std::string_view characters) const {
    return static_cast<std::uint64_t>(characters.data() - base_) << 32 | characters.size();
}

std::string_view Tree::unpack(std::uint64_t word) const {
    return {base_ + (word >> 32), static_cast<std::uint32_t>(word)};
}

}  // namespace instep::detail
