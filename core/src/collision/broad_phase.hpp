#pragma once

#include "collision/dynamic_tree.hpp"
#include "collision/resting_index.hpp"
#include "geometry/pose.hpp"
#include "jobs/workers.hpp"

#include <functional>

namespace instep::physics {

/// A shape of an awake body.
struct Proxy {
    Aabb aabb;
    /// The hull's origin from the centre of mass, and its size.
    Vec2 arm;
    Vec2 half;
    Fixed radius;
    /// How far the shape reaches from the centre of mass.
    Packed<20> reach{};
    std::uint32_t shape = none;
    /// The body's awake index, and its next proxy.
    std::uint32_t body = 0;
    std::uint32_t next = none;
    /// Whether its body has joints or exclusions.
    bool has_exceptions = false;
};

/// Two shapes without a contact whose fat boxes overlap.
struct CandidatePair {
    static constexpr Packed<20> unknown_gap = pack(whole<20>(-2000));

    std::uint32_t proxy;
    /// A proxy if `resting` is empty, else a shape with that box.
    std::uint32_t other;
    Aabb resting;
    /// An axis toward the first shape, the gap along it, and how the bodies stood when that was found.
    PackedVector<30> normal{};
    Packed<20> gap = unknown_gap;
    RelativePose relative_pose{};

    [[nodiscard]] bool both_awake() const { return resting.left > resting.right; }

    /// The second shape's box, given some for all proxies.
    [[nodiscard]] const Aabb& other_aabb(const Aabb* aabbs) const {
        // Both are worked out first, so that choosing takes no branch.
        const Aabb* listed = aabbs + other * bit_of(both_awake());
        const Aabb* own = &resting;
        INSTEP_OPAQUE(listed);
        INSTEP_OPAQUE(own);
        return *(both_awake() ? listed : own);
    }
};

/// What a pair of shapes is to each other.
enum class Relation : std::uint8_t { ignore, solid, sensing };

/// Keeps the pairs of shapes that may meet. It is a cache: it must miss no pair, but may repeat one or keep
/// a useless one, since every pair is judged afresh from the state before anything comes of it.
///
/// Each proxy has a *fat box*, which stays put while it contains the shape's motion through a tick.
class BroadPhase {
public:
    /// Gives the relation of two shapes. It may be called on several threads.
    using Relate = std::function<Relation(std::uint32_t, std::uint32_t)>;

    struct Found {
        std::vector<CandidatePair> solid;
        std::vector<CandidatePair> sensing;
        DynamicTree::SearchScratch search;
    };

    /// Memory that the caller lends, so that copies need not carry it.
    struct Scratch {
        std::vector<Entry> entries;
        std::vector<Part<std::vector<std::uint32_t>>> indices;
        std::vector<Part<Found>> found;
        std::vector<std::uint32_t> enlarged;
    };

    RestingIndex statics;
    RestingIndex sleepers;
    std::vector<Proxy> proxies;
    std::vector<CandidatePair> solid_pairs;
    std::vector<CandidatePair> sensing_pairs;
    /// How much larger a fat box is than it needs to be. It changes no result.
    Length fat_margin = to<20>(0.04_fx);

    std::uint32_t add(const Proxy& proxy, const FilterSet& filter);
    void remove(std::uint32_t index);

    /// Makes a proxy's fat box contain `needed`, with room for a few more ticks of `displacement`.
    void enlarge(std::uint32_t index, const Aabb& needed, Point displacement) {
        if (stage_enlarge(index, needed, displacement)) {
            commit_enlarged({&index, 1});
        }
    }

    /// The same in two parts. The first may run for several proxies at once, and returns whether the box
    /// changed. Those that did must be committed before the next query.
    bool stage_enlarge(std::uint32_t index, const Aabb& needed, Point displacement) {
        const Aabb& fat_aabb = tree_.aabb(index);
        if (fat_aabb.contains(needed) &&
            fat_aabb.half_perimeter() <= needed.half_perimeter() * 2 + to<16>(fat_margin) * 8) {
            return false;
        }
        // The velocity of a body that crosses its own width in a tick or two seldom lasts, and room for more
        // would only bring more pairs.
        const Length most = to<20>(proxies[index].aabb.half_perimeter()) / 4;
        if (rough_length(displacement) * 2 > most) {
            displacement = {};
        }
        tree_.stage_move(index, needed.swept(fat_margin, bound(displacement * Q<0>{lookahead}, most)));
        return true;
    }
    void commit_enlarged(std::span<const std::uint32_t> indices);

    /// Has the proxies around a resting shape that came or went seek their pairs again.
    void invalidate_pairs(const Aabb& aabb);

    /// Brings both lists of pairs up to date. If they grow beyond `capacity`, it gives up and forgets them.
    void find_pairs(Workers& workers, Scratch& scratch, std::size_t capacity, const Relate& relate);

    /// Empties both lists. The next search starts afresh, and drops whatever was put into them meanwhile.
    void forget_pairs();
    /// False from `forget_pairs` until a search has succeeded.
    [[nodiscard]] bool has_all_pairs() const { return has_all_pairs_; }

    /// Calls `visit(entry)`, whose id is a proxy, for each fat box that overlaps the given one.
    template <class Visit>
    void query_awake(const Aabb& aabb, const Visit& visit) const {
        tree_.query(aabb, visit);
    }
    /// The same, but only for those that a proxy may meet.
    template <class Visit>
    void query_awake(const Aabb& aabb, std::uint32_t proxy, const Visit& visit) const {
        tree_.query(aabb, tree_.filter(proxy), visit);
    }

    /// Calls `visit(entry)`, whose id is a shape, for the sleepers in a box that a proxy may meet, and for a
    /// few others.
    template <class Visit>
    void query_sleepers(const Aabb& aabb, std::uint32_t proxy, const Visit& visit) const {
        sleepers.query(aabb, tree_.filter(proxy), visit);
    }

    /// The fat boxes, by proxy.
    [[nodiscard]] const DynamicTree& tree() const { return tree_; }

    /// True once so many proxies are gone that the rest should be made anew, after `clear_awake`.
    [[nodiscard]] bool sparse() const { return free_.size() > proxies.size() / 2 + 32; }
    void clear_awake();

private:
    /// A fat box has room for at most this many more ticks at the present velocity.
    static constexpr std::int64_t lookahead = 4;

    void mark_moved(std::uint32_t index);
    void unpair(std::uint32_t index);
    void drop_outdated(Workers& workers, Scratch& scratch, std::vector<CandidatePair>& pairs) const;
    void find_pairs_of(std::span<const std::uint32_t> moved, const Relate& relate, Found& found) const;

    DynamicTree tree_;
    /// By proxy: the fat box for which pairs were last sought, empty if none are known; and 1 if it is in
    /// `moved_`.
    std::vector<Aabb> paired_aabbs_;
    std::vector<std::uint8_t> is_moved_;
    std::vector<std::uint32_t> moved_;
    std::vector<std::uint32_t> free_;
    /// Since the last search: the box around all that `invalidate_pairs` was given, and how many proxies it
    /// has visited.
    Aabb changed_;
    std::size_t invalidated_ = 0;
    bool has_all_pairs_ = true;
};

}  // namespace instep::physics
