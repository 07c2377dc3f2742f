#include <instep/core/outline.hpp>
#include <instep/core/queries.hpp>
#include <instep/core/random.hpp>

#include <algorithm>

#include "scene.hpp"

namespace bench {
namespace {

// Keeps a number for each shape of a body, as those come and go.
class Pieces {
public:
    // Notes in the crater what has changed since the last call.
    void compare(const instep::World& world, instep::BodyId body, Crater& crater) {
        for (std::size_t number = 0; number < ids_.size(); ++number) {
            if (ids_[number] && !world.contains(*ids_[number])) {
                crater.removed.push_back(number);
                ids_[number].reset();
            }
        }
        for (const instep::ShapeId id : world.shapes(body)) {
            if (std::find(ids_.begin(), ids_.end(), id) == ids_.end()) {
                const instep::ShapeDef def = world.shape(id)->def;
                Shape piece{Form::polygon};
                for (const Vec2 corner : std::get<instep::Polygon>(def.geometry).corners) {
                    piece.points.push_back(corner + def.offset);
                }
                crater.added.push_back(std::move(piece));
                ids_.emplace_back(id);
            }
        }
    }

private:
    std::vector<std::optional<instep::ShapeId>> ids_;
};

}  // namespace

void add_craters(Scene& scene, std::vector<Vec2> outline) {
    instep::World world = instep::World::create({.rules = instep::newest_rules}).value();
    const instep::BodyId land = world.create_body({.type = instep::BodyType::static_body}).value();
    const Fixed reach = abs(outline.front().x) - 2;
    fill(world, land, {std::move(outline)}).value();
    Pieces pieces;
    Crater start;
    pieces.compare(world, land, start);
    scene.bodies.front().shapes = std::move(start.added);
    instep::Random random(1);
    for (int tick = 0; tick < scene.warm_up + scene.ticks; ++tick) {
        const Fixed x = random.between(-reach, reach);
        Crater crater{cast_ray(world, {x, 100}, {x, -100}).value().point, random.between(0.5_fx, 1_fx)};
        carve(world, land, instep::Outline::circle(crater.centre, crater.radius)).value();
        pieces.compare(world, land, crater);
        scene.craters.push_back(std::move(crater));
    }
}

}  // namespace bench
