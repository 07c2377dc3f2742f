#pragma once

#include "step/stages.hpp"

// The algorithms of rules 1 that later rules have superseded. Their results are final.
namespace instep::physics::rules1 {

void apply_restitution(const ReportHits& stage);
void resolve_impacts(const ResolveImpacts& stage);

}  // namespace instep::physics::rules1
