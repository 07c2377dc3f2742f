#pragma once

#include "base/lists.hpp"
#include "base/sharing.hpp"
#include "collision/tree.hpp"

#include <utility>

namespace instep::physics {

/// The nodes of a tree, in pages that copies share until one of them writes. Each node has `Notes`, which lie
/// apart from it so that a search does not load them.
template <class Notes>
class NodePool {
public:
    const Tree::Node& operator[](std::uint32_t index) const {
        return (*pages_)[index / page_size]->nodes[index % page_size];
    }
    [[nodiscard]] const Notes& notes(std::uint32_t index) const {
        return (*pages_)[index / page_size]->notes[index % page_size];
    }

    /// References to other nodes that were taken before may now show an old state.
    std::pair<Tree::Node&, Notes&> edit(std::uint32_t index) {
        Page& page = unshare(unshare(pages_)[index / page_size]);
        return {page.nodes[index % page_size], page.notes[index % page_size]};
    }

    /// The index of a node with any content.
    std::uint32_t allocate() {
        if (first_free_ != none) {
            return std::exchange(first_free_, (*this)[first_free_].child[0]);
        }
        if (size_ % page_size == 0) {
            unshare(pages_).emplace_back();
        }
        return size_++;
    }
    void release(std::uint32_t index) { edit(index).first.child[0] = std::exchange(first_free_, index); }

private:
    /// A search of a large tree is bound by how many pages of memory it touches.
    static constexpr std::uint32_t page_size = 128;

    struct Page {
        std::array<Tree::Node, page_size> nodes;
        std::array<Notes, page_size> notes;
    };

    std::shared_ptr<std::vector<std::shared_ptr<Page>>> pages_;
    std::uint32_t size_ = 0;
    std::uint32_t first_free_ = none;
};

}  // namespace instep::physics
