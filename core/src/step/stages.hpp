#pragma once

#include "step/step_data.hpp"
#include "world/overlap_set.hpp"

// The stages of a step, in order. Each is a function of one struct, which names all that it touches: what is
// const is read, and the rest is written. step/step.cpp connects them.
//
// A stage that is given the `Workers` computes in parallel, and commits in order. One that is given the whole
// `Model` wakes or removes things, and so must run on one thread.
namespace instep::physics {

/// Takes the contacts that edits have made stale out of the array, merges in those of the islands that edits
/// woke, and closes the gaps among the awake bodies.
struct AbsorbEdits {
    Model& model;
    ContactSet& contacts;
    std::vector<ContactState>& stale_contacts;
    StageScratch& scratch;
};
void absorb_edits(const AbsorbEdits& stage);

/// Works out how the awake bodies from `first` on would move if nothing stopped them.
struct Predict {
    const Config& config;
    const BodySet& bodies;
    std::uint32_t first;
    BodyMotions& motions;
    Workers& workers;
};
void predict(const Predict& stage);

/// Keeps the broad phase's solid pairs, the contacts and the stale ones within the limit that
/// step/limit_pairs.cpp states. `unswept_bodies` gets the awake indices, ascending, of those that are too
/// crowded to be swept.
struct LimitContacts {
    CollisionView view;
    BroadPhase& broad;
    ContactSet& contacts;
    std::vector<ContactState>& stale_contacts;
    std::vector<std::uint32_t>& unswept_bodies;
    std::vector<ShapePair>& contact_end;
    std::vector<ShapeId>& crowded;
    StageScratch& scratch;
};
void limit_contacts(const LimitContacts& stage);

/// Makes a contact for each stale contact and each pair of the broad phase whose shapes are near, or will
/// meet. A pair that gets one leaves `pairs`, and one that loses it goes back there.
struct FindContacts {
    CollisionView view;
    const std::vector<Pose>& poses;
    const std::vector<Aabb>& swept_aabbs;
    const std::vector<ContactState>& stale_contacts;
    std::vector<CandidatePair>& pairs;
    std::vector<NewContact>& new_contacts;
    std::vector<FastPair>& fast_pairs;
    std::vector<ShapePair>& contact_end;
    StageScratch& scratch;
    Workers& workers;
};
void find_contacts(const FindContacts& stage);

/// Drops the repeats among the new contacts, and wakes the sleepers that they touch.
struct WakeTouched {
    Model& model;
    std::vector<NewContact>& new_contacts;
    StageScratch& scratch;
};
void wake_touched(const WakeTouched& stage);

/// Lists, in ascending order, the fast bodies whose new contacts show them to be running along a static
/// surface that curves toward them.
struct FindSkimmingBodies {
    const BodySet& bodies;
    const std::vector<Displacement>& displacements;
    const std::vector<NewContact>& new_contacts;
    std::vector<std::uint32_t>& skimming_bodies;
};
void find_skimming_bodies(const FindSkimmingBodies& stage);

/// Colours the new contacts, and empties them and the woken ones into the array.
struct AddContacts {
    const BodySet& bodies;
    std::vector<NewContact>& new_contacts;
    std::vector<ContactState>& woken_contacts;
    ContactSet& contacts;
    StageScratch& scratch;
};
void add_contacts(const AddContacts& stage);

/// Readies every contact for the solver: it reuses the manifold, makes it again, or ends the contact.
struct UpdateManifolds {
    CollisionView view;
    const std::vector<Pose>& poses;
    ContactSet& contacts;
    std::vector<CandidatePair>& pairs;
    std::vector<FastPair>& fast_pairs;
    std::vector<ShapePair>& contact_end;
    StageScratch& scratch;
    Workers& workers;
};
void update_manifolds(const UpdateManifolds& stage);

/// Keeps the points that are about to bounce, to stop on a hit, to take a heavy blow or to deflect a skimming
/// body from the substeps, and lists their pairs for `resolve_impacts`. In a busy island it keeps none, and
/// lists the `bounces`.
struct DeferImpacts {
    const Config& config;
    const BodySet& bodies;
    const std::vector<std::uint32_t>& skimming_bodies;
    const std::vector<FastPair>& fast_pairs;
    BodyMotions& motions;
    ContactSet& contacts;
    std::vector<FastPair>& deferred_pairs;
    std::vector<ClosingContact>& bounces;
    StageScratch& scratch;
    Workers& workers;
};
void defer_impacts(const DeferImpacts& stage);

/// Runs the substeps, which give the bodies their velocities and displacements. `fast_bodies` gets the awake
/// indices of those that must be swept.
struct Solve {
    const Config& config;
    const BodySet& bodies;
    const SharedArray<JointSim>& joint_sims;
    std::vector<AwakeJoint>& joints;
    std::array<Colour, colour_count>& colours;
    BodyMotions& motions;
    std::vector<JointLoad>& joint_loads;
    std::vector<std::uint32_t>& fast_bodies;
    StageScratch& scratch;
    ContactSet& contacts;
    Workers& workers;
};
void solve(const Solve& stage);

/// Stores the contacts' impulses, and reports those that began or ended to touch. Bodies that have sunk deep
/// into static or kinematic shapes are added to `fast_bodies`, perhaps again. `struck_contacts` gets the
/// indices of the contacts that may have been hit.
struct StoreImpulses {
    const Config& config;
    const BodySet& bodies;
    const std::vector<Pose>& poses;
    ContactSet& contacts;
    std::vector<ShapePair>& contact_begin;
    std::vector<ShapePair>& contact_end;
    std::vector<std::uint32_t>& fast_bodies;
    std::vector<std::uint32_t>& struck_contacts;
    StageScratch& scratch;
    Workers& workers;
};
void store_impulses(const StoreImpulses& stage);

/// Reports the hits among the struck contacts.
struct ReportHits {
    const Config& config;
    const BodySet& bodies;
    const std::vector<std::uint32_t>& struck_contacts;
    ContactSet& contacts;
    BodyMotions& motions;
    std::vector<HitEvent>& hits;
    StageScratch& scratch;
    Workers& workers;
};
void report_hits(const ReportHits& stage);

/// Gives the contacts of busy islands, which the substeps have stopped, their restitution.
struct ApplyBounces {
    const BodySet& bodies;
    const std::vector<ClosingContact>& bounces;
    ContactSet& contacts;
    BodyMotions& motions;
    StageScratch& scratch;
    Workers& workers;
};
void apply_bounces(const ApplyBounces& stage);

/// Sweeps the fast bodies and pairs along their displacements. It replaces `impacts`, in the order of time,
/// and `sensor_crossings`.
struct FindImpacts {
    CollisionView view;
    const std::vector<std::uint32_t>& fast_bodies;
    const std::vector<FastPair>& fast_pairs;
    std::vector<Impact>& impacts;
    std::vector<Impact>& sensor_crossings;
    StageScratch& scratch;
    Workers& workers;
};
void find_impacts(const FindImpacts& stage);

/// Lets bodies that have sunk into static shapes slide along them, since stopping would keep them stuck.
/// Returns whether it changed any displacement.
struct DeflectSunkBodies {
    CollisionView view;
    const std::vector<Impact>& impacts;
    BodyMotions& motions;
};
bool deflect_sunk_bodies(const DeflectSunkBodies& stage);

/// Resolves the impacts, and those of the deferred pairs, in the order of time, and has the bodies go on from
/// there. A pair that has no contact gets one. Joints that it overloads are added to `joints_broken`.
struct ResolveImpacts {
    CollisionView view;
    const std::vector<Impact>& impacts;
    const std::vector<FastPair>& deferred_pairs;
    Model& model;
    std::vector<ContactState>& contacts;
    BodyMotions& motions;
    std::vector<NewContact>& new_contacts;
    std::vector<Impact>& sensor_crossings;
    std::vector<ShapePair>& contact_begin;
    std::vector<HitEvent>& hits;
    std::vector<BreakEvent>& joints_broken;
    StageScratch& scratch;
};
void resolve_impacts(const ResolveImpacts& stage);

/// Adds the sensors that fast kinematic bodies cross to `sensor_crossings`, and what their own sensors cross.
struct SweepSensors {
    CollisionView view;
    BroadPhase& broad;
    std::vector<Aabb>& swept_aabbs;
    std::vector<Impact>& sensor_crossings;
    StageScratch& scratch;
    BroadPhase::Scratch& broad_scratch;
    Workers& workers;
};
void sweep_sensors(const SweepSensors& stage);

/// Moves the bodies and their proxies, and counts still ticks. Returns whether an island may be ready to
/// sleep.
struct MoveBodies {
    const Config& config;
    std::uint64_t tick;
    const BodyMotions& motions;
    BodySet& bodies;
    BroadPhase& broad;
    std::vector<BodyId>& out_of_range;
    StageScratch& scratch;
    Workers& workers;
};
bool move_bodies(const MoveBodies& stage);

/// Destroys and reports the joints that bore too much.
struct BreakJoints {
    const std::vector<JointLoad>& joint_loads;
    Model& model;
    std::vector<BreakEvent>& joints_broken;
};
void break_joints(const BreakJoints& stage);

/// Keeps the broad phase's sensing pairs within the same limit as contacts.
struct LimitOverlaps {
    CollisionView view;
    std::size_t overlap_count;
    BroadPhase& broad;
    std::vector<ShapeId>& crowded;
    StageScratch& scratch;
};
void limit_overlaps(const LimitOverlaps& stage);

/// Finds what entered and left the sensors.
struct UpdateSensors {
    CollisionView view;
    bool statics_were_edited;
    const std::vector<Impact>& sensor_crossings;
    const std::vector<TickFraction>& stops;
    std::vector<std::uint32_t>& unindexed_shapes;
    OverlapSet& overlaps;
    std::vector<SensorEvent>& sensor_enter;
    std::vector<SensorEvent>& sensor_leave;
    StageScratch& scratch;
    Workers& workers;
};
void update_sensors(const UpdateSensors& stage);

/// Puts every island whose bodies have all been still for long enough to sleep.
struct SleepIslands {
    Model& model;
    ContactSet& contacts;
    std::vector<BodyId>& fell_asleep;
    StageScratch& scratch;
};
void sleep_islands(const SleepIslands& stage);

/// The function that a version of the rules has for each stage. The default does nothing, so rules that are
/// older than a stage need not know of it.
struct Stages {
    template <class Stage, class Result = void>
    using Function = Result (*)(const Stage&);

    template <class Stage, class Result>
    static Result skip(const Stage& /*stage*/) {
        return Result();
    }

    Function<AbsorbEdits> absorb_edits = skip;
    Function<Predict> predict = skip;
    Function<LimitContacts> limit_contacts = skip;
    Function<FindContacts> find_contacts = skip;
    Function<WakeTouched> wake_touched = skip;
    Function<FindSkimmingBodies> find_skimming_bodies = skip;
    Function<AddContacts> add_contacts = skip;
    Function<UpdateManifolds> update_manifolds = skip;
    Function<DeferImpacts> defer_impacts = skip;
    Function<Solve> solve = skip;
    Function<StoreImpulses> store_impulses = skip;
    Function<ReportHits> report_hits = skip;
    Function<ApplyBounces> apply_bounces = skip;
    Function<FindImpacts> find_impacts = skip;
    Function<DeflectSunkBodies, bool> deflect_sunk_bodies = skip;
    Function<ResolveImpacts> resolve_impacts = skip;
    Function<SweepSensors> sweep_sensors = skip;
    Function<MoveBodies, bool> move_bodies = skip;
    Function<BreakJoints> break_joints = skip;
    Function<LimitOverlaps> limit_overlaps = skip;
    Function<UpdateSensors> update_sensors = skip;
    Function<SleepIslands> sleep_islands = skip;
};

}  // namespace instep::physics
