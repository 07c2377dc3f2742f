#pragma once

#include "character/controller.hpp"
#include "query/queries.hpp"
#include "step/narrow_phase.hpp"
#include "step/stages.hpp"

// The algorithms of rules 1 that later rules have superseded. Their results are final.
namespace instep::physics::rules1 {

extern const JointFormulas joint_formulas;
void solve(const Solve& stage);

void apply_restitution(const ReportHits& stage);
void resolve_impacts(const ResolveImpacts& stage);
extern const NarrowPhase narrow_phase;
extern const Casts casts;
void note_static_edit(Model& model, std::span<const std::uint32_t> shapes);
extern const CharacterController character_controller;

}  // namespace instep::physics::rules1
