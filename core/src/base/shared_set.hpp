#pragma once

#include "base/sharing.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace instep::physics {

/// Two indices as one key, which orders by the first and then by the second.
constexpr std::uint64_t ordered_key(std::uint32_t first, std::uint32_t second) {
    return std::uint64_t{first} << 32U | second;
}

/// A set that is sorted by a key of 64 bits, in pages that copies share until one of them writes. Copying
/// costs one pointer; the first change copies one page and the list of pages.
template <class Item, class KeyOf = std::identity>
class SharedSet {
public:
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Adds an item, unless its key is there already.
    void insert(const Item& item) {
        if (size_ == 0) {
            unshare(pages_).push_back({0, std::make_shared<Items>()});
        }
        const std::uint64_t key = KeyOf{}(item);
        const Place place = find(key);
        if (place.found) {
            return;
        }
        std::vector<Page>& pages = unshare(pages_);
        Items& items = unshare(pages[place.page].items);
        items.insert(items.begin() + place.item, item);
        ++size_;
        if (std::ssize(items) > page_size) {
            auto upper = std::make_shared<Items>(items.begin() + page_size / 2, items.end());
            items.resize(page_size / 2);
            const std::uint64_t least = KeyOf{}(upper->front());
            pages.insert(pages.begin() + static_cast<std::ptrdiff_t>(place.page + 1),
                         {least, std::move(upper)});
        }
    }

    /// Takes out the item of a key, if there is one.
    void erase(std::uint64_t key) {
        const Place place = size_ == 0 ? Place{} : find(key);
        if (!place.found) {
            return;
        }
        std::vector<Page>& pages = unshare(pages_);
        --size_;
        if (pages[place.page].items->size() > 1) {
            Items& items = unshare(pages[place.page].items);
            items.erase(items.begin() + place.item);
        } else {
            pages.erase(pages.begin() + static_cast<std::ptrdiff_t>(place.page));
        }
    }

    /// Calls `visit(item)` for those whose keys lie from `least` to `most`, ascending.
    template <class Visit>
    void for_each_in(std::uint64_t least, std::uint64_t most, const Visit& visit) const {
        for (Place place = size_ == 0 ? Place{} : find(least); size_ != 0 && place.page < pages_->size();
             place = {place.page + 1}) {
            const Items& items = *(*pages_)[place.page].items;
            for (auto item = items.begin() + place.item; item != items.end(); ++item) {
                if (KeyOf{}(*item) > most) {
                    return;
                }
                visit(*item);
            }
        }
    }

    /// Calls `visit(items)` for each page, ascending. None is empty.
    template <class Visit>
    void for_each_page(const Visit& visit) const {
        for (std::size_t page = 0; size_ != 0 && page < pages_->size(); ++page) {
            visit(std::span<const Item>(*(*pages_)[page].items));
        }
    }

private:
    using Items = std::vector<Item>;
    static constexpr std::ptrdiff_t page_size = 256;

    struct Page {
        /// Lower keys belong to earlier pages, if there are any.
        std::uint64_t least;
        std::shared_ptr<Items> items;
    };

    /// Where a key is, or would go.
    struct Place {
        std::size_t page = 0;
        std::ptrdiff_t item = 0;
        bool found = false;
    };

    [[nodiscard]] Place find(std::uint64_t key) const {
        const auto page =
            std::upper_bound(pages_->begin() + 1, pages_->end(), key,
                             [](std::uint64_t sought, const Page& next) { return sought < next.least; }) -
            1;
        const Items& items = *page->items;
        const auto item = std::ranges::lower_bound(items, key, {}, KeyOf{});
        return {static_cast<std::size_t>(page - pages_->begin()), item - items.begin(),
                item != items.end() && KeyOf{}(*item) == key};
    }

    std::shared_ptr<std::vector<Page>> pages_;
    std::size_t size_ = 0;
};

/// Pairs of indices, to be looked up by the first.
class SharedMultimap {
public:
    void insert(std::uint32_t key, std::uint32_t value) { pairs_.insert(ordered_key(key, value)); }
    void erase(std::uint32_t key, std::uint32_t value) { pairs_.erase(ordered_key(key, value)); }

    /// Calls `visit(value)` for each value of a key, ascending.
    template <class Visit>
    void for_each(std::uint32_t key, const Visit& visit) const {
        pairs_.for_each_in(ordered_key(key, 0), ordered_key(key, ~0U),
                           [&](std::uint64_t pair) { visit(static_cast<std::uint32_t>(pair)); });
    }

private:
    SharedSet<std::uint64_t> pairs_;
};

}  // namespace instep::physics
