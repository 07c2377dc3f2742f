#include "world/residence.hpp"

#include "world/build.hpp"
#include "world/joint_list.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

/// 1 / (1 + damping / tick rate).
Packed<30> kept_share(Fixed damping, const Timing& timing) {
    return pack(damping == 0 ? whole_ratio
                             : quotient<30>(whole<16>(timing.tick_rate),
                                            whole<16>(timing.tick_rate) + exact(damping)));
}

void sync_joints(Engine& engine, std::uint32_t body) {
    if (engine.bodies[body].joint_count > 0) {
        for (const std::uint32_t joint : engine.joints_of(body)) {
            sync_joint(engine, joint);
        }
    }
}

/// Adds the sleeping bodies that have a shape in an extent to a list, in order.
void list_sleepers(const Engine& engine, const Extent& extent, std::vector<std::uint32_t>& bodies) {
    const std::size_t first = bodies.size();
    engine.broad.sleepers.query(extent, [&](const Entry& entry) {
        const ShapeSlot& shape = engine.shapes[entry.id];
        if (shape.alive && engine.bodies[shape.body.index].island != none &&
            resting_extent(engine.placed(shape)).overlaps(extent)) {
            bodies.push_back(shape.body.index);
        }
    });
    std::sort(bodies.data() + first, bodies.data() + bodies.size());
}

/// Wakes the islands of these bodies, in order.
void wake_islands(Engine& engine, std::vector<std::uint32_t> bodies) {
    for (std::size_t next = 0; next < bodies.size(); ++next) {
        const std::uint32_t root = engine.bodies[bodies[next]].island;
        if (root == none) {
            continue;
        }
        const std::shared_ptr<const Island> island = std::move(engine.bodies.edit(root).members);
        for (const std::uint32_t member : island->bodies) {
            engine.bodies.edit(member).island = none;
            enter_awake(engine, member);
            add_proxies(engine, engine.bodies[member].awake);
            engine.broad.sleepers.retire(engine.bodies[member].shape_count);
        }
        for (const std::uint32_t member : island->bodies) {
            sync_joints(engine, member);
        }
        engine.arrivals.insert(engine.arrivals.end(), island->contacts.begin(), island->contacts.end());
        // A body that was made asleep has no contacts to tell what rests on it.
        if (island->contacts.empty()) {
            for (const std::uint32_t shape : engine.shapes_of(root)) {
                list_sleepers(engine, resting_extent(engine.placed(engine.shapes[shape])), bodies);
            }
        }
    }
}

void wake_around(Engine& engine, const Extent& extent) {
    std::vector<std::uint32_t> bodies;
    list_sleepers(engine, extent.grown(wake_distance), bodies);
    wake_islands(engine, std::move(bodies));
}

void move_awake(Engine& engine, std::uint32_t from, std::uint32_t onto) {
    engine.awake[onto] = engine.awake[from];
    engine.cached[onto] = engine.cached[from];
    const std::uint32_t body = engine.awake[onto].slot;
    engine.bodies.edit(body).awake = onto;
    for (std::uint32_t proxy = engine.cached[onto].first_proxy; proxy != none;
         proxy = engine.broad.proxies[proxy].next) {
        engine.broad.proxies[proxy].body = onto;
    }
    engine.for_each_joint(body, [&](std::uint32_t, const JointSlot& joint) {
        JointLink& link = engine.joint_links.edit(joint.awake);
        (joint.end_of(body) == 0 ? link.body_a : link.body_b) = onto;
    });
}

}  // namespace

void wake(Engine& engine, std::uint32_t body) {
    if (engine.bodies[body].island != none) {
        wake_islands(engine, {body});
    }
    engine.awake[engine.bodies[body].awake].still = 0;
}

void enter_awake(Engine& engine, std::uint32_t body) {
    BodySlot& slot = engine.bodies.edit(body);
    slot.awake = static_cast<std::uint32_t>(engine.awake.size());
    engine.awake.push_back({.motion = std::exchange(slot.rest, {}), .slot = body});
    engine.cached.emplace_back();
    refresh_cache(engine, slot.awake);
}

void leave_awake(Engine& engine, std::uint32_t body) {
    BodySlot& slot = engine.bodies.edit(body);
    const std::uint32_t place = std::exchange(slot.awake, 0);
    remove_proxies(engine, place);
    slot.rest = {engine.awake[place].motion.center, engine.awake[place].motion.angle};
    slot.rest_rotation = Rotation::from(slot.rest.angle);
    engine.awake[place] = {.edited = 1};
}

void close_gaps(Engine& engine) {
    std::vector<std::uint32_t>& places = engine.scratch.places;
    const auto before = static_cast<std::uint32_t>(engine.awake.size());
    places.resize(before);
    std::uint32_t count = before;
    for (std::uint32_t place = 1; place < count; ++place) {
        while (count > place && engine.awake[place].slot == none) {
            --count;
            if (count > place && engine.awake[count].slot != none) {
                move_awake(engine, count, place);
                places[count] = place;
            }
        }
    }
    if (count == before) {
        return;
    }
    engine.awake.resize(count);
    engine.cached.resize(count);
    for (std::size_t i = 0; i < engine.links.size(); ++i) {
        ContactLink& link = engine.links[i];
        if (link.body_a < count && link.body_b < count) {
            continue;
        }
        link.body_a = link.body_a < count ? link.body_a : places[link.body_a];
        link.body_b = link.body_b < count ? link.body_b : places[link.body_b];
        if (!overflows(engine.contacts[i].colour)) {
            Batch& batch = engine.colours[engine.contacts[i].colour].batch_of(link.lane);
            batch.body_a[link.lane % batch_width] = link.body_a;
            batch.body_b[link.lane % batch_width] = link.body_b;
        }
    }
    if (engine.broad.sparse()) {
        engine.broad.clear_awake();
        for (std::uint32_t place = 1; place < count; ++place) {
            engine.cached[place].first_proxy = none;
            add_proxies(engine, place);
        }
    }
}

void put_to_sleep(Engine& engine, Island island) {
    const std::uint32_t root = island.bodies.front();
    for (const std::uint32_t body : island.bodies) {
        leave_awake(engine, body);
        engine.bodies.edit(body).island = root;
    }
    for (const std::uint32_t body : island.bodies) {
        sync_joints(engine, body);
        engine.for_each_shape(engine.bodies[body],
                              [&](std::uint32_t shape, const ShapeSlot&) { index_resting(engine, shape); });
    }
    engine.bodies.edit(root).members = std::make_shared<const Island>(std::move(island));
}

void refresh_cache(Engine& engine, std::uint32_t place) {
    const BodySlot& body = engine.bodies[engine.awake[place].slot];
    const Timing& timing = engine.timing;
    BodyCache& cache = engine.cached[place];
    cache.rotation = Rotation::from(engine.awake[place].motion.angle);
    cache.inertia = body.build.inertia;
    cache.dynamic = body.is_dynamic();
    const WideVec2 pull = WideVec2(engine.settings.gravity) * (cache.dynamic ? body.gravity_scale : 0);
    const auto per_tick = [&](Wide acceleration) {
        return pack(to_mirrored<20>(exact(acceleration / timing.tick_rate)));
    };
    cache.gravity = {per_tick(pull.x), per_tick(pull.y)};
    cache.linear_keep = kept_share(cache.dynamic ? body.linear_damping : 0, timing);
    cache.angular_keep = kept_share(cache.dynamic ? body.angular_damping : 0, timing);
    // Turning changes nothing for a wheel or a ball, so it need not be followed from tick to tick.
    const bool round = body.build.swing.raw == 0 && body.longest_arm < limits::min_size;
    const Speed fastest_turn = round ? to<20>(limits::max_angular_speed) : timing.fastest_turn;
    cache.fastest_spin = pack(min(to<20>(limits::max_speed), scaled(fastest_turn, cache.inertia.rim)));
    cache.can_sleep = engine.settings.sleep && body.can_sleep;
    cache.swing = body.build.swing;
    cache.thickness = body.build.thickness;
    cache.bullet = body.bullet;
    cache.jointed = body.joint_count > 0;
}

void add_proxies(Engine& engine, std::uint32_t place) {
    const BodySlot& body = engine.bodies[engine.awake[place].slot];
    std::uint32_t& first = engine.cached[place].first_proxy;
    engine.for_each_shape(body, [&](std::uint32_t index, const ShapeSlot& shape) {
        const Path path = engine.path_of(shape, body);
        first = engine.broad.add({.tight = path.start().extent(),
                                  .arm = path.arm,
                                  .half = shape.hull.half,
                                  .radius = shape.hull.radius,
                                  .shape = index,
                                  .body = place,
                                  .next = first,
                                  .inert = shape.filter.category == 0 || shape.filter.mask == 0,
                                  .plain = body.is_dynamic() && !shape.sensor && shape.filter.group == 0 &&
                                           (shape.filter.category & shape.filter.mask & 1) != 0,
                                  .jointed = body.joint_count > 0});
    });
}

void remove_proxies(Engine& engine, std::uint32_t place) {
    for (std::uint32_t proxy = std::exchange(engine.cached[place].first_proxy, none); proxy != none;) {
        engine.broad.remove(std::exchange(proxy, engine.broad.proxies[proxy].next));
    }
}

void index_resting(Engine& engine, std::uint32_t shape) {
    const ShapeSlot& slot = engine.shapes[shape];
    const Extent extent = resting_extent(engine.placed(slot));
    (engine.bodies[slot.body.index].is_static() ? engine.broad.statics : engine.broad.sleepers)
        .add({extent, shape});
    engine.broad.disturb(extent);
}

void tidy_resting(Engine& engine, bool thorough) {
    const auto extent_if = [&](bool is_static) {
        return [&engine, is_static](std::uint32_t index) {
            const ShapeSlot& shape = engine.shapes[index];
            if (!shape.alive) {
                return Extent{};
            }
            const BodySlot& body = engine.bodies[shape.body.index];
            return body.awake == 0 && body.is_static() == is_static ? resting_extent(engine.placed(shape))
                                                                    : Extent{};
        };
    };
    engine.broad.statics.tidy(thorough, extent_if(true));
    engine.broad.sleepers.tidy(thorough, extent_if(false));
}

void unsettle_static(Engine& engine, std::uint32_t shape) {
    wake_around(engine, engine.placed(engine.shapes[shape]).extent());
    engine.broad.statics.retire(1);
    engine.statics_edited = true;
}

void settle_static(Engine& engine, std::uint32_t shape) {
    wake_around(engine, engine.placed(engine.shapes[shape]).extent());
    index_resting(engine, shape);
    tidy_resting(engine, /*thorough=*/false);
}

void begin_edit(Engine& engine, std::uint32_t body) {
    if (!engine.bodies[body].is_static()) {
        wake(engine, body);
        remove_proxies(engine, engine.bodies[body].awake);
        engine.any_edited = true;
        return;
    }
    for (const std::uint32_t shape : engine.shapes_of(body)) {
        unsettle_static(engine, shape);
    }
    for (const std::uint32_t joint : engine.joints_of(body)) {
        mark_edited(engine, engine.joints[joint].other_than(body));
    }
}

void end_edit(Engine& engine, std::uint32_t body) {
    const std::uint32_t place = engine.bodies[body].awake;
    if (place != 0) {
        engine.awake[place].edited = 1;
        engine.any_edited = true;
        refresh_cache(engine, place);
        add_proxies(engine, place);
        return;
    }
    for (const std::uint32_t shape : engine.shapes_of(body)) {
        settle_static(engine, shape);
    }
}

void mark_edited(Engine& engine, std::uint32_t body) {
    if (body != none && !engine.bodies[body].is_static()) {
        begin_edit(engine, body);
        end_edit(engine, body);
    }
}

void rebuild(Engine& engine, std::uint32_t body) {
    BodySlot& slot = engine.bodies.edit(body);
    Motion& motion = slot.awake != 0 ? engine.awake[slot.awake].motion : slot.rest;
    const Rotation rotation = Rotation::from(motion.angle);
    const Vector<32> before = turned<32>(rotation, exact(slot.build.center));
    slot.build = build_of(engine, slot);
    slot.longest_arm = 0;
    if (!slot.is_static()) {
        engine.for_each_joint(body, [&](std::uint32_t, const JointSlot& joint) {
            slot.longest_arm = max(slot.longest_arm, arm_length(joint, body, slot));
        });
        fit_rim(slot.build, slot);
    }
    const Vector<32> shift = turned<32>(rotation, exact(slot.build.center)) - before;
    motion.center = motion.center + shift;
    motion.velocity = to_vec2(
        bound(exact(motion.velocity) + to<16>(left_of(to<16>(shift)) * exact(motion.angular_velocity)),
              exact(limits::max_speed)));
}

}  // namespace instep::physics
