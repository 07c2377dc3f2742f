#pragma once

#include "collision/resting_index.hpp"
#include "solver/contact.hpp"

namespace instep::physics {

inline constexpr std::uint32_t none = ~0U;

/// A shape of an awake body.
struct Proxy {
    /// Where the shape is; a looser extent that stays put while it holds the shape's way through a tick; and
    /// the loose extent for which pairs were last sought, empty if none are known.
    Extent tight;
    Extent loose;
    Extent paired;
    /// The hull's origin from the centre of mass, and its size.
    Vec2 arm;
    Vec2 half;
    Fixed radius;
    std::uint32_t shape = none;
    /// The body's place among the awake ones, and its next proxy.
    std::uint32_t body = 0;
    std::uint32_t next = none;
    bool moved = false;
    /// Whether its filter meets nothing; whether it is an ungrouped solid of a dynamic body with the lowest
    /// bit of both sets, so that it meets all others of the kind; and whether its body has joints.
    bool inert = false;
    bool plain = false;
    bool jointed = false;
};

/// Two shapes without a contact whose loose extents overlap.
struct Candidate {
    static constexpr Packed<20> unknown_gap = pack(whole<20>(-2000));

    std::uint32_t proxy;
    /// A proxy if `resting` is empty, else a shape with that extent.
    std::uint32_t other;
    Extent resting;
    /// An axis toward the first shape, the gap along it, and how the bodies stood when that was found.
    PackedVector<30> normal{};
    Packed<20> gap = unknown_gap;
    Stance stance{};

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
        std::vector<Candidate> pairs;
        std::vector<std::uint32_t> starts;
    };

    RestingIndex statics;
    RestingIndex sleepers;
    std::vector<Proxy> proxies;
    std::vector<Candidate> solid_pairs;
    std::vector<Candidate> sensing_pairs;
    /// How loose a loose extent is. It changes no result.
    Length slack = to<20>(0.04_fx);

    std::uint32_t add(const Proxy& proxy);
    void remove(std::uint32_t index);

    /// Makes a proxy's loose extent hold `needed`, with room for going on along `way`.
    void cover(std::uint32_t index, const Extent& needed, Point way) {
        const Extent& loose = proxies[index].loose;
        if (!loose.holds(needed) || loose.girth() > needed.girth() + to<16>(oversize(way))) {
            loosen(index, needed.swept(slack, way * Q<0>{lookahead}));
        }
    }

    /// Has the proxies around a resting shape that came or went seek their pairs again.
    void disturb(const Extent& extent);

    /// Brings both lists of pairs up to date. `relate(shape, shape)` gives a new pair's `Relation`.
    template <class Relate>
    void find_pairs(Scratch& scratch, const Relate& relate) {
        tidy(scratch);
        for (const std::uint32_t index : moved_) {
            find_pairs_of(index, relate);
        }
        for (const std::uint32_t index : moved_) {
            proxies[index].paired = proxies[index].loose;
            proxies[index].moved = false;
        }
        moved_.clear();
    }

    /// Calls `visit(entry)`, whose id is a proxy, for each loose extent that overlaps the given one.
    template <class Visit>
    void query_awake(const Extent& extent, const Visit& visit) const {
        tree_.query(extent, visit);
        for (auto index = static_cast<std::uint32_t>(tree_.size()); index < proxies.size(); ++index) {
            if (proxies[index].loose.overlaps(extent)) {
                visit(Entry{proxies[index].loose, index});
            }
        }
    }

    /// The tree of the first `tree().size()` proxies. Later ones are in no tree yet.
    [[nodiscard]] const Tree& tree() const { return tree_; }

    /// True once so many proxies are gone that the rest should be made anew, after `clear_awake`.
    [[nodiscard]] bool sparse() const { return free_.size() > proxies.size() / 2 + 32; }
    void clear_awake();

private:
    /// A loose extent has room for this many more ticks at the present velocity.
    static constexpr std::int64_t lookahead = 4;

    [[nodiscard]] Length oversize(Point way) const {
        return slack * 12 + (abs(way.x) + abs(way.y)) * (4 * lookahead);
    }
    void loosen(std::uint32_t index, const Extent& loose);
    void mark_moved(std::uint32_t index);
    void rebuild(std::vector<Entry>& scratch);
    void tidy(Scratch& scratch);
    void sort_pairs(Scratch& scratch);

    template <class Relate>
    void find_pairs_of(std::uint32_t index, const Relate& relate) {
        const Proxy& proxy = proxies[index];
        const auto keep = [&](Relation relation, const Candidate& pair) {
            if (relation != Relation::ignore) {
                (relation == Relation::solid ? solid_pairs : sensing_pairs).push_back(pair);
            }
        };
        if (proxy.shape == none || proxy.inert) {
            return;
        }
        query_awake(proxy.loose, [&](const Entry& entry) {
            const Proxy& other = proxies[entry.id];
            if (!proxy.paired.overlaps(other.paired) && other.body != proxy.body &&
                (!other.moved || index < entry.id)) {
                const bool plain = proxy.plain && other.plain && !(proxy.jointed && other.jointed);
                keep(plain ? Relation::solid : relate(proxy.shape, other.shape), {index, entry.id, {}});
            }
        });
        const auto visit_resting = [&](const Entry& entry) {
            if (!proxy.paired.overlaps(entry.extent)) {
                keep(relate(proxy.shape, entry.id), {index, entry.id, entry.extent});
            }
        };
        statics.query(proxy.loose, visit_resting);
        sleepers.query(proxy.loose, visit_resting);
    }

    Tree tree_;
    std::vector<std::uint32_t> moved_;
    std::vector<std::uint32_t> free_;
    /// Leaves moved since the tree was built.
    std::size_t wear_ = 0;
    /// Solid pairs dropped since they were last sorted.
    std::size_t disorder_ = 0;
};

}  // namespace instep::physics
