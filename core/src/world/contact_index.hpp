#pragma once

#include "base/lists.hpp"
#include "solver/contact.hpp"

#include <atomic>

namespace instep::physics {

/// Finds the contacts of a shape in a list of contacts: a hash table with chaining. It is a cache that the
/// first reader fills, so a game that never asks pays nothing. Any number of threads may read at once. A copy
/// starts empty.
class ContactIndex {
public:
    ContactIndex() = default;
    ContactIndex(const ContactIndex& /*other*/) noexcept {}
    ContactIndex& operator=(const ContactIndex&) = delete;
    ~ContactIndex() = default;

    /// Call it whenever the list changes other than by growing at its end.
    void reset() { count_.store(0, std::memory_order_relaxed); }

    /// Takes in what the list has gained. Returns false, rather than wait, if another thread is doing so.
    [[nodiscard]] bool try_update(std::span<const ContactState> contacts) const;

    /// Adds the indices of a shape's contacts to `found`, in no stated order. The index must be up to date.
    void find(std::span<const ContactState> contacts, std::uint32_t shape,
              std::vector<std::uint32_t>& found) const;

private:
    [[nodiscard]] std::size_t bucket_of(std::uint32_t shape) const;

    /// Contact i has the entries 2 i and 2 i + 1, for its shapes A and B. These are the first entry of each
    /// bucket, and the next after each entry.
    mutable std::vector<std::uint32_t> first_;
    mutable std::vector<std::uint32_t> next_;
    /// How many contacts it has taken in.
    mutable std::atomic<std::size_t> count_{0};
    /// A whole word, since exchanging less needs a library on RISC-V.
    mutable std::atomic<std::uint32_t> locked_{0};
};

}  // namespace instep::physics
