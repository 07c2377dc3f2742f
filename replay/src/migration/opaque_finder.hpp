#pragma once

// A value with a codec of its own, such as a World, cannot be rebuilt from its description. Nor does a file
// say where in the snapshot its bytes lie, since a description gives no widths. So they are searched for:
// they are the bytes that the codec reads as a value with exactly the saved description.

#include <map>
#include <optional>
#include <set>

#include <instep/replay/detail/field_type.hpp>

#include "diff/tree.hpp"
#include "migration/work_budget.hpp"

namespace instep::detail {

class OpaqueFinder {
public:
    /// All three must outlive it.
    OpaqueFinder(const Tree& saved, ByteView snapshot, WorkBudget& budget)
        : saved_(&saved), snapshot_(snapshot), budget_(&budget) {}

    /// The bytes of the value that a node describes. Nothing if there are none, or if the description is too
    /// vague to tell them from others.
    std::optional<ByteView> find(Tree::NodeId node, const FieldType& type);

private:
    struct Wanted {
        const FieldType* type;
        Tree::NodeId node;
    };

    /// The size of the value at the front of the bytes, if that is the one wanted.
    std::optional<std::size_t> match(const Wanted& wanted, ByteView bytes);
    std::optional<std::size_t> match_world(const Wanted& wanted, ByteView bytes);
    bool is_ambiguous(const Wanted& wanted, ByteView found);

    const Tree* saved_;
    ByteView snapshot_;
    WorkBudget* budget_;
    /// Where the values found so far end. Nodes and bytes have the same order, so a search starts after the
    /// value before it.
    std::map<Tree::NodeId, std::size_t> ends_;
    /// The fields, by type and name, whose search has failed. It would fail as slowly in every element of a
    /// list.
    std::set<std::pair<const FieldType*, std::string_view>> given_up_;
};

}  // namespace instep::detail
