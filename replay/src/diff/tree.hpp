#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <instep/core/result.hpp>

#include "diff/description.hpp"

namespace instep::detail {

/// As in `world.bodies[17].velocity.x`; safe to print.
[[nodiscard]] std::string path_text(std::span<const Label> path);

/// A description in memory. Nodes lie in the order of the description, after a root group, so a group's first
/// child follows it directly. It borrows the description's bytes.
class Tree final : private Describer {
public:
    using NodeId = std::uint32_t;
    static constexpr NodeId root = 0;
    /// Stands for a child that is not there; the root is nobody's child.
    static constexpr NodeId absent = root;

    Status parse(ByteView description);

    [[nodiscard]] bool is_group(NodeId id) const { return nodes_[id].kind == NodeKind::group; }
    /// The node after this one and all within it.
    [[nodiscard]] NodeId after(NodeId id) const { return nodes_[id].after; }
    [[nodiscard]] Label label(NodeId id) const;
    [[nodiscard]] bool has_name(NodeId id, std::string_view name) const;
    /// As in a diff; safe to print.
    [[nodiscard]] std::string path_of(NodeId id) const;

    /// None for a leaf.
    [[nodiscard]] std::vector<NodeId> children(NodeId id) const;
    /// The first child with that name, or `absent`.
    [[nodiscard]] NodeId child(NodeId id, std::string_view name) const;

    [[nodiscard]] NodeKind kind(NodeId id) const { return nodes_[id].kind; }
    /// The bits of an integer, a bool or a fixed-point number.
    [[nodiscard]] std::uint64_t number(NodeId id) const { return nodes_[id].value; }
    [[nodiscard]] int fraction_bits(NodeId id) const { return nodes_[id].fraction_bits; }
    /// The node must be a text.
    [[nodiscard]] std::string_view text_of(NodeId id) const { return unpack(nodes_[id].value); }

    /// Compares two nodes that are not both groups.
    [[nodiscard]] bool same_value(NodeId id, const Tree& other, NodeId other_id) const;
    /// Safe to print.
    [[nodiscard]] std::string value_text(NodeId id) const;
    /// Describes one node; a group without its children.
    void describe(NodeId id, Describer& describer) const;

private:
    // Text is kept as an offset in the upper half of a word and a size in the lower.
    struct Node {
        std::uint64_t label = 0;
        std::uint64_t value = 0;
        NodeId after = 0;
        NodeKind kind = NodeKind::group;
        Label::Kind label_kind = Label::Kind::field;
        std::uint8_t fraction_bits = 0;
    };

    void begin(Label label) override;
    void end() override;
    void signed_integer(Label label, std::int64_t number) override;
    void unsigned_integer(Label label, std::uint64_t number) override;
    void boolean(Label label, bool truth) override;
    void text(Label label, std::string_view characters) override;
    void fixed(Label label, std::int64_t raw, int fraction_bits) override;
    void none(Label label) override;

    void add(NodeKind kind, Label label, std::uint64_t value);
    [[nodiscard]] std::uint64_t pack(std::string_view characters) const;
    [[nodiscard]] std::string_view unpack(std::uint64_t word) const;

    const char* base_ = nullptr;
    std::vector<Node> nodes_;
    std::vector<NodeId> open_groups_;
};

}  // namespace instep::detail
