// Rules 2: the code as it stands outside the folders of older rules.
#include "character/controller.hpp"
#include "query/queries.hpp"
#include "rules/known_rules.hpp"
#include "step/narrow_phase.hpp"
#include "step/stages.hpp"
#include "world/mass.hpp"
#include "world/static_edits.hpp"

namespace instep::physics {
namespace {

constexpr Stages stages_2{
    .absorb_edits = absorb_edits,
    .predict = predict,
    .limit_contacts = limit_contacts,
    .find_contacts = find_contacts,
    .wake_touched = wake_touched,
    .find_skimming_bodies = find_skimming_bodies,
    .add_contacts = add_contacts,
    .update_manifolds = update_manifolds,
    .defer_impacts = defer_impacts,
    .solve = solve,
    .store_impulses = store_impulses,
    .report_hits = report_hits,
    .apply_bounces = apply_bounces,
    .find_impacts = find_impacts,
    .deflect_sunk_bodies = deflect_sunk_bodies,
    .resolve_impacts = resolve_impacts,
    .sweep_sensors = sweep_sensors,
    .move_bodies = move_bodies,
    .break_joints = break_joints,
    .limit_overlaps = limit_overlaps,
    .update_sensors = update_sensors,
    .sleep_islands = sleep_islands,
};

constexpr Tolerances tolerances_2{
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

constinit const Rules rules_2{
    .number = 2,
    .tolerances = tolerances_2,
    .make_timing = make_timing,
    .mass = &mass_formulas,
    .joints = &joint_formulas,
    .narrow_phase = &narrow_phase,
    .stages = &stages_2,
    .casts = &casts,
    .distances = &distance_queries,
    .character = &character_controller,
    .stop_on_hit = true,
    .note_static_edit = note_static_edit,
    .limits_pairs = true,
    .rolling_resistance = true,
    .body_options = true,
};

}  // namespace instep::physics
