#include "step/pairs.hpp"

#include "step/step_data.hpp"
#include "world/proxies.hpp"
#include "world/shape_pair.hpp"

#include <utility>

namespace instep::physics {
namespace {

/// A shape's proxy, or `none` if its body is not awake. A long list of proxies is slower to walk than the
/// tree.
std::uint32_t proxy_of(const BodySet& bodies, const BroadPhase& broad, std::uint32_t shape) {
    constexpr std::uint32_t max_walk = 128;
    const BodySlot& body = bodies.owner_of(shape);
    std::uint32_t proxy = bodies.sims[body.awake].first_proxy;
    if (proxy != none && body.shape_count > max_walk) {
        broad.query_awake(bodies.placed(bodies.shapes[shape]).aabb(), [&](const Entry& entry) {
            proxy = broad.proxies[entry.id].shape == shape ? entry.id : proxy;
        });
    }
    while (proxy != none && broad.proxies[proxy].shape != shape) {
        proxy = broad.proxies[proxy].next;
    }
    return proxy;
}

}  // namespace

void enlarge_proxies(const Tolerances& tolerances, const BodySet& bodies,
                     const std::vector<Displacement>& displacements, BroadPhase& broad,
                     std::vector<Aabb>& swept_aabbs, Workers& workers, BroadPhase::Scratch& scratch) {
    swept_aabbs.resize(broad.proxies.size());
    const auto enlarge = [&](Range range, std::vector<std::uint32_t>& enlarged) {
        const Length margin = tolerances.aabb_margin;
        select(range, enlarged, [&](std::uint32_t index) {
            const Proxy& proxy = broad.proxies[index];
            if (proxy.shape == none) {
                swept_aabbs[index] = {};
                return false;
            }
            const Displacement& displacement = displacements[proxy.body];
            const Aabb swept =
                swept_aabb(margin, proxy.aabb, displacement, bodies.sims[proxy.body].max_extent);
            swept_aabbs[index] = swept;
            return broad.stage_enlarge(index, swept, displacement.translation);
        });
    };
    scratch.enlarged.clear();
    for (const auto& part :
         workers.for_each(broad.proxies.size(), 2 * body_grain, scratch.indices, enlarge)) {
        append(scratch.enlarged, part);
    }
    broad.commit_enlarged(scratch.enlarged);
}

void find_pairs(const Rules& rules, const BodySet& bodies, const JointSet& joints, BroadPhase& broad,
                Workers& workers, BroadPhase::Scratch& scratch) {
    constexpr std::size_t pairs_per_proxy = 16;
    const std::size_t capacity = rules.limits_pairs ? pairs_per_proxy * broad.proxies.size() +
                                                          2 * std::size_t{limits::max_crowded_pairs}
                                                    : ~std::size_t{0};
    broad.find_pairs(workers, scratch, capacity, [&](std::uint32_t one, std::uint32_t other) {
        return relation_of(bodies, joints, one, other);
    });
}

CandidatePair candidate_for(const Tolerances& tolerances, const BodySet& bodies, const BroadPhase& broad,
                            std::uint32_t one, std::uint32_t other) {
    std::uint32_t proxy = proxy_of(bodies, broad, one);
    std::uint32_t other_proxy = proxy_of(bodies, broad, other);
    if (proxy == none) {
        std::swap(proxy, other_proxy);
        std::swap(one, other);
    }
    return other_proxy != none
               ? CandidatePair{proxy, other_proxy, {}}
               : CandidatePair{proxy, other, resting_aabb(tolerances, bodies.placed(bodies.shapes[other]))};
}

}  // namespace instep::physics
