#pragma once

#include "solver/timing.hpp"
#include "step/joint_solver.hpp"
#include "world/contact_set.hpp"

// Extra passes of the contact solver, for where a light body holds up a heavy one or a tall tower.
//
// A pass moves a contact's impulse by the lighter body's mass times the error, so a load of R times that mass
// converges R times as slowly, and sinks R times as deep into the soft contact. K passes, each with 1 / K of
// the softness, make the contacts K times as stiff and converge K times as fast, so that the load acts like
// one of R / K. They solve the same rows, so momentum and friction stay right.
//
// They are given to a group of touching bodies in which some contact is *overloaded*: it bears much, and is
// lopsided or within a tower. A tower is a group with no more contacts than bodies. The larger a group, the
// fewer passes it may have, so that a large pile has none.
//
// A light body may also be held, or loaded, by joints. So a small island that is solved directly counts as
// touching, any contact of its bodies can be overloaded, and it is solved again before each extra pass.
namespace instep::physics {

class HeavyLoads {
public:
    /// Updates which contacts are overloaded, and packs the contacts that get extra passes in this tick.
    void prepare(const Timing& timing, const BodySet& bodies, ContactSet& contacts, JointSolver& joints,
                 const Velocity* velocities);

    /// Each follows the pass of the same name over all contacts.
    void solve(const ContactKernels& kernels, Velocity* velocities);
    void relax(const ContactKernels& kernels, Velocity* velocities);

private:
    /// A group of touching bodies with an overloaded contact.
    struct Group {
        std::uint32_t bodies = 0;
        std::uint32_t contacts = 0;
        /// The bodies of its islands of joints.
        std::uint32_t jointed = 0;
        std::uint32_t passes = 0;
        /// Of the bodies that load, and that bear, its overloaded contacts.
        Wide heaviest;
        Wide lightest = Wide::max();

        [[nodiscard]] std::uint64_t passes_due() const;
    };

    /// A contact's own lane, and its lane among `batches_`.
    struct Copy {
        Batch* batch;
        std::size_t lane;
        std::size_t packed_lane;
    };

    /// The batches up to `end` that are in no earlier run get this many passes.
    struct Run {
        std::size_t end;
        std::uint32_t passes;
        /// The same for `islands_`.
        std::size_t end_island;
    };

    bool find_jointed(const BodySet& bodies);
    bool update_overloads(std::int64_t rate, const BodySet& bodies, ContactSet& contacts,
                          const Velocity* velocities);
    void weigh(const BodySet& bodies, const ContactSim& sim, Group& group) const;
    void list_islands();
    void find_groups(const BodySet& bodies, const ContactSet& contacts);
    void number_groups(const ContactSet& contacts);
    void pack(ContactSet& contacts);
    void repeat(void (*kernel)(const ContactPass&), Velocity* velocities, bool adds_to_totals);

    /// The indices of the overloaded contacts.
    std::vector<std::uint32_t> overloaded_;
    /// Group 0 stands for all other bodies, and gets no passes.
    std::vector<Group> groups_;
    /// By awake index: its group; the same for roots alone; and a velocity of zero, since an extra pass moves
    /// no body.
    std::vector<std::uint32_t> group_of_;
    std::vector<std::uint32_t> numbers_;
    std::vector<Velocity> unmoved_;
    /// The bodies with a locked axis that get extra passes.
    std::vector<std::uint32_t> locked_;
    const BodySet* bodies_ = nullptr;
    JointSolver* joints_ = nullptr;
    /// By awake index, unless empty: the mass of the heaviest body in its small island of joints, or zero.
    std::vector<Wide> joint_loads_;
    /// The passes and the number of each island that gets some, ascending.
    SortOrder islands_;
    SortOrder order_;
    std::vector<Batch> batches_;
    std::vector<Copy> copies_;
    std::vector<Run> runs_;
    ContactSoftness softness_{};
};

}  // namespace instep::physics
