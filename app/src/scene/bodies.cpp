#include "scene/parts.hpp"

#include <instep/core/outline.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace instep::app {
namespace {

constexpr std::array<std::string_view, 9> geometry_keys{"circle", "box",     "polygon", "hull",   "capsule",
                                                        "plane",  "segment", "chain",   "outline"};
constexpr std::array<std::string_view, 14> shape_keys{
    "offset", "angle",    "density", "friction", "restitution", "surface_speed", "one_way",
    "sensor", "category", "mask",    "group",    "tag",         "stop_on_hit",   "rolling_resistance"};

/// A shape as the file gives it. A chain has points in place of a geometry, and an outline has pieces.
struct ShapeEntry {
    Table table;
    std::string_view geometry_key;
    ShapeDef def;
    std::vector<Vec2> chain;
    bool loop = false;
    std::vector<Polygon> pieces;

    /// The shapes that a body is made with.
    [[nodiscard]] std::vector<ShapeDef> defs() const {
        std::vector<ShapeDef> all(geometry_key == "chain" || geometry_key == "outline" ? 0 : 1, def);
        for (const Polygon& piece : pieces) {
            all.emplace_back(def).geometry = piece;
        }
        return all;
    }
};

std::string_view find_geometry_key(const Table& table) {
    std::string_view found;
    for (const std::string_view key : geometry_keys) {
        if (table.has(key)) {
            if (!found.empty()) {
                table.fail(key, fmt::format("the shape is already a {}; list two shapes", found));
            }
            found = key;
        }
    }
    if (found.empty()) {
        table.allow({"circle", "box", "polygon", "hull", "capsule", "plane", "segment", "chain", "outline",
                     "radius", "loop", "holes"},
                    shape_keys);
        table.fail_table(fmt::format("a shape needs one of the keys {}", fmt::join(geometry_keys, ", ")));
    }
    return found;
}

Geometry read_rounded(const Table& table, std::string_view key) {
    table.allow({key, "radius"}, shape_keys);
    if (key == "capsule") {
        const auto [a, b] = table.two_points(key);
        return Capsule{a, b, table.required<Fixed>("radius")};
    }
    const Fixed radius = table.get("radius", Fixed{});
    if (key == "box") {
        const auto size = table.required<Vec2>(key);
        return Box{size.x, size.y, radius};
    }
    auto points = table.required<std::vector<Vec2>>(key);
    if (key == "hull") {
        points = table.check(convex_hull(points), key)->corners;
    }
    return Polygon{std::move(points), radius};
}

ShapeEntry read_shape(const Table& table) {
    const std::string_view key = find_geometry_key(table);
    ShapeEntry entry{table, key};
    ShapeDef& def = entry.def;
    if (key == "circle") {
        table.allow({key}, shape_keys);
        def.geometry = Circle{table.required<Fixed>(key)};
    } else if (key == "plane") {
        table.allow({key}, shape_keys);
        def.geometry = Plane{table.required<Vec2>(key)};
    } else if (key == "segment") {
        table.allow({key}, shape_keys);
        const auto [a, b] = table.two_points(key);
        def.geometry = Segment{a, b};
    } else if (key == "chain") {
        table.allow({key, "loop"}, shape_keys);
        table.read(key, entry.chain);
        table.read("loop", entry.loop);
    } else if (key == "outline") {
        table.allow({key, "holes"}, shape_keys);
        Outline outline;
        table.read(key, outline.points);
        table.read("holes", outline.holes);
        entry.pieces = *table.check(decompose(outline), key);
        if (entry.pieces.empty()) {
            table.fail(key, "it holds no area that is thick enough for a shape");
        }
    } else {
        def.geometry = read_rounded(table, key);
    }
    table.read("offset", def.offset);
    table.read("angle", def.angle);
    table.read("density", def.density);
    table.read("friction", def.friction);
    table.read("restitution", def.restitution);
    table.read("surface_speed", def.surface_speed);
    table.read("one_way", def.one_way);
    table.read("sensor", def.sensor);
    table.read("stop_on_hit", def.stop_on_hit);
    table.read("rolling_resistance", def.rolling_resistance);
    def.filter.category = table.get("category", Bits{def.filter.category}).value;
    def.filter.mask = table.get("mask", Bits{def.filter.mask}).value;
    def.filter.group = table.get("group", Bits{}).value;
    def.tag = table.get("tag", Bits{}).value;
    return entry;
}

/// Finds the line to report for a body that the world refused: creates it without shapes, and then with each
/// shape alone, until one of those fails too.
[[noreturn]] void locate_body_error(const Table& table, const WorldDef& settings, BodyDef def,
                                    std::span<const ShapeEntry> shapes, const Error& error) {
    World scratch = World::create(settings).value();
    def.shapes.clear();
    table.check(scratch.create_body(def), "type").value();
    for (const ShapeEntry& shape : shapes) {
        def.shapes = shape.defs();
        scratch.destroy_body(*shape.table.check(scratch.create_body(def), shape.geometry_key));
    }
    table.fail_with(error, "shapes");
}

void read_mass(const Table& table, World& world, BodyId body, BodyType type) {
    for (const std::string_view key : {"mass", "inertia", "center"}) {
        if (!table.has(key)) {
            continue;
        }
        if (type != BodyType::dynamic_body) {
            table.fail(key, "only a dynamic body has a mass");
        }
        const Mass own = *world.mass(body);
        const Wide mass = table.get("mass", own.mass);
        const Mass given{mass, table.get("inertia", own.inertia / own.mass * mass),
                         table.get("center", own.center)};
        const Vec2 velocity = world.body(body)->velocity;
        table.check(world.set_mass(body, given), key);
        // The file gives the velocity of the centre of mass, wherever that has moved.
        table.check(world.set_velocity(body, velocity), "velocity");
        return;
    }
}

}  // namespace

BodyType read_body_type(const Table& table) {
    constexpr std::array<std::string_view, 3> words{"dynamic", "kinematic", "static"};
    constexpr std::array types{BodyType::dynamic_body, BodyType::kinematic_body, BodyType::static_body};
    return types[table.choice("type", words)];
}

BodyId read_body(const Table& table, World& world) {
    table.allow({"name",           "type",
                 "position",       "angle",
                 "velocity",       "angular_velocity",
                 "linear_damping", "angular_damping",
                 "gravity_scale",  "fixed_rotation",
                 "bullet",         "can_sleep",
                 "awake",          "tag",
                 "mass",           "inertia",
                 "center",         "shapes",
                 "floor_friction", "lock_x",
                 "lock_y",         "enabled",
                 "excluded"});
    BodyDef def;
    if (table.has("type")) {
        def.type = read_body_type(table);
    }
    table.read("position", def.position);
    table.read("angle", def.angle);
    table.read("velocity", def.velocity);
    table.read("angular_velocity", def.angular_velocity);
    table.read("linear_damping", def.linear_damping);
    table.read("angular_damping", def.angular_damping);
    table.read("gravity_scale", def.gravity_scale);
    table.read("fixed_rotation", def.fixed_rotation);
    table.read("bullet", def.bullet);
    table.read("can_sleep", def.can_sleep);
    table.read("awake", def.awake);
    table.read("floor_friction", def.floor_friction);
    table.read("lock_x", def.lock_x);
    table.read("lock_y", def.lock_y);
    table.read("enabled", def.enabled);
    def.tag = table.get("tag", Bits{}).value;

    std::vector<ShapeEntry> shapes;
    for (const Table& shape : table.tables("shapes", "this shape")) {
        shapes.push_back(read_shape(shape));
        const std::vector<ShapeDef> defs = shapes.back().defs();
        def.shapes.insert(def.shapes.end(), defs.begin(), defs.end());
    }
    const Result<BodyId> body = world.create_body(def);
    if (!body) {
        locate_body_error(table, world.settings(), def, shapes, body.error());
    }
    for (const ShapeEntry& shape : shapes) {
        if (shape.geometry_key == "chain") {
            shape.table.check(world.add_chain(*body, shape.chain, shape.loop, shape.def), "chain").value();
        }
    }
    read_mass(table, world, *body, def.type);
    return *body;
}

void read_exclusions(const Table& table, BodyId body, const Names<BodyId>& bodies, World& world) {
    for (const std::string& name : table.get("excluded", std::vector<std::string>{})) {
        table.check(world.set_excluded(body, named_body(table, "excluded", name, bodies), true), "excluded");
    }
}

}  // namespace instep::app
