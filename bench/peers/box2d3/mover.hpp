#pragma once

#include <box2d/box2d.h>

#include <cstdint>

namespace bench {

/// The category of the characters' shapes, which their queries leave out.
inline constexpr std::uint64_t character_category = 2;

/// A character made of Box2D's mover functions, with a kinematic body that follows it. Like Instep's, it
/// slides along what it meets, keeps to the ground downhill and pushes dynamic bodies. It climbs no steps and
/// rides no platforms.
class Mover {
public:
    Mover() = default;
    Mover(b2BodyId body, const b2Capsule& capsule);

    /// As `FullEngine::walk`.
    void walk(b2Vec2 wish);

private:
    b2BodyId body_{};
    b2Capsule capsule_{};
    b2Vec2 position_{};
    b2Vec2 velocity_{};
    bool is_grounded_ = false;
};

}  // namespace bench
