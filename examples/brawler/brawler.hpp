#pragma once

// A platform brawler with bows, grenades and a rope. rules.cpp is what every peer simulates, play.cpp turns
// keys and bots into inputs, and draw.cpp is the picture.

#include <instep/app/hooks.hpp>
#include <instep/core/character.hpp>
#include <instep/core/members.hpp>
#include <instep/core/outline.hpp>
#include <instep/core/pool.hpp>
#include <instep/replay/tick.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace brawler {

using instep::BodyId;
using instep::Fixed;
using instep::Vec2;
using namespace instep::literals;

/// All that a designer tunes. Times are in ticks. A patch to it spoils neither saves nor replays.
struct Balance {
    std::int32_t arrow_damage = 35;
    std::int32_t blast_damage = 70;
    std::uint32_t reload = 30;
    std::uint32_t fuse = 90;
    std::uint32_t kills_to_win = 10;
    Fixed crater_radius = 1.6_fx;
    instep::BodyDef arrow{.velocity = {24, 2},
                          .bullet = true,
                          .shapes = {{.geometry = instep::Capsule{{-0.4_fx, 0}, {0.4_fx, 0}, 0.04_fx},
                                      .density = 40,
                                      .stop_on_hit = true}}};
    instep::BodyDef grenade{
        .velocity = {8, 6},
        .shapes = {
            {.geometry = instep::Circle{0.2_fx}, .restitution = 0.3_fx, .rolling_resistance = 0.3_fx}}};
    instep::Outline island{.points = {{-13, -6},
                                      {13, -6},
                                      {16, -1},
                                      {16, 2},
                                      {12, 2},
                                      {9, 0},
                                      {3, 0},
                                      {2, -1},
                                      {-2, -1},
                                      {-3, 0},
                                      {-9, 0},
                                      {-12, 2},
                                      {-16, 2},
                                      {-16, -1}},
                           .holes = {instep::Outline::circle({0, -3.5_fx}, 1.2_fx).points}};
    INSTEP_FIELDS(arrow_damage, blast_damage, reload, fuse, kills_to_win, crater_radius, arrow, grenade,
                  island)
};

struct Fighter {
    std::string name;
    /// It has no body while it waits to return.
    instep::Character character;
    instep::JointId grip;
    std::int32_t health = 0;
    std::int8_t facing = 1;
    std::uint32_t kills = 0;
    /// How many bodies it has had or thrown.
    std::uint32_t serial = 0;
    /// The tick from which it may shoot again or, without a body, return.
    std::uint32_t ready_at = 0;
    INSTEP_FIELDS(name, character, grip, health, facing, kills, serial, ready_at)
};

struct Projectile {
    enum class Kind : std::uint8_t { arrow, stuck_arrow, grenade };

    Kind kind = Kind::arrow;
    BodyId body;
    std::uint8_t owner = 0;
    std::uint32_t ends_at = 0;
    INSTEP_FIELDS(kind, body, owner, ends_at)
};

struct Game {
    static constexpr std::string_view name = "brawler/1";
    static constexpr std::string_view help =
        "Arrows run and aim.  Space jumps.  X shoots.  C throws.  Hold up at the rope.  V gives up.";

    struct Input {
        std::int8_t run = 0;
        std::int8_t aim = 0;
        bool jump = false;
        bool shoot = false;
        bool throw_grenade = false;
        INSTEP_FIELDS(run, aim, jump, shoot, throw_grenade)
    };
    /// The way out of a crater that is too deep.
    enum class Command : std::uint8_t { give_up };
    struct Profile {
        std::string name;
        INSTEP_FIELDS(name)
    };
    struct Effect {
        enum class Kind : std::uint8_t { hit, blast, knock_out };

        Kind kind = Kind::hit;
        Vec2 place;
        std::uint8_t seat = 0;
        INSTEP_FIELDS(kind, place, seat)
    };
    using Context = Balance;

    instep::World world;
    BodyId island;
    std::vector<BodyId> rope;
    std::map<std::uint8_t, Fighter> fighters;
    instep::Pool<Projectile> projectiles;
    INSTEP_FIELDS(world, island, rope, fighters, projectiles)

    // rules.cpp
    static instep::Result<Game> create(const instep::MatchStart& start, const Balance& balance);
    void tick(instep::Tick<Game>& tick);

    // play.cpp
    static instep::Result<Profile> profile(std::string_view text);
    static Input controls(const instep::Controls& controls);
    static std::optional<Command> command(const instep::Controls& controls, int seat);
    Input bot(int seat, instep::Random& random) const;

    // draw.cpp
    void draw(instep::Canvas& canvas) const;
    static bool draw_effect(instep::Canvas& canvas, const Effect& effect, double seconds);
    static bool kill_cam(const Effect& effect, int seat);
    static instep::Bounds view();
};

}  // namespace brawler
