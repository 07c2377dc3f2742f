#pragma once

#include "world/model.hpp"

// Keeps the broad phase in step with the shapes. An awake shape has a proxy; any other is in a resting index.
namespace instep::physics {

/// The box under which a static or sleeping shape is indexed.
inline Aabb resting_aabb(const Tolerances& tolerances, const PlacedHull& placed) {
    return placed.aabb().grown(tolerances.aabb_margin);
}

/// The box around all that a shape passes in a tick, given its box at the start.
inline Aabb swept_aabb(Length margin, const Aabb& aabb, const Displacement& displacement, Length max_extent) {
    return aabb.swept(margin + displacement.arc_length(max_extent), displacement.translation);
}

/// Gives a shape of an awake body a proxy, which the caller is to enter into the body's list before `next`.
std::uint32_t add_proxy(const BodySet& bodies, BroadPhase& broad, std::uint32_t shape,
                        std::uint32_t next = none);
/// Makes a proxy follow a shift of its body's centre of mass. It must have been added since the last search
/// for pairs.
void refresh_proxy(const BodySet& bodies, BroadPhase& broad, std::uint32_t proxy, std::uint32_t next);

void add_proxies(BodySet& bodies, BroadPhase& broad, std::uint32_t awake_index);
void remove_proxies(BodySet& bodies, BroadPhase& broad, std::uint32_t awake_index);

/// Enters a shape of a static or sleeping body into its index.
void index_resting(Model& model, std::uint32_t shape);
/// Takes it out again. Neither it nor its body may have changed meanwhile.
void unindex_resting(Model& model, std::uint32_t shape);

}  // namespace instep::physics
