#pragma once

#include "base/lists.hpp"
#include "geometry/aabb.hpp"

#include <array>
#include <bit>
#include <span>
#include <vector>

#if INSTEP_HAS_AVX2
#include <emmintrin.h>
#endif

namespace instep::physics {

/// 1 if two boxes overlap, else 0: `Aabb::overlaps` for loops that must not branch.
inline unsigned overlap_bit(const Aabb& one, const Aabb& other) {
#if INSTEP_HAS_AVX2
    const __m128i a = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&one));
    const __m128i b = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&other));
    return bit_of(_mm_movemask_epi8(_mm_cmpgt_epi32(_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(b, a))) ==
                  0);
#else
    return bit_of(one.overlaps(other));
#endif
}

/// A box and what it stands for.
struct Entry {
    Aabb aabb;
    std::uint32_t id;
};

/// A bounding tree with four children to a node. It is built in one go.
class Tree {
public:
    static constexpr std::size_t width = 4;
    static constexpr std::uint32_t leaf_bit = 1U << 31;
    /// The most nodes that a walk has pending, given the depth to which `build` keeps.
    static constexpr std::size_t max_stack = 192;

    /// Four boxes side by side, and for each a node's index, or an id with `leaf_bit`. Node 0 is the root.
    struct Node {
        std::array<std::int32_t, width> left;
        std::array<std::int32_t, width> bottom;
        std::array<std::int32_t, width> right;
        std::array<std::int32_t, width> top;
        std::array<std::uint32_t, width> child;

        [[nodiscard]] Aabb aabb(std::size_t i) const { return {left[i], bottom[i], right[i], top[i]}; }
        [[nodiscard]] Aabb whole() const { return aabb(0).merged(aabb(1)).merged(aabb(2).merged(aabb(3))); }
        void set(std::size_t i, const Aabb& aabb) {
            left[i] = aabb.left;
            bottom[i] = aabb.bottom;
            right[i] = aabb.right;
            top[i] = aabb.top;
        }

        /// One bit for each child that overlaps the box.
        [[nodiscard]] unsigned overlapping(const Aabb& other) const {
#if INSTEP_HAS_AVX2
            // SSE2, which every machine of this family has.
            const auto load = [](const auto& edges) {
                return _mm_loadu_si128(reinterpret_cast<const __m128i*>(edges.data()));
            };
            const __m128i apart =
                _mm_or_si128(_mm_or_si128(_mm_cmpgt_epi32(load(left), _mm_set1_epi32(other.right)),
                                          _mm_cmpgt_epi32(_mm_set1_epi32(other.left), load(right))),
                             _mm_or_si128(_mm_cmpgt_epi32(load(bottom), _mm_set1_epi32(other.top)),
                                          _mm_cmpgt_epi32(_mm_set1_epi32(other.bottom), load(top))));
            return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(apart))) ^ 15U;
#else
            unsigned bits = 0;
            for (std::size_t i = 0; i < width; ++i) {
                bits |= aabb(i).overlaps(other) ? 1U << i : 0U;
            }
            return bits;
#endif
        }
    };

    /// Replaces the content. The entries get reordered.
    void build(std::span<Entry> entries);

    [[nodiscard]] std::size_t size() const {
        return size_;
    }
    [[nodiscard]] std::span<const Node> nodes() const {
        return nodes_;
    }

    /// Calls `visit(entry)` for every leaf that overlaps the box, in no stated order.
    template <class Visit>
    void query(const Aabb& aabb, const Visit& visit) const {
        query_while(aabb, [&](const Entry& entry) INSTEP_INLINE_LAMBDA {
            visit(entry);
            return true;
        });
    }

    /// The same until `visit` returns false. Returns whether it never did.
    template <class Visit>
    bool query_while(const Aabb& aabb, const Visit& visit) const {
        std::array<std::uint32_t, max_stack> pending;
        pending[0] = 0;
        for (std::size_t count = nodes_.empty() ? 0 : 1; count > 0;) {
            const Node& node = nodes_[pending[--count]];
            for (unsigned bits = node.overlapping(aabb); bits != 0; bits &= bits - 1) {
                const auto i = static_cast<std::size_t>(std::countr_zero(bits));
                if ((node.child[i] & leaf_bit) == 0) {
                    pending[count++] = node.child[i];
                } else if (!visit(Entry{node.aabb(i), node.child[i] & ~leaf_bit})) {
                    return false;
                }
            }
        }
        return true;
    }

protected:
    /// Appends a subtree, its root first, and returns its box.
    Aabb build_node(std::span<Entry> entries, int depth);

    std::vector<Node> nodes_;

private:
    std::size_t size_ = 0;
};

}  // namespace instep::physics
