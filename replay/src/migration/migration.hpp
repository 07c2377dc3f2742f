#pragma once

// Loading by name. The saved description is translated into the bytes that today's types would have written,
// which then go through the ordinary reader with all of its checks.

#include <string_view>
#include <vector>

#include <instep/replay/upgrade.hpp>

#include "migration/opaque_finder.hpp"

namespace instep::detail {

/// Whether the type of a value, or any type within it, has an `upgrade` hook.
[[nodiscard]] bool has_upgrade_hook(const Field& field);

class Migration {
public:
    using NodeId = Tree::NodeId;

    /// The bytes of a struct like `defaults` with the saved values. The error is safe to print.
    static Result<Bytes> run(ByteView snapshot, ByteView description, std::string_view game,
                             const Field& defaults);

private:
    friend class instep::SavedFields;

    Migration(const Tree& saved, ByteView snapshot, std::string_view game, std::uint64_t file_bytes);

    /// Writes a node as a value of the field's type. If it is none, this notes that and writes the field.
    void convert(NodeId node, const Field& field);

    /// Each of these returns false if the node is not of its kind, whatever it has written by then.
    bool convert_by_kind(NodeId node, const Field& field);
    bool convert_integer(std::uint64_t bits, bool negative, const FieldType& type);
    bool convert_fixed(NodeId node, const FieldType& type);
    bool convert_record(NodeId node, const Field& field);
    bool convert_array(NodeId node, const Field& field);
    bool convert_list(NodeId node, const Field& field);
    bool convert_map(NodeId node, const Field& field);
    bool convert_key(const Label& label, const FieldType& type);
    bool convert_variant(NodeId node, const Field& field);
    bool convert_pool(NodeId node, const Field& field);
    /// Converts a node as the one part that a holder, an optional or a variant's choice has.
    bool convert_part(NodeId node, const Field& field, std::size_t choice = 0);

    void upgrade(NodeId node, const FieldType& type, std::size_t start);
    /// The node at a path within a group, or `Tree::absent`.
    NodeId find(NodeId group, std::string_view path);
    bool read(NodeId node, const FieldType& type, void* value, bool (*assign)(ByteView, void*));
    void drop(NodeId node);

    [[nodiscard]] bool is_list(NodeId node) const;
    /// How many bytes have been written.
    std::size_t position();
    /// Removes and returns the bytes from a position on.
    Bytes take_from(std::size_t start);
    void fail(NodeId node, const std::string& problem);
    [[nodiscard]] Status outcome() const;

    const Tree* saved_;
    std::string_view game_;
    WorkBudget budget_;
    OpaqueFinder finder_;
    /// For each node: null, or the type that it does not load as, or `no_such_field`.
    std::vector<const FieldType*> unmatched_;
    /// What no hook can mend.
    Status failure_;
    /// The list in which a path last led to an element, and that element.
    NodeId last_list_ = Tree::absent;
    NodeId last_element_ = Tree::absent;
    Bytes bytes_;
    VectorSink sink_{bytes_};
    Writer writer_{sink_};
};

/// Stands in `unmatched_` for the type of a field that the game does not have.
inline constexpr FieldType no_such_field{};

}  // namespace instep::detail
