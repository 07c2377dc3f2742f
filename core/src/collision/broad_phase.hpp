#pragma once

#include "collision/resting_index.hpp"
#include "geometry/pose.hpp"

namespace instep::physics {

/// A shape of an awake body.
struct Proxy {
    /// The shape's box; a larger one that stays put while it contains the shape's motion through a tick; and
    /// the fat box for which pairs were last sought, empty if none are known.
    Aabb aabb;
    Aabb fat_aabb;
    Aabb paired_aabb;
    /// The hull's origin from the centre of mass, and its size.
    Vec2 arm;
    Vec2 half;
    Fixed radius;
    std::uint32_t shape = none;
    /// The body's awake index, and its next proxy.
    std::uint32_t body = 0;
    std::uint32_t next = none;
    bool moved = false;
    /// Whether its filter meets nothing; whether it is an ungrouped solid of a dynamic body with the lowest
    /// bit of both sets, so that it meets all others of the kind; and whether its body has joints or
    /// exclusions.
    bool inert = false;
    bool default_filter = false;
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
};

/// What a pair of shapes is to each other.
enum class Relation : std::uint8_t { ignore, solid, sensing };

/// Keeps the pairs of shapes that may meet. It is a cache: it must miss no pair, but may repeat one or keep
/// a useless one, since every pair is judged afresh from the state before anything comes of it.
class BroadPhase {
public:
    /// Memory that the caller lends, so that copies need not carry it.
    struct Scratch {
        std::vector<Entry> entries;
        std::vector<CandidatePair> pairs;
        std::vector<std::uint32_t> starts;
    };

    RestingIndex statics;
    RestingIndex sleepers;
    std::vector<Proxy> proxies;
    std::vector<CandidatePair> solid_pairs;
    std::vector<CandidatePair> sensing_pairs;
    /// How much larger a fat box is than it needs to be. It changes no result.
    Length fat_margin = to<20>(0.04_fx);

    std::uint32_t add(const Proxy& proxy);
    void remove(std::uint32_t index);

    /// Makes a proxy's fat box contain `needed`, with room for a few more ticks of `displacement`.
    void enlarge(std::uint32_t index, const Aabb& needed, Point displacement) {
        const Aabb& fat_aabb = proxies[index].fat_aabb;
        if (!fat_aabb.contains(needed) ||
            fat_aabb.half_perimeter() > needed.half_perimeter() + to<16>(oversize(displacement))) {
            set_fat_aabb(index, needed.swept(fat_margin, displacement * Q<0>{lookahead}));
        }
    }

    /// Has the proxies around a resting shape that came or went seek their pairs again.
    void invalidate_pairs(const Aabb& aabb);

    /// Brings both lists of pairs up to date. `relate(shape, shape)` gives a new pair's `Relation`.
    /// If they grow beyond `capacity`, it gives up and forgets them.
    template <class Relate>
    void find_pairs(Scratch& scratch, std::size_t capacity, const Relate& relate) {
        maintain(scratch);
        for (const std::uint32_t index : moved_) {
            find_pairs_of(index, relate);
            if (solid_pairs.size() + sensing_pairs.size() > capacity) {
                forget_pairs();
                return;
            }
        }
        has_all_pairs_ = true;
        for (const std::uint32_t index : moved_) {
            proxies[index].paired_aabb = proxies[index].fat_aabb;
            proxies[index].moved = false;
        }
        moved_.clear();
    }

    /// Empties both lists. The next search starts afresh, and drops whatever was put into them meanwhile.
    void forget_pairs();
    /// False from `forget_pairs` until a search has succeeded.
    [[nodiscard]] bool has_all_pairs() const { return has_all_pairs_; }

    /// Calls `visit(entry)`, whose id is a proxy, for each fat box that overlaps the given one.
    template <class Visit>
    void query_awake(const Aabb& aabb, const Visit& visit) const {
        tree_.query(aabb, visit);
        for (auto index = static_cast<std::uint32_t>(tree_.size()); index < proxies.size(); ++index) {
            if (proxies[index].fat_aabb.overlaps(aabb)) {
                visit(Entry{proxies[index].fat_aabb, index});
            }
        }
    }

    /// The tree of the first `tree().size()` proxies. Later ones are in no tree yet.
    [[nodiscard]] const Tree& tree() const { return tree_; }

    /// True once so many proxies are gone that the rest should be made anew, after `clear_awake`.
    [[nodiscard]] bool sparse() const { return free_.size() > proxies.size() / 2 + 32; }
    void clear_awake();

private:
    /// A fat box has room for this many more ticks at the present velocity.
    static constexpr std::int64_t lookahead = 4;

    [[nodiscard]] Length oversize(Point displacement) const {
        return fat_margin * 12 + (abs(displacement.x) + abs(displacement.y)) * (4 * lookahead);
    }
    void set_fat_aabb(std::uint32_t index, const Aabb& fat_aabb);
    void mark_moved(std::uint32_t index);
    void rebuild(std::vector<Entry>& scratch);
    void maintain(Scratch& scratch);
    void sort_pairs(Scratch& scratch);

    template <class Relate>
    void find_pairs_of(std::uint32_t index, const Relate& relate) {
        const Proxy& proxy = proxies[index];
        const auto keep = [&](Relation relation, const CandidatePair& pair) {
            if (relation != Relation::ignore) {
                (relation == Relation::solid ? solid_pairs : sensing_pairs).push_back(pair);
            }
        };
        if (proxy.shape == none || proxy.inert) {
            return;
        }
        query_awake(proxy.fat_aabb, [&](const Entry& entry) {
            const Proxy& other = proxies[entry.id];
            if (!proxy.paired_aabb.overlaps(other.paired_aabb) && other.body != proxy.body &&
                (!other.moved || index < entry.id)) {
                const bool default_filter = proxy.default_filter && other.default_filter &&
                                            !(proxy.has_exceptions && other.has_exceptions);
                keep(default_filter ? Relation::solid : relate(proxy.shape, other.shape),
                     {index, entry.id, {}});
            }
        });
        const auto visit_resting = [&](const Entry& entry) {
            if (!proxy.paired_aabb.overlaps(entry.aabb)) {
                keep(relate(proxy.shape, entry.id), {index, entry.id, entry.aabb});
            }
        };
        statics.query(proxy.fat_aabb, visit_resting);
        sleepers.query(proxy.fat_aabb, visit_resting);
    }

    Tree tree_;
    std::vector<std::uint32_t> moved_;
    std::vector<std::uint32_t> free_;
    /// Leaves moved since the tree was built.
    std::size_t leaf_moves_ = 0;
    /// Solid pairs dropped since they were last sorted.
    std::size_t unsorted_ = 0;
    bool has_all_pairs_ = true;
};

}  // namespace instep::physics
