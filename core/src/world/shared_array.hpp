#pragma once

#include "base/sharing.hpp"

#include <instep/core/bytes.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace instep::physics {

/// An array whose copies share memory until one of them changes it. Copying costs one pointer; the first
/// change copies one page and the tables above it. Each page and table remembers its hash.
template <class T>
class SharedArray {
public:
    /// Where blocks begin is part of the hash, so these can never change.
    static constexpr std::uint32_t page_size = 16;
    static constexpr std::uint32_t table_size = 64;
    static constexpr std::uint32_t per_table = page_size * table_size;

    [[nodiscard]] std::uint32_t size() const { return size_; }

    const T& operator[](std::uint32_t index) const {
        return root_->tables[index / per_table]
            ->pages[index / page_size % table_size]
            ->items[index % page_size];
    }

    /// The element, to be changed. References to its neighbours taken before may now show an old state.
    T& edit(std::uint32_t index) {
        Table& table = own(own(root_).tables[index / per_table]);
        return own(table.pages[index / page_size % table_size]).items[index % page_size];
    }

    T& append() {
        if (size_ / per_table == own(root_).tables.size()) {
            root_->tables.emplace_back();
        }
        return edit(size_++) = T{};
    }

    void pop() { edit(--size_) = T{}; }

    /// Whether neither this nor a copy of it has been changed at all since; or near an element. False proves
    /// nothing.
    [[nodiscard]] bool shares_all(const SharedArray& copy) const { return root_ == copy.root_; }
    [[nodiscard]] bool shares(const SharedArray& copy, std::uint32_t index) const {
        return index < copy.size_ && &page_at(index) == &copy.page_at(index);
    }

    /// Writes the count and calls `write(writer, index, element)` for each, in nested blocks.
    template <class Write>
    void write(Writer& writer, const Write& write) const {
        writer.count(size_);
        if (size_ == 0) {
            return;
        }
        writer.block(root_->digest, [&](Writer& in_root) {
            for (std::uint32_t first = 0; first < size_; first += per_table) {
                write_table(in_root, first, write);
            }
        });
    }

    /// Writes the block of the table, or of the page, that begins at an element.
    template <class Write>
    void write_table(Writer& writer, std::uint32_t first, const Write& write) const {
        writer.block(table_at(first).digest, [&](Writer& in_table) {
            for (std::uint32_t index = first; index < std::min(size_, first + per_table);
                 index += page_size) {
                write_page(in_table, index, write);
            }
        });
    }
    template <class Write>
    void write_page(Writer& writer, std::uint32_t first, const Write& write) const {
        const Page& page = page_at(first);
        writer.block(page.digest, [&](Writer& in_page) {
            for (std::uint32_t i = 0; i < std::min(page_size, size_ - first); ++i) {
                write(in_page, first + i, page.items[i]);
            }
        });
    }

    /// A second cached hash of an element's table or page, for all that its description shows.
    [[nodiscard]] const BlockDigest& described_table(std::uint32_t index) const {
        return table_at(index).described;
    }
    [[nodiscard]] const BlockDigest& described_page(std::uint32_t index) const {
        return page_at(index).described;
    }

private:
    struct Page {
        std::array<T, page_size> items{};
        BlockDigest digest;
        BlockDigest described;
    };
    struct Table {
        std::array<std::shared_ptr<Page>, table_size> pages;
        BlockDigest digest;
        BlockDigest described;
    };
    struct Root {
        std::vector<std::shared_ptr<Table>> tables;
        BlockDigest digest;
    };

    template <class Block>
    static Block& own(std::shared_ptr<Block>& block) {
        unshare(block).digest.reset();
        if constexpr (requires { block->described; }) {
            block->described.reset();
        }
        return *block;
    }

    [[nodiscard]] const Table& table_at(std::uint32_t index) const {
        return *root_->tables[index / per_table];
    }
    [[nodiscard]] const Page& page_at(std::uint32_t index) const {
        return *table_at(index).pages[index / page_size % table_size];
    }

    std::shared_ptr<Root> root_;
    std::uint32_t size_ = 0;
};

}  // namespace instep::physics
