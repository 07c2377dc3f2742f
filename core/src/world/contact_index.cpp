#include "world/contact_index.hpp"

namespace instep::physics {
namespace {

std::uint32_t shape_at(std::span<const ContactState> contacts, std::uint32_t entry) {
    return entry % 2 == 0 ? contacts[entry / 2].shape_a : contacts[entry / 2].shape_b;
}

}  // namespace

/// Fibonacci hashing, scaled to the number of buckets.
std::size_t ContactIndex::bucket_of(std::uint32_t shape) const {
    const std::uint32_t hash = shape * 0x9E3779B9U;
    return static_cast<std::size_t>((std::uint64_t{hash} * first_.size()) >> 32U);
}

bool ContactIndex::try_update(std::span<const ContactState> contacts) const {
    if (count_.load(std::memory_order_acquire) == contacts.size()) {
        return true;
    }
    if (locked_.exchange(1, std::memory_order_acquire) != 0) {
        return false;
    }
    // Another thread may have finished meanwhile, and others may then be reading.
    if (std::size_t count = count_.load(std::memory_order_relaxed); count != contacts.size()) {
        if (count == 0 || contacts.size() > 2 * first_.size()) {
            first_.assign(contacts.size(), none);
            count = 0;
        }
        next_.resize(2 * contacts.size());
        for (auto entry = static_cast<std::uint32_t>(2 * count); entry < next_.size(); ++entry) {
            next_[entry] = std::exchange(first_[bucket_of(shape_at(contacts, entry))], entry);
        }
        count_.store(contacts.size(), std::memory_order_release);
    }
    locked_.store(0, std::memory_order_release);
    return true;
}

void ContactIndex::find(std::span<const ContactState> contacts, std::uint32_t shape,
                        std::vector<std::uint32_t>& found) const {
    for (std::uint32_t entry = contacts.empty() ? none : first_[bucket_of(shape)]; entry != none;
         entry = next_[entry]) {
        if (shape_at(contacts, entry) == shape) {
            found.push_back(entry / 2);
        }
    }
}

}  // namespace instep::physics
