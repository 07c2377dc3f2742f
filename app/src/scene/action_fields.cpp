// The bytes of the members that a SceneAction of the first release lacks. The byte of `destroy` announces
// them, by a bit that no bool has, so an action without them has the same bytes in every release.
#include <instep/app/scene.hpp>

namespace instep {
namespace {

constexpr std::uint8_t destroy_bit = 1;
constexpr std::uint8_t extended_bit = 2;

}  // namespace

bool SceneAction::is_extended(const SceneAction& action) {
    return action.drive || action.enabled.has_value() || action.explosion.has_value();
}

void SceneAction::write_flags(const SceneAction& action, Writer& writer) {
    const bool extended = is_extended(action);
    writer.word(
        static_cast<std::uint8_t>((action.destroy ? destroy_bit : 0) | (extended ? extended_bit : 0)));
    if (extended) {
        extended_fields(action, writer);
    }
}

void SceneAction::read_flags(SceneAction& action, Reader& reader) {
    std::uint8_t flags = 0;
    reader("destroy", flags);
    action.destroy = (flags & destroy_bit) != 0;
    action.drive = false;
    action.enabled.reset();
    action.explosion.reset();
    if ((flags & extended_bit) != 0) {
        extended_fields(action, reader);
    }
    // Each value has one encoding.
    if ((flags & ~destroy_bit) != (is_extended(action) ? extended_bit : 0)) {
        reader.fail("the flags are " + std::to_string(flags) + ", which does not match the action");
        reader.blame("destroy");
    }
}

}  // namespace instep
