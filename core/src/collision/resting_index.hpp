#pragma once

#include "collision/tree.hpp"

#include <algorithm>
#include <memory>

namespace instep::physics {

/// Keeps the first of each run of items with equal keys.
template <class Item, class Key>
void drop_repeats(std::vector<Item>& items, const Key& key) {
    items.erase(std::unique(items.begin(), items.end(),
                            [&](const Item& a, const Item& b) { return key(a) == key(b); }),
                items.end());
}

/// Finds shapes that do not move. It is a few trees of falling size that never change, so copies share
/// them, and a short list of newcomers. Nothing is taken out until trees merge: a query may yield a shape
/// twice, or one that has since moved or gone, so whoever asks must look at the shape itself.
class RestingIndex {
public:
    void add(const Entry& entry) { recent_.push_back(entry); }
    /// Notes that some entries no longer hold.
    void retire(std::size_t count) { retired_ += count; }

    /// Merges what needs it. `extent_of(id)` is a shape's present extent, or an empty one if it does not
    /// belong here. While a level is being built, `thorough` is false and the list may grow longer.
    template <class ExtentOf>
    void tidy(bool thorough, const ExtentOf& extent_of) {
        if (take_for_merge(thorough)) {
            std::erase_if(recent_, [&](const Entry& entry) { return extent_of(entry.id) != entry.extent; });
            finish_merge();
        }
    }

    template <class Visit>
    void query(const Extent& extent, const Visit& visit) const {
        for (const std::shared_ptr<const Tree>& tree : trees_) {
            tree->query(extent, visit);
        }
        for (const Entry& entry : recent_) {
            if (entry.extent.overlaps(extent)) {
                visit(entry);
            }
        }
    }

    [[nodiscard]] std::span<const std::shared_ptr<const Tree>> trees() const { return trees_; }
    [[nodiscard]] std::span<const Entry> recent() const { return recent_; }

private:
    bool take_for_merge(bool thorough);
    void finish_merge();

    std::vector<std::shared_ptr<const Tree>> trees_;
    std::vector<Entry> recent_;
    std::size_t retired_ = 0;
    /// The number of entries when last tidied thoroughly.
    std::size_t settled_ = 0;
};

}  // namespace instep::physics
