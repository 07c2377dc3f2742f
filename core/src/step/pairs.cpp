#include "step/pairs.hpp"

#include "step/encounter.hpp"

#include <utility>

namespace instep::physics {
namespace {

/// A shape's proxy, or `none` if its body is not awake.
std::uint32_t proxy_of(const Engine& engine, std::uint32_t shape) {
    std::uint32_t proxy = engine.cached[engine.bodies[engine.shapes[shape].body.index].awake].first_proxy;
    while (proxy != none && engine.broad.proxies[proxy].shape != shape) {
        proxy = engine.broad.proxies[proxy].next;
    }
    return proxy;
}

}  // namespace

void cover_strides(Engine& engine) {
    BroadPhase& broad = engine.broad;
    std::vector<Extent>& swept = engine.scratch.swept;
    swept.resize(broad.proxies.size());
    for (std::uint32_t index = 0; index < broad.proxies.size(); ++index) {
        const Proxy& proxy = broad.proxies[index];
        if (proxy.shape == none) {
            swept[index] = {};
            continue;
        }
        const Stride& stride = engine.scratch.strides[proxy.body];
        swept[index] = Party::swept_extent(proxy.tight, stride, engine.cached[proxy.body].swing);
        broad.cover(index, swept[index], stride.travel);
    }
}

void find_pairs(Engine& engine) {
    engine.broad.find_pairs(engine.scratch.broad, [&](std::uint32_t one, std::uint32_t other) {
        return relation_of(engine, one, other);
    });
}

void remember_pair(Engine& engine, std::uint32_t one, std::uint32_t other) {
    std::uint32_t proxy = proxy_of(engine, one);
    std::uint32_t other_proxy = proxy_of(engine, other);
    if (proxy == none) {
        std::swap(proxy, other_proxy);
        std::swap(one, other);
    }
    engine.broad.solid_pairs.push_back(
        other_proxy != none ? Candidate{proxy, other_proxy, {}}
                            : Candidate{proxy, other, resting_extent(engine.placed(engine.shapes[other]))});
}

std::uint32_t rouse(Engine& engine, std::uint32_t shape) {
    const std::uint32_t body = engine.shapes[shape].body.index;
    if (engine.bodies[body].island != none) {
        wake(engine, body);
    }
    return engine.bodies[body].awake;
}

}  // namespace instep::physics
