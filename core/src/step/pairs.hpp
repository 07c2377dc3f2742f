#pragma once

#include "world/model.hpp"

// What a step asks of the broad phase. That is a cache, so none of this belongs to a version of the rules.
namespace instep::physics {

/// Works out the box that each proxy sweeps on its body's displacement, and makes its fat box contain that.
void enlarge_proxies(const Tolerances& tolerances, const BodySet& bodies,
                     const std::vector<Displacement>& displacements, BroadPhase& broad,
                     std::vector<Aabb>& swept_aabbs, Workers& workers, BroadPhase::Scratch& scratch);

/// Brings the broad phase's pairs up to date. Under rules that limit pairs, it gives up if there are very
/// many.
void find_pairs(const Rules& rules, const BodySet& bodies, const JointSet& joints, BroadPhase& broad,
                Workers& workers, BroadPhase::Scratch& scratch);

/// The pair to hand back to the broad phase when the contact of two shapes ends. One of them must be awake.
CandidatePair candidate_for(const Tolerances& tolerances, const BodySet& bodies, const BroadPhase& broad,
                            std::uint32_t one, std::uint32_t other);

inline std::uint32_t other_shape(const BroadPhase& broad, const CandidatePair& pair) {
    return pair.both_awake() ? broad.proxies[pair.other].shape : pair.other;
}

}  // namespace instep::physics
