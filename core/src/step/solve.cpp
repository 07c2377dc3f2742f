// The substeps, and what is read from the contacts after them.
#include "collision/tolerances.hpp"
#include "solver/impact.hpp"
#include "step/hits.hpp"
#include "step/stages.hpp"

namespace instep::physics {
namespace {

void run_colours(Engine& engine, void (*kernel)(const Pass&)) {
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        std::vector<Batch>& batches = engine.colours[colour].batches();
        if (!batches.empty()) {
            kernel({batches.data(), batches.size(), engine.scratch.velocities.data(),
                    engine.scratch.moved.data(),
                    colour < first_firm_colour ? engine.timing.yielding : engine.timing.firm});
        }
    }
}

JointPass begin_joints(Engine& engine) {
    Scratch& scratch = engine.scratch;
    const std::uint32_t count = engine.joint_links.size();
    const std::size_t bodies = count == 0 ? 1 : engine.awake.size();
    scratch.loads.clear();
    scratch.schedule.begin(bodies);
    for (std::uint32_t place = 0; place < count; ++place) {
        const JointLink& link = engine.joint_links[place];
        scratch.schedule.add(link);
        if (link.breakable) {
            scratch.loads.push_back({place, {}});
        }
    }
    scratch.schedule.arrange();
    for (std::uint32_t place = 0; place < count; ++place) {
        scratch.schedule.load(place, engine.awake_joints[place].impulses);
    }
    scratch.joint_places.resize(bodies);
    scratch.joint_axes.resize(bodies);
    scratch.joint_axes[0] = {{Rotation{}.cos_raw}, {}, {}, {}};
    const std::span batches = scratch.schedule.batches();
    return {batches.data(),
            batches.size(),
            scratch.velocities.data(),
            scratch.joint_places.data(),
            scratch.joint_axes.data(),
            engine.timing.joint,
            pack(Q<0>{engine.timing.rate}),
            pack(max_joint_impulse / engine.timing.rate)};
}

/// Works out where the jointed bodies are after the substeps so far.
void place_jointed_bodies(Engine& engine) {
    Scratch& scratch = engine.scratch;
    const Q<32> substep = engine.timing.substep;
    const Q<36> turns_per_radian = to<36>(engine.timing.turns_per_metre);
    for (std::size_t place = 1; place < scratch.joint_places.size(); ++place) {
        const BodyCache& cache = engine.cached[place];
        if (cache.jointed) {
            const Pose& pose = scratch.poses[place];
            const std::array<Speed, 4>& sum = scratch.drifts[place].sum;
            const PackedVector<20> center = wrap(pose.center + to<20>(Vector<20>{sum[0], sum[1]} * substep));
            const Angle angle =
                pose.angle + angle_of(to<32>(to<24>(sum[2] * cache.inertia.per_rim) * turns_per_radian));
            const Rotation rotation = angle == pose.angle ? cache.rotation : Rotation::from(angle);
            scratch.joint_places[place] = {center.x, center.y, {wrap(turns_of(angle)).raw}, {}};
            scratch.joint_axes[place] = {{rotation.cos_raw}, {rotation.sin_raw}, {}, {}};
        }
    }
}

/// The substeps' velocities are summed and divided once, so that no rounded time step adds up.
void measure_strides(Engine& engine) {
    Scratch& scratch = engine.scratch;
    const Timing& timing = engine.timing;
    const auto way = [&](Speed sum) { return to<32>(sum) / timing.rate; };
    scratch.travels.resize(engine.awake.size());
    scratch.fast_bodies.clear();
    for (std::uint32_t place = 1; place < engine.awake.size(); ++place) {
        const BodyCache& cache = engine.cached[place];
        const std::array<Speed, 4>& sum = scratch.drifts[place].sum;
        const Vector<32> travel{way(sum[0]), way(sum[1])};
        const Stride stride{to<20>(travel), timing.turn(sum[2], cache.inertia.rim)};
        scratch.travels[place] = travel;
        scratch.strides[place] = stride;
        if (is_fast(cache, stride)) {
            scratch.fast_bodies.push_back(place);
        }
    }
}

/// What gravity and forces added to a point's closing speed while its gap closed: the tick's gain, times the
/// share of the tick that it took.
Speed gained_on_the_way(const Engine& engine, const ContactState& contact, const ContactLink& link,
                        std::size_t point, Speed closing) {
    const Scratch& scratch = engine.scratch;
    const Speed gain = along(contact.normal, scratch.drifts[link.body_b].gain.linear() -
                                                 scratch.drifts[link.body_a].gain.linear()) *
                       engine.timing.substeps;
    const Length closed = -link.opening(
        contact.normal, point, departure_of(scratch.strides[link.body_a], scratch.strides[link.body_b]));
    const Q<20> share = quotient<20>(closed * engine.timing.tick_rate, max(closing + gain / 2, Speed{1}));
    return max(to<20>(gain * min(max(share, Q<20>{}), whole<20>(1))), -closing);
}

/// Reports and bounces a contact that pushed, going by how fast its points closed before they met.
void follow_up(Engine& engine, ContactState& contact, const ContactLink& link, Speed slowest) {
    Scratch& scratch = engine.scratch;
    const Inertia& a = engine.cached[link.body_a].inertia;
    const Inertia& b = engine.cached[link.body_b].inertia;
    const auto closing_at = [&](std::size_t point) {
        return closing_speed(contact, link, point, scratch.initial[link.body_a], scratch.initial[link.body_b],
                             a, b);
    };
    std::array closing{closing_at(0), closing_at(contact.count - 1)};
    if (max(closing[0], closing[1]) < slowest) {
        return;
    }
    for (std::size_t point = 0; point < 2; ++point) {
        if (engine.colours[contact.colour].batch_of(link.lane).total[point][link.lane % batch_width].raw ==
            0) {
            closing[point] = {};
        } else if (closing[point] > Speed{}) {
            closing[point] = closing[point] + gained_on_the_way(engine, contact, link, point, closing[point]);
        }
    }
    report_hit(engine, contact, link, closing);
    const Speed threshold = to<20>(engine.settings.bounce_speed);
    if (link.restitution > 0 && max(closing[0], closing[1]) > threshold) {
        add_to_total(contact, Impact(contact, link, a, b)
                                  .bounce(scratch.velocities[link.body_a], scratch.velocities[link.body_b],
                                          closing, threshold));
    }
}

/// Adds this substep's impulses to the means by which joints break.
void note_loads(Engine& engine) {
    for (JointLoad& load : engine.scratch.loads) {
        const StoredImpulses now = engine.scratch.schedule.impulses(load.place);
        for (const auto part :
             {&StoredImpulses::x, &StoredImpulses::y, &StoredImpulses::angle, &StoredImpulses::spring,
              &StoredImpulses::motor, &StoredImpulses::lower, &StoredImpulses::upper}) {
            load.mean.*part = wrap(load.mean.*part + now.*part / engine.timing.substeps);
        }
    }
}

}  // namespace

void solve(Engine& engine) {
    Scratch& scratch = engine.scratch;
    const Kernels& kernels = *engine.kernels;
    const std::size_t count = engine.awake.size();
    scratch.moved.resize(count);
    const JointPass joints = begin_joints(engine);

    for (std::int64_t substep = 0; substep < engine.timing.substeps; ++substep) {
        kernels.accelerate(scratch.velocities.data(), scratch.drifts.data(), count);
        place_jointed_bodies(engine);
        if (substep == 0) {
            kernels.warm_start_joints(joints);
            run_colours(engine, kernels.warm_start);
        }
        kernels.solve_joints(joints, /*moved=*/substep > 0);
        run_colours(engine, kernels.solve);
        kernels.advance(scratch.velocities.data(), scratch.drifts.data(), scratch.moved.data(), count);
        kernels.relax_joints(joints);
        note_loads(engine);
        run_colours(engine, kernels.relax);
    }

    for (std::size_t place = 0; place < engine.awake_joints.size(); ++place) {
        engine.awake_joints[place].impulses = scratch.schedule.impulses(place);
    }
    measure_strides(engine);
}

void finish_contacts(Engine& engine) {
    const Timing& timing = engine.timing;
    const Pose* const poses = engine.scratch.poses.data();
    const std::array<Length, 2> touching_within{touch_gap * timing.rate, release_gap * timing.rate};
    const Speed slowest = to<20>(min(engine.settings.hit_speed, engine.settings.bounce_speed));
    const Length least_pace = slowest / (2 * timing.tick_rate);

    std::vector<std::uint32_t>& lively = engine.scratch.indices;
    lively.resize(std::max(lively.size(), engine.contacts.size()));
    std::size_t count = 0;

    for (std::uint32_t index = 0; index < engine.contacts.size(); ++index) {
        ContactState& contact = engine.contacts[index];
        const ContactLink& link = engine.links[index];
        const Batch& batch = engine.colours[contact.colour].batch_of(link.lane);
        const std::size_t lane = link.lane % batch_width;
        contact.impulses = {batch.impulses[0][lane], batch.impulses[1][lane]};
        contact.friction_impulse = batch.impulses[tangent_row][lane];
        contact.total = wrap(batch.total[0][lane] + batch.total[1][lane]);

        // The conditions are joined without branches, which could not be predicted.
        const unsigned pushed = contact.total.raw != 0 ? 1 : 0;
        const Length clearance = min(batch.clearance[0][lane], batch.clearance[contact.count - 1][lane]);
        const unsigned touching = pushed | (clearance <= touching_within[contact.touching] ? 1 : 0);
        if (touching != contact.touching) {
            contact.touching = static_cast<std::uint8_t>(touching);
            (touching != 0 ? engine.events.contact_begin : engine.events.contact_end)
                .push_back(engine.pair_of(contact));
        }
        if (contact.colour >= first_firm_colour &&
            -clearance > deep_overlap(engine.cached[link.body_a].thickness) * timing.rate) {
            engine.scratch.fast_bodies.push_back(link.body_a);
        }
        lively[count] = index;
        count += pushed & (poses[link.body_a].pace + poses[link.body_b].pace > least_pace ? 1 : 0);
    }
    for (const std::uint32_t index : std::span(lively).first(count)) {
        follow_up(engine, engine.contacts[index], engine.links[index], slowest);
    }
}

}  // namespace instep::physics
