#include "step/neighbours.hpp"

#include <algorithm>

namespace instep::physics {

void Neighbours::begin(Model& model, Paths& paths) {
    model_ = &model;
    paths_ = &paths;
    indexed_ = 1;
}

void Neighbours::update(std::uint32_t body) {
    if (body < indexed_) {
        index_body(body);
    }
}

void Neighbours::index_body(std::uint32_t body) {
    BroadPhase& broad = model_->broad;
    const BodySim& sim = model_->bodies.sims[body];
    const Paths::Path& path = (*paths_)[body];
    const Displacement rest = paths_->rest(body, path.since);
    for (std::uint32_t index = sim.first_proxy; index != none; index = broad.proxies[index].next) {
        const Proxy& proxy = broad.proxies[index];
        const Aabb start =
            path.bends == 0 ? proxy.aabb : paths_->shape(proxy.shape, path.since).sweep.start().aabb();
        boxes_[index] = swept_aabb(model_->config.tolerances().aabb_margin, start, rest, sim.max_extent);
        broad.enlarge(index, boxes_[index], rest.translation);
    }
}

std::span<const Neighbours::Pair> Neighbours::find(std::uint32_t body, TickFraction time, Reach reach) {
    const BodySet& bodies = model_->bodies;
    const BroadPhase& broad = model_->broad;
    const Tolerances& tolerances = model_->config.tolerances();
    const bool bullet = (*paths_)[body].bullet;
    if (bullet) {
        boxes_.resize(broad.proxies.size());
        for (; indexed_ < bodies.awake_size(); ++indexed_) {
            index_body(indexed_);
        }
    }
    found_.clear();
    const BodySim& sim = bodies.sims[body];
    for (std::uint32_t index = sim.first_proxy; index != none; index = broad.proxies[index].next) {
        const std::uint32_t own = broad.proxies[index].shape;
        const Sweep sweep = paths_->shape(own, time).sweep;
        const Aabb box =
            swept_aabb(tolerances.aabb_margin, sweep.start().aabb(),
                       reach == Reach::now ? Displacement{} : sweep.displacement, sim.max_extent);
        const auto keep = [&](std::uint32_t other) {
            const Relation relation = relation_of(bodies, model_->joints, own, other);
            if (relation != Relation::ignore) {
                found_.push_back({own, other, relation});
            }
        };
        // An index may still list a shape where it once was.
        const auto keep_resting = [&](const Entry& entry) {
            const ShapeSlot& shape = bodies.shapes[entry.id];
            if (shape.alive && bodies.owner_of(entry.id).awake == 0 &&
                (bullet || bodies.owner_of(entry.id).is_static()) &&
                resting_aabb(tolerances, bodies.placed(shape)).overlaps(box)) {
                keep(entry.id);
            }
        };
        broad.statics.query(box, keep_resting);
        if (bullet) {
            broad.query_sleepers(box, index, keep_resting);
            broad.query_awake(box, index, [&](const Entry& entry) {
                if (const std::uint32_t shape = broad.proxies[entry.id].shape;
                    shape != none && boxes_[entry.id].overlaps(box)) {
                    keep(shape);
                }
            });
        }
    }
    const auto key = [](const Pair& pair) { return (std::uint64_t{pair.own} << 32) | pair.other; };
    std::ranges::sort(found_, {}, key);
    drop_repeats(found_, key);
    return found_;
}

}  // namespace instep::physics
