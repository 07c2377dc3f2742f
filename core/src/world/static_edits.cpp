#include "world/static_edits.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

void mark_bodies_near(Model& model, const Aabb& aabb) {
    BodySet& bodies = model.bodies;
    model.broad.query_awake(aabb.grown(model.config.tolerances().aabb_margin), [&](const Entry& entry) {
        const Proxy& proxy = model.broad.proxies[entry.id];
        // The fat box is a cache, so the shape itself decides.
        if (bodies.placed(bodies.shapes[proxy.shape]).aabb().overlaps(aabb)) {
            bodies.awake[proxy.body].edited = 1;
        }
    });
}

}  // namespace

void note_static_edit(Model& model, std::span<const std::uint32_t> shapes) {
    PendingEdits& pending = model.pending;
    for (const std::uint32_t shape : shapes) {
        const Aabb aabb = model.bodies.placed(model.bodies.shapes[shape]).aabb();
        mark_bodies_near(model, aabb.grown(model.config.tolerances().wake_distance));
        pending.edited_statics.push_back(shape);
    }
    pending.bodies_edited = true;
    // However many edits come between two steps, the list stays in proportion to the shapes.
    if (pending.edited_statics.size() > 2 * std::size_t{model.bodies.shapes.size()}) {
        sort_static_edits(pending);
    }
}

void sort_static_edits(PendingEdits& pending) {
    std::ranges::sort(pending.edited_statics);
    drop_repeats(pending.edited_statics, [](std::uint32_t shape) { return shape; });
}

}  // namespace instep::physics
