#include <instep/replay/detail/partial_description.hpp>

#include <algorithm>

#include <instep/replay/hash.hpp>

#include "diff/tree_comparer.hpp"

namespace instep::detail {
namespace {

/// Works out the key of each block that is offered, asks `wants` about it, and writes the rest up to a limit.
class BlockFilter final : public Describer {
public:
    /// With a limit of 0 nothing is written, and every block is still asked about.
    BlockFilter(std::size_t limit, std::function<bool(std::uint64_t key)> wants)
        : limit_(limit), wants_(std::move(wants)), cut_short_(limit == 0) {}

    void begin(Label label) override {
        places_.push_back(hash_written([&](Writer& writer) {
            writer.word(places_.back());
            writer.value(label.number);
            writer.raw(label.text.data(), label.text.size());
        }));
        if (has_room(label)) {
            writer_.begin(label);
            ++open_groups_;
        }
    }

    void end() override {
        places_.pop_back();
        if (open_groups_ == places_.size()) {
            writer_.end();
            --open_groups_;
        }
    }

    void signed_integer(Label label, std::int64_t number) override {
        pass(&Describer::signed_integer, label, number);
    }
    void unsigned_integer(Label label, std::uint64_t number) override {
        pass(&Describer::unsigned_integer, label, number);
    }
    void boolean(Label label, bool truth) override { pass(&Describer::boolean, label, truth); }
    void fixed(Label label, std::int64_t raw, int fraction_bits) override {
        pass(&Describer::fixed, label, raw, fraction_bits);
    }
    void none(Label label) override { pass(&Describer::none, label); }
    void text(Label label, std::string_view characters) override {
        if (has_room(label, characters.size())) {
            writer_.text(label, characters);
        }
    }

    bool wants_block(std::size_t first, const BlockDigest& cache, BlockContent content) override {
        if (cut_short_ && limit_ != 0) {
            return false;
        }
        return wants_(hash_written([&](Writer& writer) {
            writer.word(places_.back());
            writer.count(first);
            writer.block(cache, content);
        }));
    }

    [[nodiscard]] bool cut_short() const { return cut_short_; }
    Bytes take() { return writer_.take(); }

private:
    bool has_room(const Label& label, std::size_t text_bytes = 0) {
        cut_short_ = cut_short_ || writer_.size() + label.text.size() + text_bytes > limit_;
        return !cut_short_;
    }

    template <class... Values>
    void pass(void (Describer::*leaf)(Label, Values...), Label label, Values... values) {
        if (has_room(label)) {
            (writer_.*leaf)(label, values...);
        }
    }

    std::size_t limit_;
    std::function<bool(std::uint64_t)> wants_;
    bool cut_short_;
    DescriptionWriter writer_;
    /// A hash of the path of each group that has begun and not ended, after that of the root.
    std::vector<std::uint64_t> places_{0};
    /// How many of those groups were written.
    std::size_t open_groups_ = 0;
};

/// Writes single nodes of a tree, and opens and closes the groups on the way from each to the next.
class SparseWriter {
public:
    void write(std::span<const Label> path, const Tree& tree, Tree::NodeId node) {
        move_to(path.first(path.size() - 1));
        if (node != TreeDifference::missing) {
            tree.describe(node, writer_);
        }
    }

    Bytes take() {
        move_to({});
        return writer_.take();
    }

private:
    void move_to(std::span<const Label> groups) {
        const auto [kept, next] =
            std::mismatch(open_.begin(), open_.end(), groups.begin(), groups.end(), same_label);
        std::for_each(kept, open_.end(), [&](const Label& /*label*/) { writer_.end(); });
        std::for_each(next, groups.end(), [&](const Label& label) { writer_.begin(label); });
        open_.assign(groups.begin(), groups.end());
    }

    DescriptionWriter writer_;
    std::vector<Label> open_;
};

}  // namespace

BlockKeys block_keys(const Simulation& state) {
    BlockKeys keys;
    BlockFilter filter(0, [&](std::uint64_t key) {
        if (keys.size() < max_block_keys) {
            keys.push_back(key);
        }
        return false;
    });
    state.describe(filter);
    std::sort(keys.begin(), keys.end());
    return keys;
}

PartialDescription describe_except(const Simulation& state, const BlockKeys& skip, std::size_t limit) {
    std::vector<bool> met(skip.size());
    BlockFilter filter(std::max<std::size_t>(limit, 1), [&](std::uint64_t key) {
        const auto found = std::lower_bound(skip.begin(), skip.end(), key);
        if (found == skip.end() || *found != key) {
            return true;
        }
        met[static_cast<std::size_t>(found - skip.begin())] = true;
        return false;
    });
    state.describe(filter);
    PartialDescription result{.bytes = filter.take(), .cut_short = filter.cut_short()};
    for (std::size_t i = 0; i < skip.size(); ++i) {
        if (!met[i]) {
            result.unmet.push_back(skip[i]);
        }
    }
    return result;
}

Status keep_differences(Bytes& left, Bytes& right, bool cut_short) {
    Tree left_tree;
    Tree right_tree;
    if (Status parsed = parse_both(left, right, left_tree, right_tree); !parsed) {
        return parsed;
    }
    SparseWriter left_writer;
    SparseWriter right_writer;
    compare_trees(left_tree, right_tree, [&](const TreeDifference& found) {
        if (!cut_short || (found.left != TreeDifference::missing && found.right != TreeDifference::missing)) {
            left_writer.write(found.path, left_tree, found.left);
            right_writer.write(found.path, right_tree, found.right);
        }
    });
    // The labels of both writers borrow from both descriptions, so neither is replaced until both are done.
    Bytes left_differences = left_writer.take();
    right = right_writer.take();
    left = std::move(left_differences);
    return {};
}

}  // namespace instep::detail
