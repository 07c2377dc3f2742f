#pragma once

#include "solver/impact_solver.hpp"
#include "step/neighbours.hpp"

namespace instep::physics {

/// The work of an impact is counted in visits to a row. A pair of shapes that is looked at counts as this
/// many.
inline constexpr std::int64_t work_per_pair = 8;

/// What an impact did to a pair of shapes.
struct ImpactRecord {
    NewContact contact;
    Speed impulse;
    /// Its speed is zero if it was too slow to report.
    HitEvent hit;
};

/// The contact of two shapes where their sweeps begin; without points if they are apart or may pass.
ContactState contact_now(const CollisionView& view, SweptPair pair);

/// The bodies that take part in one impact, with the contacts and joints between them. It grows from the pair
/// that met as far as the blow spreads.
class ImpactGroup final : ImpactSolver::Surroundings {
public:
    ImpactGroup() = default;
    ImpactGroup(const ImpactGroup&) = delete;
    ImpactGroup& operator=(const ImpactGroup&) = delete;
    ~ImpactGroup() override = default;

    /// What the tick's impacts have done, in order; and the slots of the joints that they overloaded.
    std::vector<ImpactRecord> records;
    std::vector<std::uint32_t> overloaded_joints;
    /// The awake indices of the bodies whose paths the last impact must bend.
    std::vector<std::uint32_t> deflected;

    void begin(const CollisionView& view, Paths& paths, Neighbours& neighbours);

    struct Outcome {
        std::int64_t work;
        /// Whether the pair is closing still.
        bool closes;
    };

    /// Resolves the impact of the two shapes of a contact, which changes the velocities of the paths.
    /// With no work to spend, it looks no further than the pair. An `eager` group begins by taking in all
    /// that touches, since another blow may fall there in the same instant.
    Outcome resolve(const ContactState& contact, TickFraction time, std::int64_t max_work, bool eager);

private:
    /// A pair of shapes, or a joint, and its rows.
    struct ContactRows {
        NewContact contact;
        std::uint32_t first_row;
        /// Of each row along the normal, its point of the manifold.
        std::array<std::uint8_t, 2> points;
        std::uint8_t count;
    };
    struct HeldJoint {
        std::uint32_t slot;
        std::uint32_t first_row;
        std::uint32_t end_row;
    };
    struct Member {
        std::uint32_t body = 0;
        bool bonded = false;
    };

    void add_rows_of(std::uint32_t member) override;
    std::uint32_t member_for(std::uint32_t body);
    [[nodiscard]] bool has_rows(std::uint32_t body) const;
    [[nodiscard]] bool has_room() const;
    void add_contact(const ContactState& contact, bool first);
    void stop_on_hit(const ContactRows& touch);
    void add_bond(std::uint32_t body);
    void add_joints_of(std::uint32_t body);
    void add_joint(std::uint32_t slot);
    void add_pin(ImpactRow::Kind kind, std::uint32_t a, std::uint32_t b, Point from_a, Point from_b);
    void add_lock(ImpactRow::Kind kind, std::uint32_t a, std::uint32_t b, std::int64_t sign);
    [[nodiscard]] bool overloaded(const HeldJoint& joint) const;
    [[nodiscard]] bool closing(const ContactRows& touch) const;
    void record(const ContactRows& touch, std::array<Speed, 2> closing, Speed impulse);
    void store_results();

    const CollisionView* view_ = nullptr;
    Paths* paths_ = nullptr;
    Neighbours* neighbours_ = nullptr;
    TickFraction time_{};
    /// False for a plain body that a sweep stops at a static shape. That impact goes no further, and what
    /// moves near the body or is joined to it is left to the next tick.
    bool bullets_ = false;
    /// The work of finding rows so far, and the most that there may be in all.
    std::int64_t work_ = 0;
    std::int64_t max_work_ = 0;
    ImpactSolver solver_;
    /// Beside the solver's bodies; and by awake index, a body's place among them, or 0.
    std::vector<Member> members_;
    std::vector<std::uint32_t> member_of_;
    std::vector<ContactRows> touches_;
    std::vector<HeldJoint> joints_;
    std::vector<std::uint32_t> joint_slots_;
};

}  // namespace instep::physics
