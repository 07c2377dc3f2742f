// The limit on contacts and sensor overlaps.
//
// Two shapes are a pair if they may collide (or one senses the other) and the boxes that they sweep overlap.
// A shape's pairs fall in two classes, by whether the other shape is dynamic. An awake shape with more than
// `limits::max_shape_pairs` in a class is crowded in that class. Every pair that has an uncrowded shape is
// kept. The other pairs share `limits::max_crowded_pairs`: first the class that is not dynamic, then by the
// crowded shape's index, then by the other's.
//
// The broad phase's lists are a cache, so they only show that no pair can be dropped. If they do not, the
// pairs are sought afresh from the state.
#include "step/pairs.hpp"
#include "step/stages.hpp"

#include <algorithm>
#include <utility>

namespace instep::physics {
namespace {

/// The classes of a shape's pairs, in the order in which they are served.
enum PairClass : std::uint8_t { with_fixed, with_dynamic };
constexpr std::array pair_classes{with_fixed, with_dynamic};

/// Finds the pairs of one relation from the state, and keeps those that the limit allows.
class PairSelection {
public:
    /// With `swept`, a shape's box holds its motion through the tick.
    PairSelection(const CollisionView& view, Relation relation, bool swept, std::size_t budget)
        : view_(&view), relation_(relation), budget_(budget), marks_(view.bodies.shapes.size()) {
        index_awake_shapes(swept);
        for (const PairClass kind : pair_classes) {
            for (const Entry& shape : awake_) {
                keep_if_uncrowded(shape, kind);
            }
        }
        for (const PairClass kind : pair_classes) {
            for (const Entry& shape : awake_) {
                if (!marks_[shape.id].served[kind]) {
                    serve_crowded(shape, kind);
                }
            }
        }
        std::ranges::sort(keys_);
    }

    /// Whether any pair was dropped.
    [[nodiscard]] bool exceeded() const { return exceeded_; }
    /// The keys of the pairs that were kept, ascending.
    [[nodiscard]] std::span<const std::uint64_t> keys() const { return keys_; }
    [[nodiscard]] bool keeps(std::uint64_t key) const { return std::ranges::binary_search(keys_, key); }
    /// Whether an awake shape was given all its pairs of a class.
    [[nodiscard]] bool served(std::uint32_t shape, PairClass kind) const {
        return marks_[shape].served[kind];
    }

    /// Adds the awake shapes that were not given all their pairs to a list that ascends.
    void report(std::vector<ShapeId>& crowded) const {
        for (const Entry& shape : awake_) {
            if (!served(shape.id, with_fixed) || !served(shape.id, with_dynamic)) {
                crowded.push_back(view_->bodies.shapes.id(shape.id));
            }
        }
        std::ranges::sort(crowded, {}, &ShapeId::index);
        drop_repeats(crowded, [](ShapeId id) { return id.index; });
    }

private:
    struct Mark {
        /// The last search that found the shape. The resting indices may yield one twice.
        std::uint32_t search = 0;
        std::array<bool, pair_classes.size()> served{};
    };

    [[nodiscard]] PairClass class_of(std::uint32_t shape) const {
        return view_->bodies.owner_of(shape).is_dynamic() ? with_dynamic : with_fixed;
    }

    void index_awake_shapes(bool swept) {
        for (const Proxy& proxy : view_->broad.proxies) {
            if (proxy.shape != none) {
                const SweptShape shape = SweptShape::at_rest(view_->bodies, proxy.shape);
                const Aabb aabb = shape.sweep.start().aabb();
                awake_.push_back(
                    {swept ? swept_aabb(view_->tolerances.aabb_margin, aabb, view_->displacements[proxy.body],
                                        shape.body->mass_data.max_extent)
                           : aabb,
                     proxy.shape});
            }
        }
        std::ranges::sort(awake_, {}, &Entry::id);
        // Sensors are kept apart, so that a search does not wade through a crowd of what it ignores.
        std::array<std::array<std::vector<Entry>, 2>, pair_classes.size()> entries;
        for (const Entry& shape : awake_) {
            const ShapeSlot& slot = view_->bodies.shapes[shape.id];
            if (slot.filter.category != 0 && slot.filter.mask != 0) {
                entries[class_of(shape.id)][slot.sensor ? 1 : 0].push_back(shape);
            }
        }
        for (const PairClass kind : pair_classes) {
            solids_[kind].build(entries[kind][0]);
            sensors_[kind].build(entries[kind][1]);
        }
    }

    [[nodiscard]] bool rests_at(const Entry& entry) const {
        const ShapeSlot& shape = view_->bodies.shapes[entry.id];
        return shape.alive && view_->bodies.owner_of(entry.id).awake == 0 &&
               resting_aabb(view_->tolerances, view_->bodies.placed(shape)) == entry.aabb;
    }

    /// Lists the other shapes of a shape's pairs in a class. Gives up, with false, once there are too many.
    bool list_partners(const Entry& shape, PairClass kind, std::size_t most) {
        partners_.clear();
        ++searches_;
        const auto visit_awake = [&](const Entry& other) {
            if (view_->relation(shape.id, other.id) == relation_ && class_of(other.id) == kind &&
                std::exchange(marks_[other.id].search, searches_) != searches_) {
                partners_.push_back(other.id);
            }
            return partners_.size() <= most;
        };
        const auto visit_resting = [&](const Entry& other) { return !rests_at(other) || visit_awake(other); };
        const bool sensor = view_->bodies.shapes[shape.id].sensor;
        if (sensor && relation_ == Relation::solid) {
            return true;
        }
        const Tree& awake = relation_ == Relation::sensing && !sensor ? sensors_[kind] : solids_[kind];
        const BroadPhase& broad = view_->broad;
        return awake.query_while(shape.aabb, visit_awake) &&
               (kind == with_dynamic || broad.statics.query_while(shape.aabb, visit_resting)) &&
               broad.sleepers.query_while(shape.aabb, visit_resting);
    }

    /// Takes the shapes that have kept their pair with this one already out of the list.
    void drop_served_partners(std::uint32_t shape) {
        const PairClass own = class_of(shape);
        std::erase_if(partners_, [&](std::uint32_t other) { return served(other, own); });
    }

    void keep_partners(std::uint32_t shape) {
        for (const std::uint32_t other : partners_) {
            keys_.push_back(pair_key(shape, other));
        }
    }

    void keep_if_uncrowded(const Entry& shape, PairClass kind) {
        if (list_partners(shape, kind, limits::max_shape_pairs)) {
            drop_served_partners(shape.id);
            keep_partners(shape.id);
            marks_[shape.id].served[kind] = true;
        }
    }

    void serve_crowded(const Entry& shape, PairClass kind) {
        if (exceeded_) {
            return;
        }
        list_partners(shape, kind, limits::max_shapes);
        drop_served_partners(shape.id);
        exceeded_ = partners_.size() > budget_;
        if (exceeded_) {
            std::ranges::sort(partners_);
            partners_.resize(budget_);
        }
        budget_ -= partners_.size();
        keep_partners(shape.id);
        marks_[shape.id].served[kind] = !exceeded_;
    }

    const CollisionView* view_;
    Relation relation_;
    std::size_t budget_;
    bool exceeded_ = false;
    /// The awake shapes with their boxes, by index; and the same in trees.
    std::vector<Entry> awake_;
    std::array<Tree, pair_classes.size()> solids_;
    std::array<Tree, pair_classes.size()> sensors_;
    /// By shape.
    std::vector<Mark> marks_;
    std::uint32_t searches_ = 0;
    std::vector<std::uint32_t> partners_;
    std::vector<std::uint64_t> keys_;
};

/// Whether a list that holds every pair, and perhaps more, leaves it open that some must be dropped.
/// `each_pair(visit)` calls `visit(awake shape, other shape, whether that is awake)` for each of `count`.
template <class EachPair>
bool may_exceed(const BodySet& bodies, std::size_t count, std::size_t budget, StageScratch& scratch,
                const EachPair& each_pair) {
    if (count <= budget) {
        return false;
    }
    auto& pairs_of = scratch.as<std::vector<std::uint32_t>>();
    pairs_of.resize(bodies.shapes.size());
    std::uint32_t most = 0;
    each_pair([&](std::uint32_t one, std::uint32_t other, bool both_awake) {
        most = std::max({most, ++pairs_of[one], both_awake ? ++pairs_of[other] : 0});
    });
    std::size_t crowded = 0;
    if (most > limits::max_shape_pairs) {
        each_pair([&](std::uint32_t one, std::uint32_t other, bool both_awake) {
            const std::uint32_t least = both_awake ? std::min(pairs_of[one], pairs_of[other]) : pairs_of[one];
            crowded += least > limits::max_shape_pairs ? 1 : 0;
        });
    }
    std::ranges::fill(pairs_of, 0U);
    return crowded > budget;
}

template <class Visit>
void for_each_listed(const BroadPhase& broad, const std::vector<CandidatePair>& pairs, const Visit& visit) {
    for (const CandidatePair& pair : pairs) {
        visit(broad.proxies[pair.proxy].shape, other_shape(broad, pair), pair.both_awake());
    }
}

/// Replaces a list of the broad phase, for this tick only.
template <class Wanted>
void list_selection(const CollisionView& view, const PairSelection& selection, BroadPhase& broad,
                    std::vector<CandidatePair>& pairs, const Wanted& wanted) {
    broad.forget_pairs();
    for (const std::uint64_t key : selection.keys()) {
        if (wanted(key)) {
            pairs.push_back(candidate_for(view.tolerances, view.bodies, broad,
                                          static_cast<std::uint32_t>(key >> 32),
                                          static_cast<std::uint32_t>(key)));
        }
    }
}

bool contacts_may_exceed(const LimitContacts& stage) {
    const ContactSet& contacts = stage.contacts;
    const std::size_t count =
        stage.broad.solid_pairs.size() + contacts.states.size() + stage.stale_contacts.size();
    return may_exceed(stage.view.bodies, count, limits::max_crowded_pairs, stage.scratch, [&](auto visit) {
        for_each_listed(stage.broad, stage.broad.solid_pairs, visit);
        for (std::size_t index = 0; index < contacts.states.size(); ++index) {
            const ContactState& contact = contacts.states[index];
            visit(contact.shape_a, contact.shape_b, contacts.sims[index].body_b != 0);
        }
        // Either shape of a stale contact may have stopped being awake.
        for (const ContactState& contact : stage.stale_contacts) {
            visit(contact.shape_a, contact.shape_b, false);
            visit(contact.shape_b, contact.shape_a, false);
        }
    });
}

bool overlaps_may_exceed(const CollisionView& view, std::size_t budget, StageScratch& scratch) {
    const BroadPhase& broad = view.broad;
    return !broad.has_all_pairs() ||
           may_exceed(view.bodies, broad.sensing_pairs.size(), budget, scratch,
                      [&](auto visit) { for_each_listed(broad, broad.sensing_pairs, visit); });
}

void end_dropped_contacts(const LimitContacts& stage, const PairSelection& selection) {
    const auto dropped = [&](const ContactState& contact) {
        if (selection.keeps(contact.key())) {
            return false;
        }
        if (contact.touching != 0) {
            stage.contact_end.push_back(stage.view.bodies.pair_of(contact));
        }
        return true;
    };
    std::erase_if(stage.stale_contacts, dropped);
    std::vector<std::uint32_t> erased;
    stage.contacts.erase_if(erased, [&](const ContactState& contact, const ContactSim& sim) {
        const bool ends = dropped(contact);
        if (ends) {
            stage.contacts.release(contact, sim);
        }
        return ends;
    });
}

/// A sweep would meet all the shapes that the limit has kept from a body.
void list_unswept_bodies(const LimitContacts& stage, const PairSelection& selection) {
    for (const Proxy& proxy : stage.broad.proxies) {
        if (proxy.shape != none &&
            (!selection.served(proxy.shape, with_fixed) ||
             (stage.view.bodies.sims[proxy.body].bullet && !selection.served(proxy.shape, with_dynamic)))) {
            stage.unswept_bodies.push_back(proxy.body);
        }
    }
    std::ranges::sort(stage.unswept_bodies);
}

}  // namespace

void limit_contacts(const LimitContacts& stage) {
    if (stage.view.bodies.sensor_count > 0 &&
        overlaps_may_exceed(stage.view, limits::max_crowded_pairs, stage.scratch)) {
        const PairSelection sensing(stage.view, Relation::sensing, /*swept=*/true, limits::max_crowded_pairs);
        list_unswept_bodies(stage, sensing);
        sensing.report(stage.crowded);
    }
    if (stage.broad.has_all_pairs() && !contacts_may_exceed(stage)) {
        return;
    }
    const PairSelection selection(stage.view, Relation::solid, /*swept=*/true, limits::max_crowded_pairs);
    if (selection.exceeded()) {
        end_dropped_contacts(stage, selection);
        list_unswept_bodies(stage, selection);
        selection.report(stage.crowded);
    } else if (stage.broad.has_all_pairs()) {
        return;
    }
    list_selection(stage.view, selection, stage.broad, stage.broad.solid_pairs,
                   [&](std::uint64_t key) { return stage.contacts.find(key) == none; });
}

void limit_overlaps(const LimitOverlaps& stage) {
    BroadPhase& broad = stage.broad;
    // The overlaps of sleepers last without a pair. So that a crowd cannot pile them up by falling asleep a
    // few at a time, the budget shrinks once there are more than awake shapes could have.
    constexpr std::size_t full = limits::max_crowded_pairs;
    const std::size_t room =
        std::size_t{stage.view.bodies.shapes.living} * limits::max_shape_pairs * 2 + full * 2;
    const std::size_t budget = std::min(full, room - std::min(room, stage.overlap_count));
    if (!overlaps_may_exceed(stage.view, budget, stage.scratch)) {
        return;
    }
    const PairSelection selection(stage.view, Relation::sensing, /*swept=*/false, budget);
    if (selection.exceeded()) {
        selection.report(stage.crowded);
    } else if (broad.has_all_pairs()) {
        return;
    }
    list_selection(stage.view, selection, broad, broad.sensing_pairs, [](std::uint64_t) { return true; });
}

}  // namespace instep::physics
