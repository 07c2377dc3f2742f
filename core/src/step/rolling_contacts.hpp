#pragma once

#include "solver/rolling.hpp"
#include "world/contact_set.hpp"

namespace instep::physics {

/// The contacts that resist rolling, through the substeps of a tick. They are solved one at a time, in the
/// order of the array, so the batches of other contacts carry nothing for them.
class RollingContacts {
public:
    /// Finds them, and applies the impulses that they ended the last tick with.
    void warm_start(const BodySet& bodies, ContactSet& contacts, Velocity* velocities);

    /// One iteration, which follows a pass over the contacts' other rows.
    void solve(ContactSet& contacts, Velocity* velocities) const;

private:
    struct Entry {
        std::uint32_t contact;
        RollingRow row;
    };

    std::vector<Entry> entries_;
};

}  // namespace instep::physics
