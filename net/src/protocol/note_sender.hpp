#pragma once

#include <array>

#include "channel/connection.hpp"
#include "protocol/notes.hpp"

namespace instep::net {

/// Sends one match's notes to one client. The regular packet repeats as many hints as it has room for, oldest
/// first. With large inputs or many seats that is not all, and each of the others is sent twice in extra
/// notes.
class NoteSender {
public:
    /// Sends a regular packet. The hints for the seats in `own` are left out.
    void send(Connection& connection, const HostNote& note, SeatSet own, Time now);

private:
    // For each seat, the tick up to which its hints have been sent.
    using Progress = std::array<std::uint32_t, max_seats>;

    Progress sent_once_{};
    Progress sent_twice_{};
    Bytes bytes_;
    std::vector<Hint> overflow_;
};

}  // namespace instep::net
