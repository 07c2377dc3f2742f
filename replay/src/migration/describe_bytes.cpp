#include "migration/describe_bytes.hpp"

#include "diff/description.hpp"

namespace instep::detail {
namespace {

class BytesDescriber {
    using Kind = FieldType::Kind;

public:
    explicit BytesDescriber(ByteView bytes) : reader_(bytes) {}

    Bytes run(const Field& sample) {
        describe_members(sample);
        return describer_.take();
    }

private:
    /// Extends the sign of all but an unsigned integer.
    std::int64_t read_number(const FieldType& type) {
        std::uint64_t bits = 0;
        for (int byte = 0; byte < type.size; ++byte) {
            bits = bits >> 8 | std::uint64_t{reader_.word<std::uint8_t>()} << 56;
        }
        const int unused = (64 - 8 * type.size) % 64;
        return type.kind == Kind::unsigned_integer ? static_cast<std::int64_t>(bits >> unused)
                                                   : static_cast<std::int64_t>(bits) >> unused;
    }

    void describe(Label label, const Field& field) {
        const FieldType& type = *field.type;
        switch (type.kind) {
            case Kind::boolean:
                return describer_.boolean(label, read_flag(reader_));
            case Kind::signed_integer:
                return describer_.signed_integer(label, read_number(type));
            case Kind::unsigned_integer:
                return describer_.unsigned_integer(label, static_cast<std::uint64_t>(read_number(type)));
            case Kind::fixed:
                return describer_.fixed(label, read_number(type), 4 * type.size);
            case Kind::text:
                return describer_.text(label, reader_.read<std::string>());
            case Kind::nothing:
                return describer_.none(label);
            case Kind::optional:
            case Kind::nested_optional:
                return describe_optional(label, field);
            case Kind::holder:
                return describe_part(label, field, 0);
            case Kind::opaque:
            case Kind::world:
                return type.describe_next(reader_, label, describer_);
            default:
                describer_.begin(label);
                describe_members(field);
                return describer_.end();
        }
    }

    void describe_part(Label label, const Field& field, std::size_t choice) {
        field.type->visit_parts(field.value, choice, [&](const Field& part) { describe(label, part); });
    }

    void describe_optional(Label label, const Field& field) {
        return read_flag(reader_) ? describe_part(label, field, 0) : describer_.none(label);
    }

    void describe_members(const Field& field) {
        const Kind kind = field.type->kind;
        std::size_t position = 0;
        if (kind == Kind::variant) {
            const auto choice = static_cast<std::size_t>(reader_.number());
            describer_.unsigned_integer("index", choice);
            describe_part("value", field, choice);
        } else if (kind == Kind::pool) {
            describe_pool(field);
        } else if (kind == Kind::record || kind == Kind::array) {
            field.type->visit_parts(field.value, 0, [&](const Field& part) {
                describe(kind == Kind::record ? Label(part.name) : Label::index(position++), part);
            });
        } else if (const std::size_t size = reader_.count(); size != 0) {
            field.type->visit_parts(field.value, 0, [&](const Field& blank) {
                for (; position < size; ++position) {
                    kind == Kind::map ? describe_entry(position, blank)
                                      : describe(Label::index(position), blank);
                }
            });
        }
    }

    void describe_entry(std::size_t position, const Field& entry) {
        std::string text;
        std::optional<Label> label;
        entry.type->visit_parts(entry.value, 0, [&](const Field& part) {
            if (part.name == "second") {
                describe(label.value_or("value"), part);
            } else if (part.type->kind <= Kind::unsigned_integer) {
                label = Label::index(read_number(*part.type));
            } else if (part.type->kind == Kind::text) {
                reader_.value(text);
                label = Label::key(text);
            } else {
                describer_.begin(Label::index(position));
                describe("key", part);
            }
        });
        if (!label) {
            describer_.end();
        }
    }

    void describe_pool(const Field& pool) {
        describer_.begin("slots");
        const std::size_t size = reader_.count();
        for (std::size_t index = 0; index < size; ++index) {
            describer_.begin(Label::index(index));
            describer_("generation", reader_.read<std::uint32_t>());
            describe_optional("item", pool);
            describer_.end();
        }
        describer_.end();
        describer_("free", reader_.read<std::vector<std::uint32_t>>());
    }

    Reader reader_;
    DescriptionWriter describer_;
};

}  // namespace

Bytes describe_bytes(const Field& sample, ByteView bytes) {
    return BytesDescriber(bytes).run(sample);
}

}  // namespace instep::detail
