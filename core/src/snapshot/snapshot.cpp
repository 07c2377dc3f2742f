#include "snapshot/snapshot.hpp"

#include "base/checks.hpp"
#include "snapshot/restore.hpp"
#include "snapshot/schema.hpp"
#include "world/validation.hpp"

namespace instep::physics {

void write_world(Writer& writer, const WorldState& world) {
    const std::uint32_t number = world.model.config.rules->number;
    writer.count(number);
    const SchemaWriter f(number, writer);
    world_fields(world, f);
}

void read_world(Reader& reader, WorldState& world, std::span<const Rules* const> known) {
    Config& config = world.model.config;
    const std::uint32_t number = config.settings.rules = read_u32(reader);
    if (number > known.size()) {
        reader.fail("the world has rules " + std::to_string(number) +
                    ", from a newer release; this one knows up to " + std::to_string(known.size()));
    }
    const SchemaReader f(number, reader);
    world_fields(world, f);
    if (!reader.ok()) {
        return;
    }
    Status status =
        first_failure({check_range("rules", number, 1, known.size()), check_world_settings(config.settings)});
    if (status) {
        config.set(config.settings, *known[number - 1]);
        status = restore(world);
    }
    if (!status) {
        reader.fail(status.error().message);
    }
}

void describe_world(Describer& describer, Label label, const WorldState& world) {
    const std::uint32_t number = world.model.config.rules->number;
    const SchemaDescriber f(number, describer);
    describer.begin(label);
    f("rules", number);
    world_fields(world, f);
    describer.end();
}

}  // namespace instep::physics
