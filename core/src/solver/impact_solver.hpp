#pragma once

#include "solver/inertia.hpp"

#include <array>
#include <vector>

// Resolves one instant of impact among any number of bodies, in 64 bits and in the units of
// solver/inertia.hpp. It follows the generalised reflections of Smith, Kaufman, Vouga, Tamstorf and
// Grinspun, "Reflections on simultaneous impact", 2012.
//
// An impact is a series of rounds. In each, the points that are closing bounce all at once, which keeps a
// symmetric impact symmetric. Points that merely touch are left out until a round makes them close, which
// passes a blow along a row of balls. A round has three parts:
//
//     compression   v' is the velocity nearest to v, by kinetic energy, at which none of its rows closes
//     restitution   v" = v' + e (v' - v)
//     friction      takes what energy it can, within μ times the normal impulses of the two parts before
//
// v' - v is perpendicular to v', so e = 1 keeps the energy and a smaller e loses some.
//
// Joints, and *supports*, hold in every round instead of waiting their turn, or they would swallow the
// bounce. A support is a contact with what cannot be moved, one that is under half as bouncy as the round,
// or one that bears weight and is less bouncy at all.
namespace instep::physics {

/// m/s.
using FineSpeed = Q<32>;

struct ImpactBody {
    /// Along x and y, and the speed of the rim.
    using Speeds = std::array<FineSpeed, 3>;

    Speeds velocity{};
    Inertia inertia;
    /// Zero if nothing can move it.
    Wide mass;
    /// Whether all its rows have been added.
    bool complete = false;
    /// When the impact began, and when the present part of a round did.
    Speeds initial = velocity;
    Speeds before = velocity;
};

/// Where a row acts: its speed is d·(vA - vB) + lever_a ωA - lever_b ωB, and a positive impulse raises that.
struct Jacobian {
    std::uint32_t a;
    std::uint32_t b;
    /// Zero for a row that acts on the angle alone.
    Direction direction;
    Length lever_a;
    Length lever_b;
};

struct ImpactRow {
    enum class Kind : std::uint8_t {
        /// A point of contact, which can only push.
        point,
        /// The friction of the `point_count` points before it.
        friction,
        /// A joint keeps its speed, and a limit lets it rise.
        joint,
        limit,
        /// A joint that the impact makes: its speed is brought to zero.
        bond,
    };

    Kind kind = Kind::point;
    /// Of a point: it bounces if it closes faster than the first speed, and is stopped if faster than the
    /// second.
    Fixed restitution;
    FineSpeed bounce_speed{};
    FineSpeed stop_speed{};
    /// Of a point: whether one of its bodies rests on the other.
    bool bears_weight = false;
    /// Of friction.
    std::uint32_t point_count = 0;
    Fixed friction;
    FineSpeed surface_speed{};

    /// The results: the sum of its impulses, and the fastest that it closed when it pushed.
    FineSpeed total{};
    FineSpeed closing{};

    // The rest is the solver's own.
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    Direction direction{};
    Ratio share_b{};
    Q<40> arm_a{};
    Q<40> arm_b{};
    Q<40> gain_a{};
    Q<40> gain_b{};
    /// The effective mass over the reduced mass; and the reduced mass, kg.
    Q<40> mass{};
    Wide reduced_mass;
    /// In the present part of a round: the speed that it is held to, and the bounds on its impulse.
    FineSpeed goal{};
    FineSpeed low{};
    FineSpeed high{};
    FineSpeed impulse{};
    /// The impulse's change in the last sweep, and its search direction.
    FineSpeed change{};
    FineSpeed search{};
};

class ImpactSolver {
public:
    /// Adds the rows of bodies as the impact reaches them, so that it costs no more than it spreads.
    class Surroundings {
    public:
        virtual ~Surroundings() = default;
        virtual void add_rows_of(std::uint32_t body) = 0;
    };

    /// Body 0 is the ground.
    std::vector<ImpactBody> bodies;
    std::vector<ImpactRow> rows;

    void clear();

    /// The reference lasts until the next row is added.
    ImpactRow& add_row(ImpactRow::Kind kind, const Jacobian& jacobian);

    /// Has a body's rows added, unless they are there.
    void complete(std::uint32_t body, Surroundings& surroundings);

    [[nodiscard]] FineSpeed speed(const ImpactRow& row) const;

    /// Runs rounds until nothing closes, or `max_work` rows have been visited. Returns how many were.
    std::int64_t resolve(Surroundings& surroundings, std::int64_t max_work);

private:
    struct Round {
        /// Zero in a round that only stops things.
        Fixed restitution;
        /// The fastest closing speed that calls for the round, and the reduced mass of that row.
        FineSpeed closing{};
        Wide mass;
    };
    enum class Part : std::uint8_t { compression, friction };

    [[nodiscard]] Round next_round() const;
    [[nodiscard]] FineSpeed speed_before(const ImpactRow& row) const;
    [[nodiscard]] bool supports(const ImpactRow& row, const Round& round) const;
    void enlist(const Round& round, Part part);
    bool spread(const Round& round, Part part, Surroundings& surroundings);
    void apply(const ImpactRow& row, FineSpeed impulse);
    FineSpeed sweep();
    void extrapolate(Q<30> factor);
    bool solve(const Round& round, Part part, Surroundings& surroundings);
    [[nodiscard]] Q<30> best_scale(const Round& round) const;
    void finish(Q<30> scale);
    bool bound_friction();

    /// The rows of the present part, of which those below `enlisted_` have been considered.
    std::vector<std::uint32_t> active_;
    std::size_t enlisted_ = 0;
    std::int64_t work_left_ = 0;
};

}  // namespace instep::physics
