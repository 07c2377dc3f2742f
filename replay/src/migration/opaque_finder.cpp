#include "migration/opaque_finder.hpp"

#include <algorithm>

#include <instep/replay/diff.hpp>

namespace instep::detail {
namespace {

/// What an attempt costs besides its bytes. Even an empty world takes memory to make.
constexpr std::uint64_t steps_per_attempt = 64;
constexpr std::uint64_t steps_per_world = 4096;
/// How many of a value's bytes are changed to see whether its description shows them.
constexpr std::size_t max_probed_bytes = 16;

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
    DescriptionWriter description;
    describe_subtree(*saved_, node, description);
    const Wanted wanted{&type, saved_->label(node), description.take()};
    budget_->spend(wanted.description.size());

    const auto later = ends_.lower_bound(node);
    const std::size_t first = later == ends_.begin() ? 0 : std::prev(later)->second;
    for (std::size_t at = first; at + prefix->size() <= snapshot_.size() && budget_->spend(1); ++at) {
        const ByteView rest = snapshot_.subspan(at);
        if (!std::equal(prefix->begin(), prefix->end(), rest.begin())) {
            continue;
        }
        if (const std::optional<std::size_t> size = match(wanted, rest)) {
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
    const bool is_world = wanted.type->kind == FieldType::Kind::world;
    Reader reader(bytes);
    DescriptionWriter writer;
    wanted.type->describe_next(reader, wanted.label, writer);
    const Bytes description = writer.take();
    budget_->spend((is_world ? steps_per_world : steps_per_attempt) + reader.position() + description.size());
    if (!reader.ok()) {
        return std::nullopt;
    }
    bool same = description == wanted.description;
    // Releases agree on a world's paths and values, but need not on their order.
    if (!same && is_world && budget_->spend(wanted.description.size())) {
        const Result<StateDiff> diff = diff_descriptions(wanted.description, description, {.max_fields = 0});
        same = diff && diff->count == 0;
    }
    return same ? std::optional(reader.position()) : std::nullopt;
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
