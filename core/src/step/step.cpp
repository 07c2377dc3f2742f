#include "step/step.hpp"

#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <tuple>

namespace instep::physics {

struct StepMemory::Buffers {
    // The results of stages.
    BodyMotions motions;
    std::vector<ContactState> stale_contacts;
    std::vector<Aabb> swept_aabbs;
    std::vector<NewContact> new_contacts;
    std::vector<FastPair> fast_pairs;
    std::vector<FastPair> deferred_pairs;
    std::vector<ClosingContact> bounces;
    std::vector<std::uint32_t> skimming_bodies;
    std::vector<JointLoad> joint_loads;
    std::vector<std::uint32_t> fast_bodies;
    std::vector<std::uint32_t> unswept_bodies;
    std::vector<std::uint32_t> struck_contacts;
    std::vector<Impact> impacts;
    std::vector<Impact> sensor_crossings;

    struct {
        StageScratch absorb_edits;
        BroadPhase::Scratch find_pairs;
        StageScratch limit_pairs;
        StageScratch find_contacts;
        StageScratch wake_touched;
        StageScratch add_contacts;
        StageScratch update_manifolds;
        StageScratch defer_impacts;
        StageScratch solve;
        StageScratch store_impulses;
        StageScratch report_hits;
        StageScratch apply_bounces;
        StageScratch find_impacts;
        StageScratch resolve_impacts;
        StageScratch sweep_sensors;
        StageScratch move_bodies;
        StageScratch update_sensors;
        StageScratch sleep_islands;
    } scratch;

    /// Empties the lists that stages add to.
    void clear() {
        stale_contacts.clear();
        fast_pairs.clear();
        deferred_pairs.clear();
        bounces.clear();
        motions.busy.clear();
        skimming_bodies.clear();
        joint_loads.clear();
        fast_bodies.clear();
        unswept_bodies.clear();
        struck_contacts.clear();
    }
};

StepMemory::StepMemory() = default;
StepMemory::~StepMemory() = default;

StepMemory::Buffers& StepMemory::buffers_for(const Rules& rules) {
    if (rules_ != &rules) {
        buffers_ = std::make_unique<Buffers>();
        rules_ = &rules;
    }
    return *buffers_;
}

namespace {

void clear_events(Events& events) {
    events.contact_begin.clear();
    events.contact_end.clear();
    events.hits.clear();
    events.sensor_enter.clear();
    events.sensor_leave.clear();
    events.joints_broken.clear();
    events.out_of_range.clear();
    events.crowded.clear();
    events.fell_asleep.clear();
}

std::uint64_t key_of(const ShapePair& pair) {
    return pair_key(pair.shape_a.index, pair.shape_b.index);
}

/// Most events come in order, but several stages add to each list.
template <class Event, class Key>
void sort_if_needed(std::vector<Event>& events, const Key& key) {
    if (!std::ranges::is_sorted(events, {}, key)) {
        std::ranges::sort(events, {}, key);
    }
}

void sort_events(Events& events) {
    sort_if_needed(events.contact_begin, key_of);
    sort_if_needed(events.contact_end, key_of);
    sort_if_needed(events.hits, [](const HitEvent& hit) {
        return std::tuple(key_of(hit.pair), hit.speed, hit.point.x, hit.point.y, hit.normal.x, hit.normal.y,
                          hit.position_a.x, hit.position_a.y, hit.angle_a, hit.position_b.x, hit.position_b.y,
                          hit.angle_b);
    });
    sort_if_needed(events.out_of_range, [](BodyId id) { return id.index; });
    sort_if_needed(events.fell_asleep, [](BodyId id) { return id.index; });
}

/// Frees the slots of removed shapes, once their contacts have ended.
void release_removed_shapes(Model& model) {
    for (const std::uint32_t shape : model.pending.removed_shapes) {
        model.bodies.shapes.release(shape);
    }
    model.pending.removed_shapes.clear();
}

}  // namespace

void step(WorldState& world, StepMemory& memory, JobSystem* jobs, Profiler* profiler) {
    const ProfileZone whole(profiler, "step");
    Model& model = world.model;
    const Config& config = model.config;
    BodySet& bodies = model.bodies;
    JointSet& joints = model.joints;
    BroadPhase& broad = model.broad;
    ContactSet& contacts = world.contacts;
    Events& events = world.events;
    const Stages& stages = *config.rules->stages;
    StepMemory::Buffers& data = memory.buffers_for(*config.rules);
    BodyMotions& motions = data.motions;
    auto& scratch = data.scratch;
    Workers& workers = memory.workers;
    workers.use(jobs);
    const CollisionView view{config,   config.tolerances(),  bodies, joints, broad,
                             contacts, motions.displacements};
    clear_events(events);
    data.clear();

    // 1. Absorb edits.
    ProfileZone phase(profiler, "edits");
    const bool statics_were_edited = model.pending.statics_edited || !model.pending.edited_statics.empty();
    stages.absorb_edits({model, contacts, data.stale_contacts, scratch.absorb_edits});

    // 2. Predict.
    phase.next("predict");
    stages.predict({config, bodies, 0, motions, workers});
    const std::uint32_t predicted = bodies.awake_size();

    // 3. Collide.
    phase.next("collide");
    enlarge_proxies(view.tolerances, bodies, motions.displacements, broad, data.swept_aabbs, workers,
                    scratch.find_pairs);
    find_pairs(*config.rules, bodies, joints, broad, workers, scratch.find_pairs);
    stages.limit_contacts({view, broad, contacts, data.stale_contacts, data.unswept_bodies,
                           events.contact_end, events.crowded, scratch.limit_pairs});
    stages.find_contacts({view, motions.poses, data.swept_aabbs, data.stale_contacts, broad.solid_pairs,
                          data.new_contacts, data.fast_pairs, events.contact_end, scratch.find_contacts,
                          workers});
    stages.wake_touched({model, data.new_contacts, scratch.wake_touched});
    if (bodies.awake_size() > predicted) {
        stages.predict({config, bodies, predicted, motions, workers});
    }
    stages.find_skimming_bodies({bodies, motions.displacements, data.new_contacts, data.skimming_bodies});
    stages.add_contacts(
        {bodies, data.new_contacts, model.pending.woken_contacts, contacts, scratch.add_contacts});
    stages.update_manifolds({view, motions.poses, contacts, broad.solid_pairs, data.fast_pairs,
                             events.contact_end, scratch.update_manifolds, workers});
    release_removed_shapes(model);

    // 4. Solve.
    phase.next("solve");
    stages.defer_impacts({config, bodies, data.skimming_bodies, data.fast_pairs, motions, contacts,
                          data.deferred_pairs, data.bounces, scratch.defer_impacts, workers});
    stages.solve({config, bodies, joints.sims, joints.awake, contacts.colours, motions, data.joint_loads,
                  data.fast_bodies, scratch.solve, contacts, workers});
    stages.store_impulses({config, bodies, motions.poses, contacts, events.contact_begin, events.contact_end,
                           data.fast_bodies, data.struck_contacts, scratch.store_impulses, workers});
    stages.report_hits(
        {config, bodies, data.struck_contacts, contacts, motions, events.hits, scratch.report_hits, workers});
    stages.apply_bounces({bodies, data.bounces, contacts, motions, scratch.apply_bounces, workers});

    // 5. Sweep. Deflecting a body changes its displacement, so impacts are then sought once more.
    phase.next("sweep");
    std::erase_if(data.fast_bodies, [&](std::uint32_t index) {
        return std::ranges::binary_search(data.unswept_bodies, index);
    });
    const bool bullets =
        std::ranges::any_of(data.fast_bodies, [&](std::uint32_t index) { return bodies.sims[index].bullet; });
    const auto find_impacts = [&] {
        if (bullets) {
            enlarge_proxies(view.tolerances, bodies, motions.displacements, broad, data.swept_aabbs, workers,
                            scratch.find_pairs);
        }
        stages.find_impacts({view, data.fast_bodies, data.fast_pairs, data.impacts, data.sensor_crossings,
                             scratch.find_impacts, workers});
    };
    find_impacts();
    if (stages.deflect_sunk_bodies({view, data.impacts, motions})) {
        find_impacts();
    }
    stages.resolve_impacts({view, data.impacts, data.deferred_pairs, model, contacts.states, motions,
                            data.new_contacts, data.sensor_crossings, events.contact_begin, events.hits,
                            events.joints_broken, scratch.resolve_impacts});
    stages.add_contacts(
        {bodies, data.new_contacts, model.pending.woken_contacts, contacts, scratch.add_contacts});
    stages.sweep_sensors({view, broad, data.swept_aabbs, data.sensor_crossings, scratch.sweep_sensors,
                          scratch.find_pairs, workers});

    // 6. Move.
    phase.next("move");
    const bool may_sleep = stages.move_bodies(
        {config, world.tick, motions, bodies, broad, events.out_of_range, scratch.move_bodies, workers});

    // 7. Break, sense and sleep.
    phase.next("sense");
    stages.break_joints({data.joint_loads, model, events.joints_broken});
    if (bodies.sensor_count > 0 || !world.overlaps.empty()) {
        find_pairs(*config.rules, bodies, joints, broad, workers, scratch.find_pairs);
        stages.limit_overlaps({view, world.overlaps.size(), broad, events.crowded, scratch.limit_pairs});
        stages.update_sensors({view, statics_were_edited, data.sensor_crossings, motions.stops,
                               model.pending.unindexed_shapes, world.overlaps, events.sensor_enter,
                               events.sensor_leave, scratch.update_sensors, workers});
    }
    if (may_sleep) {
        stages.sleep_islands({model, contacts, events.fell_asleep, scratch.sleep_islands});
    }
    sort_events(events);
    ++world.tick;
}

}  // namespace instep::physics
