// Rules 1. Their results are final. When an algorithm named here is superseded, its file is copied to the
// folder `rules1`, and the entry here then names that copy.
#include "character/controller.hpp"
#include "rules/known_rules.hpp"
#include "rules1/rules1.hpp"
#include "step/stages.hpp"
#include "world/mass.hpp"

namespace instep::physics {
namespace {

/// Their state has no place for the bodies that fell asleep.
void sleep_unreported(const SleepIslands& stage) {
    sleep_islands(stage);
    stage.fell_asleep.clear();
}

constexpr Stages stages_1{
    .absorb_edits = absorb_edits,
    .predict = predict,
    .find_contacts = find_contacts,
    .wake_touched = wake_touched,
    .add_contacts = add_contacts,
    .update_manifolds = update_manifolds,
    .solve = rules1::solve,
    .store_impulses = store_impulses,
    .report_hits = rules1::apply_restitution,
    .find_impacts = find_impacts,
    .deflect_sunk_bodies = deflect_sunk_bodies,
    .resolve_impacts = rules1::resolve_impacts,
    .move_bodies = move_bodies,
    .break_joints = break_joints,
    .update_sensors = update_sensors,
    .sleep_islands = sleep_unreported,
};

constexpr Tolerances tolerances_1{
    .contact_margin = to<20>(0.02_fx),
    .aabb_margin = to<20>(0.02_fx) / 2 + to<20>(0.0002_fx),
    .min_reuse_distance = to<20>(0.0005_fx),
    .max_reuse_distance = to<20>(0.05_fx),
    .warm_start_cosine = to<30>(0.875_fx),
    .touch_gap = to<20>(0.001_fx),
    .release_gap = to<20>(0.005_fx),
    .one_way_cosine = to<30>(0.5_fx),
    .one_way_depth = to<20>(0.02_fx),
    .sensor_overlap = to<20>(0.0002_fx) * 2,
    .wake_distance = to<20>(0.1_fx),
    .sleep_speed = to<20>(0.05_fx),
    .sleep_time = 0.5_fx,
    .island_interval = 8,
};

}  // namespace

constinit const Rules rules_1{
    .number = 1,
    .tolerances = tolerances_1,
    .make_timing = make_timing,
    .mass = &mass_formulas,
    .joints = &rules1::joint_formulas,
    .narrow_phase = &rules1::narrow_phase,
    .stages = &stages_1,
    .casts = &rules1::casts,
    .distances = &distance_queries,
    .character = &rules1::character_controller,
    .note_static_edit = rules1::note_static_edit,
};

}  // namespace instep::physics
