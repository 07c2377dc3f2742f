#include "migration/opaque_finder.hpp"

#include <algorithm>

#include <instep/replay/diff.hpp>

#include "diff/tree_comparer.hpp"

namespace instep::detail {
namespace {

/// What an attempt costs besides its bytes. Even an empty world takes memory to make.
constexpr std::uint64_t steps_per_attempt = 64;
constexpr std::uint64_t steps_per_world = 4096;
constexpr std::uint64_t steps_per_compared_byte = 16;
/// How many of a value's bytes are changed to see whether its description shows them.
constexpr std::size_t max_probed_bytes = 16;

/// Compares a description, as it is given, with a saved node. Most attempts differ at once, and then cost
/// little.
class NodeMatcher final : public Describer {
public:
    NodeMatcher(const Tree& tree, Tree::NodeId node) : tree_(&tree), next_(node), end_(tree.after(node)) {}

    [[nodiscard]] bool matched() const { return same_ && next_ == end_; }
    [[nodiscard]] std::uint64_t nodes() const { return nodes_; }

    void begin(Label label) override {
        if (take(NodeKind::group, label)) {
            group_ends_.push_back(tree_->after(next_ - 1));
        }
    }
    void end() override {
        same_ = same_ && !group_ends_.empty() && group_ends_.back() == next_;
        if (same_) {
            group_ends_.pop_back();
        }
    }
    void signed_integer(Label label, std::int64_t number) override {
        take_number(NodeKind::signed_integer, label, static_cast<std::uint64_t>(number));
    }
    void unsigned_integer(Label label, std::uint64_t number) override {
        take_number(NodeKind::unsigned_integer, label, number);
    }
    void boolean(Label label, bool truth) override { take_number(NodeKind::boolean, label, truth ? 1 : 0); }
    void text(Label label, std::string_view characters) override {
        same_ = take(NodeKind::text, label) && tree_->text_of(next_ - 1) == characters;
    }
    void fixed(Label label, std::int64_t raw, int fraction_bits) override {
        take_number(NodeKind::fixed, label, static_cast<std::uint64_t>(raw));
        same_ = same_ && tree_->fraction_bits(next_ - 1) == fraction_bits;
    }
    void none(Label label) override { take(NodeKind::none, label); }

private:
    bool take(NodeKind kind, const Label& label) {
        ++nodes_;
        same_ =
            same_ && next_ != end_ && tree_->kind(next_) == kind && same_label(tree_->label(next_), label);
        next_ += same_ ? 1 : 0;
        return same_;
    }
    void take_number(NodeKind kind, const Label& label, std::uint64_t bits) {
        same_ = take(kind, label) && tree_->number(next_ - 1) == bits;
    }

    const Tree* tree_;
    Tree::NodeId next_;
    Tree::NodeId end_;
    std::vector<Tree::NodeId> group_ends_;
    std::uint64_t nodes_ = 0;
    bool same_ = true;
};

void describe_subtree(const Tree& tree, Tree::NodeId node, Describer& describer) {
    if (!tree.is_group(node)) {
        return tree.describe(node, describer);
    }
    describer.begin(tree.label(node));
    for (const Tree::NodeId child : tree.children(node)) {
        describe_subtree(tree, child, describer);
    }
    describer.end();
}

/// The first bytes of a world, by docs/world-format.md, so that few places need to be tried. Nothing if the
/// node does not describe one.
std::optional<Bytes> world_prefix(const Tree& tree, Tree::NodeId world) {
    const Tree::NodeId gravity = tree.child(world, "gravity");
    const Tree::NodeId rules = tree.child(world, "rules");
    if (gravity == Tree::absent || rules == Tree::absent) {
        return std::nullopt;
    }
    Bytes prefix;
    VectorSink sink(prefix);
    Writer writer(sink);
    writer.count(tree.number(rules));
    for (const Tree::NodeId word :
         {tree.child(gravity, "x"), tree.child(gravity, "y"), tree.child(world, "tick_rate")}) {
        writer.word(static_cast<std::uint32_t>(tree.number(word)));
    }
    writer.flush();
    return prefix;
}

}  // namespace

std::optional<ByteView> OpaqueFinder::find(Tree::NodeId node, const FieldType& type) {
    const bool is_world = type.kind == FieldType::Kind::world;
    const std::optional<Bytes> prefix = is_world ? world_prefix(*saved_, node) : Bytes();
    const auto field = std::pair(&type, saved_->label(node).text);
    if (!prefix || type.describe_next == nullptr || given_up_.contains(field)) {
        return std::nullopt;
    }
    const Wanted wanted{&type, node};
    const auto later = ends_.lower_bound(node);
    const std::size_t first = later == ends_.begin() ? 0 : std::prev(later)->second;
    for (std::size_t at = first; at + prefix->size() <= snapshot_.size() && budget_->spend(1); ++at) {
        const ByteView rest = snapshot_.subspan(at);
        if (!std::equal(prefix->begin(), prefix->end(), rest.begin())) {
            continue;
        }
        if (const std::optional<std::size_t> size =
                is_world ? match_world(wanted, rest) : match(wanted, rest)) {
            if (!is_world && is_ambiguous(wanted, rest.first(*size))) {
                break;
            }
            ends_[node] = at + *size;
            return rest.first(*size);
        }
    }
    given_up_.insert(field);
    return std::nullopt;
}

std::optional<std::size_t> OpaqueFinder::match(const Wanted& wanted, ByteView bytes) {
    Reader reader(bytes);
    NodeMatcher matcher(*saved_, wanted.node);
    wanted.type->describe_next(reader, saved_->label(wanted.node), matcher);
    budget_->spend(steps_per_attempt + reader.position() + matcher.nodes());
    return matcher.matched() ? std::optional(reader.position()) : std::nullopt;
}

std::optional<std::size_t> OpaqueFinder::match_world(const Wanted& wanted, ByteView bytes) {
    Reader reader(bytes);
    DescriptionWriter read;
    wanted.type->describe_next(reader, saved_->label(wanted.node), read);
    budget_->spend(steps_per_world + reader.position() + read.size());
    if (!reader.ok()) {
        return std::nullopt;
    }
    // Releases agree on a world's paths and values, but need not on their order.
    DescriptionWriter saved;
    describe_subtree(*saved_, wanted.node, saved);
    budget_->spend(steps_per_compared_byte * saved.size());
    const Result<StateDiff> diff = diff_descriptions(saved.take(), read.take(), {.max_fields = 0});
    return diff && diff->count == 0 ? std::optional(reader.position()) : std::nullopt;
}

bool OpaqueFinder::is_ambiguous(const Wanted& wanted, ByteView found) {
    Bytes changed(found.begin(), found.end());
    const std::size_t probes = std::min(changed.size(), max_probed_bytes);
    for (std::size_t probe = 0; probe < probes; ++probe) {
        const std::size_t at = (changed.size() - 1) * probe / std::max<std::size_t>(probes - 1, 1);
        changed[at] ^= 1U;
        if (match(wanted, changed)) {
            return true;
        }
        changed[at] = found[at];
    }
    return false;
}

}  // namespace instep::detail
