#include "step/stages.hpp"
#include "world/awake_bodies.hpp"
#include "world/static_edits.hpp"

#include <algorithm>

namespace instep::physics {
namespace {

struct AbsorbScratch {
    std::vector<std::uint32_t> erased;
    std::vector<NewContact> woken;
    SortOrder order;
    std::vector<std::uint32_t> new_indices;
};

void withdraw_stale_contacts(const AbsorbEdits& stage, AbsorbScratch& scratch) {
    const std::vector<AwakeBody>& awake = stage.model.bodies.awake;
    const bool statics_edited = stage.model.pending.statics_edited;
    sort_static_edits(stage.model.pending);
    const std::vector<std::uint32_t>& edited_statics = stage.model.pending.edited_statics;
    stage.contacts.erase_if(scratch.erased, [&](const ContactState& contact, const ContactSim& sim) {
        const bool edited =
            awake[sim.body_a].edited != 0 ||
            (sim.body_b == 0 ? statics_edited || std::ranges::binary_search(edited_statics, contact.shape_b)
                             : awake[sim.body_b].edited != 0);
        if (sim.body_a != 0 && !edited) {
            return false;
        }
        if (sim.body_a != 0) {
            stage.contacts.release(contact, sim);
        }
        stage.stale_contacts.push_back(contact);
        return true;
    });
}

void refresh_edited_joints(const Config& config, const BodySet& bodies, JointSet& joints) {
    for (std::uint32_t index = 0; index < joints.sims.size(); ++index) {
        const JointSim& sim = joints.sims[index];
        if ((bodies.awake[sim.body_a].edited | bodies.awake[sim.body_b].edited) != 0) {
            joints.refresh_sim(config, bodies, joints.awake[index].slot);
        }
    }
}

}  // namespace

void absorb_edits(const AbsorbEdits& stage) {
    Model& model = stage.model;
    PendingEdits& pending = model.pending;
    if (pending.bodies_edited || pending.statics_edited || !pending.woken_contacts.empty()) {
        auto& scratch = stage.scratch.as<AbsorbScratch>();
        withdraw_stale_contacts(stage, scratch);
        stage.contacts.reclaim_colours(model.bodies, pending.statics_edited, pending.woken_contacts,
                                       scratch.woken, stage.stale_contacts, scratch.order);
        stage.contacts.insert(model.bodies, scratch.woken, scratch.order);
        refresh_edited_joints(model.config, model.bodies, model.joints);
        close_gaps(model, stage.contacts, scratch.new_indices);
        for (AwakeBody& body : model.bodies.awake) {
            body.edited = 0;
        }
    }
    pending.statics_edited = false;
    pending.edited_statics.clear();
    pending.bodies_edited = false;
}

}  // namespace instep::physics
