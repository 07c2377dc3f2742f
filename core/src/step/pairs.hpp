#pragma once

#include "world/engine.hpp"

// What a step asks of the broad phase.
namespace instep::physics {

/// Works out where each proxy passes on its body's stride, and makes its loose extent hold that.
void cover_strides(Engine& engine);

/// Brings the broad phase's pairs up to date.
void find_pairs(Engine& engine);

/// Hands a pair whose contact has ended back to the broad phase.
void remember_pair(Engine& engine, std::uint32_t one, std::uint32_t other);

inline std::uint32_t other_shape(const Engine& engine, const Candidate& pair) {
    return pair.both_awake() ? engine.broad.proxies[pair.other].shape : pair.other;
}

/// Wakes a shape's body if it sleeps, and returns its place among the awake ones; 0 if it is static.
std::uint32_t rouse(Engine& engine, std::uint32_t shape);

}  // namespace instep::physics
