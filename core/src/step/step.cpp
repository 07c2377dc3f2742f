#include "step/contact_array.hpp"
#include "step/stages.hpp"
#include "world/joint_list.hpp"
#include "world/residence.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace instep::physics {
namespace {

void clear(Events& events) {
    const auto empty = [](std::string_view /*name*/, auto& list) { list.clear(); };
    Events::fields(events, empty);
}

std::uint64_t key_of(const ShapePair& pair) {
    return pair_key(pair.shape_a.index, pair.shape_b.index);
}

/// Most events come in order, but several stages add to each list.
template <class Event, class Key>
void put_in_order(std::vector<Event>& events, const Key& key) {
    if (!std::ranges::is_sorted(events, {}, key)) {
        std::ranges::sort(events, {}, key);
    }
}

void order_events(Events& events) {
    put_in_order(events.contact_begin, key_of);
    put_in_order(events.contact_end, key_of);
    put_in_order(events.hits, [](const HitEvent& hit) {
        return std::tuple(key_of(hit.pair), hit.speed, hit.point.x, hit.point.y, hit.normal.x, hit.normal.y);
    });
    put_in_order(events.out_of_range, [](BodyId id) { return id.index; });
}

}  // namespace

void absorb_edits(Engine& engine) {
    if (engine.any_edited || engine.statics_edited || !engine.arrivals.empty()) {
        withdraw_edited_contacts(engine);
        admit_contacts(engine);
        for (std::uint32_t place = 0; place < engine.joint_links.size(); ++place) {
            const JointLink& link = engine.joint_links[place];
            if ((engine.awake[link.body_a].edited | engine.awake[link.body_b].edited) != 0) {
                const JointLink fresh = link_of(engine, engine.joints[engine.awake_joints[place].slot]);
                engine.joint_links.edit(place) = fresh;
            }
        }
        close_gaps(engine);
        for (AwakeBody& body : engine.awake) {
            body.edited = 0;
        }
    }
    engine.scratch.statics_were_edited = std::exchange(engine.statics_edited, false);
    engine.any_edited = false;
    tidy_resting(engine, /*thorough=*/true);
}

void step(Engine& engine) {
    clear(engine.events);
    engine.scratch.suspects.clear();
    absorb_edits(engine);
    predict(engine, 0);
    update_contacts(engine);
    for (const std::uint32_t shape : engine.removed_shapes) {
        engine.shapes.release(shape);
    }
    engine.removed_shapes.clear();

    solve(engine);
    finish_contacts(engine);
    sweep_fast_bodies(engine);
    const bool drowsy = move_bodies(engine);
    break_joints(engine);
    update_sensors(engine);
    if (drowsy) {
        update_sleep(engine);
    }
    order_events(engine.events);
    ++engine.tick;
}

}  // namespace instep::physics
