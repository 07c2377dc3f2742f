#include "diff/description.hpp"

#include <algorithm>

#include <instep/replay/diff.hpp>

namespace instep {
namespace {

using detail::NodeKind;

enum class LabelCode : std::uint8_t { known_name, new_name, index, key };

/// A name is stored once and may be compared any number of times, so its length has a bound.
constexpr std::size_t max_name_bytes = 256;
constexpr int max_fraction_bits = 60;

std::uint64_t zigzag(std::int64_t number) {
    return (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
}

std::int64_t unzigzag(std::uint64_t code) {
    return static_cast<std::int64_t>((code >> 1) ^ (0 - (code & 1)));
}

class DescriptionReader {
public:
    DescriptionReader(ByteView bytes, Describer& describer) : reader_(bytes), describer_(&describer) {}

    Status run() {
        for (std::size_t nodes = 0; reader_.remaining() != 0;) {
            const auto code = reader_.word<std::uint8_t>();
            if (code == 0 && depth_ > 0) {
                --depth_;
                describer_->end();
            } else if (++nodes > max_description_nodes) {
                reader_.fail("it has more than " + std::to_string(max_description_nodes) + " fields");
            } else {
                read_node(static_cast<NodeKind>(code & 0xF), read_label(static_cast<LabelCode>(code >> 4)));
            }
        }
        if (depth_ != 0) {
            reader_.fail("it ends within a group");
        }
        return reader_.ok() ? Status() : Error{"a state's description is malformed: " + reader_.message()};
    }

private:
    std::string_view read_text(std::size_t limit = max_list_size) {
        const ByteView bytes = reader_.raw(reader_.count(limit));
        return {static_cast<const char*>(static_cast<const void*>(bytes.data())), bytes.size()};
    }

    Label read_label(LabelCode code) {
        if (code == LabelCode::new_name) {
            return names_.emplace_back(read_text(max_name_bytes));
        }
        if (code == LabelCode::known_name && !names_.empty()) {
            return names_[static_cast<std::size_t>(reader_.number(names_.size() - 1))];
        }
        if (code == LabelCode::index) {
            return Label::index(unzigzag(reader_.number()));
        }
        if (code == LabelCode::key) {
            return Label::key(read_text());
        }
        reader_.fail("a label is unknown");
        return std::string_view();
    }

    /// Hands a value on only if all so far was sound.
    template <class... Values>
    void tell(void (Describer::*leaf)(Label, Values...), Label label,
              std::type_identity_t<Values>... values) {
        if (reader_.ok()) {
            (describer_->*leaf)(label, values...);
        }
    }

    void read_node(NodeKind kind, Label label) {
        switch (kind) {
            case NodeKind::group:
                if (++depth_ > max_description_depth) {
                    reader_.fail("it nests deeper than " + std::to_string(max_description_depth));
                }
                return tell(&Describer::begin, label);
            case NodeKind::signed_integer:
                return tell(&Describer::signed_integer, label, unzigzag(reader_.number()));
            case NodeKind::unsigned_integer:
                return tell(&Describer::unsigned_integer, label, reader_.number());
            case NodeKind::boolean:
                return tell(&Describer::boolean, label, reader_.read<bool>());
            case NodeKind::text:
                return tell(&Describer::text, label, read_text());
            case NodeKind::fixed: {
                const auto fraction_bits = static_cast<int>(reader_.number(max_fraction_bits));
                return tell(&Describer::fixed, label, unzigzag(reader_.number()), fraction_bits);
            }
            case NodeKind::none:
                return tell(&Describer::none, label);
            default:
                reader_.fail("a field is of the unknown kind " + std::to_string(static_cast<int>(kind)));
        }
    }

    Reader reader_;
    Describer* describer_;
    std::vector<std::string_view> names_;
    std::size_t depth_ = 0;
};

}  // namespace

namespace detail {

void DescriptionWriter::write_text(std::string_view characters) {
    writer_.count(characters.size());
    writer_.raw(characters.data(), characters.size());
}

void DescriptionWriter::node(NodeKind kind, Label label) {
    const auto write_code = [&](LabelCode code) {
        writer_.word(static_cast<std::uint8_t>(static_cast<int>(kind) | static_cast<int>(code) << 4));
    };
    const std::string_view name = label.text.substr(0, max_name_bytes);
    if (label.kind == Label::Kind::index) {
        write_code(LabelCode::index);
        writer_.count(zigzag(label.number));
    } else if (label.kind == Label::Kind::key) {
        write_code(LabelCode::key);
        write_text(label.text);
    } else if (const auto known = names_.find(name); known != names_.end()) {
        write_code(LabelCode::known_name);
        writer_.count(known->second);
    } else {
        names_.emplace(name, names_.size());
        write_code(LabelCode::new_name);
        write_text(name);
    }
}

void DescriptionWriter::begin(Label label) {
    node(NodeKind::group, label);
}

void DescriptionWriter::end() {
    writer_.value(NodeKind::end);
}

void DescriptionWriter::signed_integer(Label label, std::int64_t number) {
    node(NodeKind::signed_integer, label);
    writer_.count(zigzag(number));
}

void DescriptionWriter::unsigned_integer(Label label, std::uint64_t number) {
    node(NodeKind::unsigned_integer, label);
    writer_.count(number);
}

void DescriptionWriter::boolean(Label label, bool truth) {
    node(NodeKind::boolean, label);
    writer_.value(truth);
}

void DescriptionWriter::text(Label label, std::string_view characters) {
    node(NodeKind::text, label);
    write_text(characters);
}

void DescriptionWriter::fixed(Label label, std::int64_t raw, int fraction_bits) {
    node(NodeKind::fixed, label);
    writer_.count(static_cast<std::uint64_t>(std::clamp(fraction_bits, 0, max_fraction_bits)));
    writer_.count(zigzag(raw));
}

void DescriptionWriter::none(Label label) {
    node(NodeKind::none, label);
}

Bytes DescriptionWriter::take() {
    writer_.flush();
    return std::move(bytes_);
}

}  // namespace detail

Bytes describe_state(const Simulation& state) {
    detail::DescriptionWriter writer;
    state.describe(writer);
    return writer.take();
}

Status read_description(ByteView description, Describer& describer) {
    return DescriptionReader(description, describer).run();
}

}  // namespace instep
