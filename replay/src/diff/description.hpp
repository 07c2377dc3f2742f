#pragma once

// Self-describing bytes. The coding is specified in docs/formats.md, under "Descriptions".

#include <functional>
#include <map>
#include <string>

#include <instep/core/fields.hpp>

namespace instep::detail {

enum class NodeKind : std::uint8_t {
    end,
    group,
    signed_integer,
    unsigned_integer,
    boolean,
    text,
    fixed,
    none
};

/// Encodes all that it is told.
class DescriptionWriter final : public Describer {
public:
    DescriptionWriter() : sink_(bytes_), writer_(sink_) {}

    void begin(Label label) override;
    void end() override;
    void signed_integer(Label label, std::int64_t number) override;
    void unsigned_integer(Label label, std::uint64_t number) override;
    void boolean(Label label, bool truth) override;
    void text(Label label, std::string_view characters) override;
    void fixed(Label label, std::int64_t raw, int fraction_bits) override;
    void none(Label label) override;

    [[nodiscard]] std::size_t size() const { return writer_.bytes_written(); }

    /// The description. Call it once, last.
    Bytes take();

private:
    void node(NodeKind kind, Label label);
    void write_text(std::string_view characters);

    Bytes bytes_;
    VectorSink sink_;
    Writer writer_;
    std::map<std::string, std::size_t, std::less<>> names_;
};

}  // namespace instep::detail
