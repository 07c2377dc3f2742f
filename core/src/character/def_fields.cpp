// The bytes of the members that a CharacterDef of rules 1 lacks. The byte of `top_down` announces them, by a
// bit that no bool has, so a definition that leaves them alone has the same bytes in every release.
#include <instep/core/character.hpp>
#include <instep/core/fields.hpp>

namespace instep {
namespace {

constexpr std::uint8_t top_down_bit = 1;
constexpr std::uint8_t extended_bit = 2;

}  // namespace

bool CharacterDef::is_extended(const CharacterDef& def) {
    const CharacterDef plain;
    return def.up != plain.up || def.dynamic != plain.dynamic || def.deceleration != plain.deceleration;
}

void CharacterDef::write_flags(const CharacterDef& def, Writer& writer) {
    writer.word(
        static_cast<std::uint8_t>((def.top_down ? top_down_bit : 0) | (is_extended(def) ? extended_bit : 0)));
    if (is_extended(def)) {
        extended_fields(def, writer);
    }
}

void CharacterDef::read_flags(CharacterDef& def, Reader& reader) {
    std::uint8_t flags = 0;
    reader("top_down", flags);
    if (flags > (top_down_bit | extended_bit)) {
        reader.fail("the flags are " + std::to_string(flags) + ", not 0 to 3");
        reader.blame("top_down");
    }
    const CharacterDef plain;
    def.top_down = (flags & top_down_bit) != 0;
    def.up = plain.up;
    def.dynamic = plain.dynamic;
    def.deceleration = plain.deceleration;
    if ((flags & extended_bit) != 0) {
        extended_fields(def, reader);
        // Each value has one encoding.
        if (!is_extended(def)) {
            reader.fail("up, dynamic and deceleration are stored although they have their defaults");
        }
    }
}

}  // namespace instep
