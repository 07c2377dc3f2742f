#include "migration/migration.hpp"

#include <algorithm>
#include <set>

#include <instep/replay/simulation.hpp>
#include <instep/replay/text.hpp>

namespace instep::detail {
namespace {

using TypeKind = FieldType::Kind;

constexpr std::uint64_t steps_per_node = 16;

bool is_integer(NodeKind kind) {
    return kind == NodeKind::signed_integer || kind == NodeKind::unsigned_integer;
}

std::string type_text(const FieldType& type) {
    switch (type.kind) {
        case TypeKind::boolean:
            return "a bool";
        case TypeKind::signed_integer:
            return "int" + std::to_string(8 * type.size) + "_t";
        case TypeKind::unsigned_integer:
            return "uint" + std::to_string(8 * type.size) + "_t";
        case TypeKind::fixed:
            return type.size == sizeof(Fixed) ? "Fixed" : "Wide";
        case TypeKind::text:
            return "a string";
        case TypeKind::nothing:
            return "monostate";
        case TypeKind::array:
            return "an array";
        case TypeKind::list:
            return "a list";
        case TypeKind::map:
            return "a map with the game's type of key";
        case TypeKind::nested_optional:
            return "an optional whose value may be none itself";
        case TypeKind::variant:
            return "a variant of " + std::to_string(type.size) + " choices";
        case TypeKind::pool:
            return "a Pool";
        case TypeKind::world:
            return "a World";
        case TypeKind::opaque:
            return "a type with its own Codec, which must be unchanged and describe all of its bytes";
        default:
            return "a struct";
    }
}

bool find_hook(const Field& field, std::set<const FieldType*>& seen) {
    const FieldType& type = *field.type;
    bool found = type.upgrade != nullptr;
    if (type.visit_parts != nullptr && seen.insert(&type).second) {
        const std::size_t choices = type.kind == TypeKind::variant ? type.size : 1;
        for (std::size_t choice = 0; choice < choices; ++choice) {
            type.visit_parts(field.value, choice,
                             [&](const Field& part) { found = found || find_hook(part, seen); });
        }
    }
    return found;
}

}  // namespace

bool has_upgrade_hook(const Field& field) {
    std::set<const FieldType*> seen;
    return find_hook(field, seen);
}

Migration::Migration(const Tree& saved, ByteView snapshot, std::string_view game, std::uint64_t file_bytes)
    : saved_(&saved),
      game_(game),
      budget_(file_bytes),
      finder_(saved, snapshot, budget_),
      unmatched_(saved.after(Tree::root)) {}

Result<Bytes> Migration::run(ByteView snapshot, ByteView description, std::string_view game,
                             const Field& defaults) {
    if (description.empty() && !snapshot.empty()) {
        return Error{"the file does not name its fields"};
    }
    Tree saved;
    if (const Status parsed = saved.parse(description); !parsed) {
        return parsed.error();
    }
    Migration migration(saved, snapshot, game, std::uint64_t{snapshot.size()} + description.size());
    migration.convert(Tree::root, defaults);
    if (const Status status = migration.outcome(); !status) {
        return status.error();
    }
    migration.writer_.flush();
    return std::move(migration.bytes_);
}

Status Migration::outcome() const {
    if (budget_.exhausted()) {
        return Error{"matching its fields takes more than the limit of " +
                     std::to_string(max_migration_steps_per_byte) + " steps for each of its bytes"};
    }
    const auto first = std::find_if(unmatched_.begin(), unmatched_.end(),
                                    [](const FieldType* type) { return type != nullptr; });
    if (!failure_ || first == unmatched_.end()) {
        return failure_;
    }
    const auto node = static_cast<NodeId>(first - unmatched_.begin());
    const std::string path = node == Tree::root ? "the whole" : saved_->path_of(node);
    if (*first == &no_such_field) {
        return Error{path + " was saved, but the game has no such field"};
    }
    const std::string value = saved_->is_group(node) ? "a struct or a container" : saved_->value_text(node);
    return Error{path + " was saved as " + value + ", which does not load as " + type_text(**first)};
}

void Migration::fail(NodeId node, const std::string& problem) {
    if (failure_) {
        failure_ = Error{node == Tree::root ? problem : saved_->path_of(node) + ": " + problem};
    }
}

std::size_t Migration::position() {
    writer_.flush();
    return bytes_.size();
}

Bytes Migration::take_from(std::size_t start) {
    writer_.flush();
    Bytes taken(bytes_.begin() + static_cast<std::ptrdiff_t>(start), bytes_.end());
    bytes_.resize(start);
    return taken;
}

void Migration::convert(NodeId node, const Field& field) {
    if (!failure_ || !budget_.spend(steps_per_node)) {
        return;
    }
    const std::size_t start = position();
    // An optional or a holder shares its node with its value, which may have been refused.
    if (!convert_by_kind(node, field) || unmatched_[node] != nullptr) {
        take_from(start);
        unmatched_[node] = unmatched_[node] != nullptr ? unmatched_[node] : field.type;
        field.type->write(writer_, field.value);
    } else if (field.type->upgrade != nullptr && failure_ && !budget_.exhausted()) {
        upgrade(node, *field.type, start);
    }
    // A few saved bytes can stand for a struct with large new fields.
    if (position() > max_snapshot_bytes) {
        fail(node,
             "with its new fields it passes the limit of " + std::to_string(max_snapshot_bytes) + " bytes");
    }
}

bool Migration::convert_by_kind(NodeId node, const Field& field) {
    const NodeKind saved = saved_->kind(node);
    const std::uint64_t number = saved_->number(node);
    switch (field.type->kind) {
        case TypeKind::boolean:
            writer_.value(number != 0);
            return saved == NodeKind::boolean;
        case TypeKind::signed_integer:
        case TypeKind::unsigned_integer:
            return is_integer(saved) &&
                   convert_integer(number, saved == NodeKind::signed_integer && number >> 63 != 0,
                                   *field.type);
        case TypeKind::fixed:
            return saved == NodeKind::fixed && convert_fixed(node, *field.type);
        case TypeKind::text:
            return saved == NodeKind::text && convert_key(Label::key(saved_->text_of(node)), *field.type);
        case TypeKind::nothing:
            return saved == NodeKind::none;
        case TypeKind::record:
            return convert_record(node, field);
        case TypeKind::array:
            return is_list(node) && convert_array(node, field);
        case TypeKind::list:
            return is_list(node) && convert_list(node, field);
        case TypeKind::map:
            return saved == NodeKind::group && convert_map(node, field);
        case TypeKind::optional:
        case TypeKind::nested_optional:
            writer_.value(saved != NodeKind::none);
            return saved == NodeKind::none ? field.type->kind == TypeKind::optional
                                           : convert_part(node, field);
        case TypeKind::variant:
            return convert_variant(node, field);
        case TypeKind::pool:
            return convert_pool(node, field);
        case TypeKind::holder:
            return convert_part(node, field);
        default: {
            const std::optional<ByteView> found = finder_.find(node, *field.type);
            writer_.raw(found.value_or(ByteView()));
            return found.has_value();
        }
    }
}

bool Migration::convert_integer(std::uint64_t bits, bool negative, const FieldType& type) {
    const bool is_signed = type.kind != TypeKind::unsigned_integer;
    const int value_bits = 8 * type.size - (is_signed ? 1 : 0);
    const std::uint64_t magnitude = negative ? ~bits : bits;
    for (int byte = 0; byte < type.size; ++byte) {
        writer_.word(static_cast<std::uint8_t>(bits >> (8 * byte)));
    }
    return (is_signed || !negative) && (value_bits == 64 || magnitude >> value_bits == 0);
}

bool Migration::convert_fixed(NodeId node, const FieldType& type) {
    // Q16.16 and Q32.32 both give half their bits to the fraction.
    const int added_bits = 4 * type.size - saved_->fraction_bits(node);
    const std::uint64_t raw = saved_->number(node);
    const bool negative = raw >> 63 != 0;
    return added_bits >= 0 && (negative ? ~raw : raw) >> (63 - added_bits) == 0 &&
           convert_integer(raw << added_bits, negative, type);
}

bool Migration::convert_record(NodeId node, const Field& field) {
    if (!saved_->is_group(node)) {
        return false;
    }
    const std::vector<NodeId> members = saved_->children(node);
    if (!members.empty() && saved_->label(members.front()).kind != Label::Kind::field) {
        return false;
    }
    for (const NodeId member : members) {
        unmatched_[member] = &no_such_field;
    }
    // Most fields keep their order, so each search starts after the last match.
    std::size_t next = 0;
    field.type->visit_parts(field.value, 0, [&](const Field& part) {
        for (std::size_t tried = 0; tried < members.size() && budget_.spend(1); ++tried) {
            const std::size_t at = (next + tried) % members.size();
            if (unmatched_[members[at]] == &no_such_field && saved_->has_name(members[at], part.name)) {
                unmatched_[members[at]] = nullptr;
                next = at + 1;
                return convert(members[at], part);
            }
        }
        part.type->write(writer_, part.value);
    });
    return true;
}

bool Migration::is_list(NodeId node) const {
    std::int64_t position = 0;
    for (NodeId child = node + 1; child != saved_->after(node); child = saved_->after(child)) {
        const Label label = saved_->label(child);
        if (label.kind != Label::Kind::index || label.number != position++) {
            return false;
        }
    }
    return saved_->is_group(node);
}

bool Migration::convert_array(NodeId node, const Field& field) {
    const NodeId end = saved_->after(node);
    NodeId next = node + 1;
    field.type->visit_parts(field.value, 0, [&](const Field& element) {
        if (next == end) {
            return element.type->write(writer_, element.value);
        }
        convert(std::exchange(next, saved_->after(next)), element);
    });
    for (; next != end; next = saved_->after(next)) {
        unmatched_[next] = &no_such_field;
    }
    return true;
}

bool Migration::convert_list(NodeId node, const Field& field) {
    const std::vector<NodeId> elements = saved_->children(node);
    writer_.count(elements.size());
    if (!elements.empty()) {
        field.type->visit_parts(field.value, 0, [&](const Field& blank) {
            for (const NodeId element : elements) {
                convert(element, blank);
            }
        });
    }
    return true;
}

bool Migration::convert_key(const Label& label, const FieldType& type) {
    if (type.kind == TypeKind::text) {
        writer_.count(label.text.size());
        writer_.raw(label.text.data(), label.text.size());
        return label.kind == Label::Kind::key;
    }
    // A label holds the largest unsigned keys as negative numbers.
    const bool wraps = type.kind == TypeKind::unsigned_integer && type.size == sizeof(std::uint64_t);
    return label.kind == Label::Kind::index &&
           convert_integer(static_cast<std::uint64_t>(label.number), label.number < 0 && !wraps, type);
}

bool Migration::convert_map(NodeId node, const Field& field) {
    const std::vector<NodeId> entries = saved_->children(node);
    writer_.count(entries.size());
    bool sound = true;
    const auto convert_entry = [&](NodeId entry, const Field& blank) {
        // A number or a text is the entry's label. Any other key makes the entry a group of two.
        NodeId value = entry;
        blank.type->visit_parts(blank.value, 0, [&](const Field& part) {
            const TypeKind kind = part.type->kind;
            if (part.name == "second") {
                return sound ? convert(value, part) : void();
            }
            if (kind <= TypeKind::unsigned_integer || kind == TypeKind::text) {
                sound = sound && convert_key(saved_->label(entry), *part.type);
                return;
            }
            const NodeId key = saved_->child(entry, "key");
            value = saved_->child(entry, "value");
            sound =
                sound && key != Tree::absent && value != Tree::absent && saved_->children(entry).size() == 2;
            return sound ? convert(key, part) : void();
        });
    };
    if (!entries.empty()) {
        field.type->visit_parts(field.value, 0, [&](const Field& blank) {
            for (const NodeId entry : entries) {
                convert_entry(entry, blank);
            }
        });
    }
    return sound;
}

bool Migration::convert_part(NodeId node, const Field& field, std::size_t choice) {
    bool visited = false;
    field.type->visit_parts(field.value, choice, [&](const Field& part) {
        visited = true;
        convert(node, part);
    });
    return visited;
}

bool Migration::convert_variant(NodeId node, const Field& field) {
    const NodeId index = saved_->child(node, "index");
    const NodeId value = saved_->child(node, "value");
    if (index == Tree::absent || value == Tree::absent || saved_->children(node).size() != 2 ||
        saved_->kind(index) != NodeKind::unsigned_integer || saved_->number(index) >= field.type->size) {
        return false;
    }
    writer_.count(saved_->number(index));
    return convert_part(value, field, static_cast<std::size_t>(saved_->number(index)));
}

bool Migration::convert_pool(NodeId node, const Field& field) {
    const NodeId slot_list = saved_->child(node, "slots");
    const NodeId free_list = saved_->child(node, "free");
    if (slot_list == Tree::absent || free_list == Tree::absent || saved_->children(node).size() != 2 ||
        !is_list(slot_list) || !is_list(free_list)) {
        return false;
    }
    const std::vector<NodeId> slots = saved_->children(slot_list);
    // A monostate is described as an empty slot is, so the free list tells which slots are filled.
    std::vector<bool> is_free(slots.size());
    for (const NodeId index : saved_->children(free_list)) {
        if (saved_->number(index) < slots.size()) {
            is_free[static_cast<std::size_t>(saved_->number(index))] = true;
        }
    }
    const std::uint32_t zero = 0;
    bool sound = true;
    writer_.count(slots.size());
    field.type->visit_parts(field.value, 0, [&](const Field& blank) {
        for (std::size_t index = 0; index < slots.size(); ++index) {
            const NodeId generation = saved_->child(slots[index], "generation");
            const NodeId item = saved_->child(slots[index], "item");
            sound = generation != Tree::absent && item != Tree::absent;
            if (!sound) {
                return;
            }
            convert(generation, {{}, &field_type<std::uint32_t>, &zero});
            const bool filled = !is_free[index] || saved_->kind(item) != NodeKind::none;
            writer_.value(filled);
            if (filled) {
                convert(item, blank);
            }
        }
    });
    const std::vector<std::uint32_t> no_indices;
    convert(free_list, {{}, &field_type<std::vector<std::uint32_t>>, &no_indices});
    return sound;
}

}  // namespace instep::detail
