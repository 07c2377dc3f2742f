#include "host/authority.hpp"

namespace instep::net {

Authority::Authority(const RoomLink& room, const SessionConfig& config, Time now)
    : room_(&room),
      window_(takeover_window(config)),
      shortest_delay_(takeover_delay(config) * 9 / 10),
      longest_window_(window_ * 11 / 10),
      reclaims_(room.status().reclaims),
      confirmed_at_(now) {}

void Authority::watch(PeerId candidate, std::optional<Time> heard_host_at, Time now) {
    // A newcomer's delay starts with its welcome. One that returns may not have had that yet.
    Rival& rival = rivals_.try_emplace(candidate, Rival{.from = now + shortest_delay_}).first->second;
    if (heard_host_at) {
        rival.from = std::max(rival.from, *heard_host_at + shortest_delay_);
    }
    rival.until = std::max(rival.until, now + longest_window_);
}

// The other host may keep its clients for one window, and theirs begins only then.
void Authority::suspect(PeerId candidate, Time now) {
    rivals_[candidate] = {now, now + 2 * longest_window_};
}

void Authority::update(Time now) {
    const RoomStatus& room = room_->status();
    const bool is_contested = std::any_of(rivals_.begin(), rivals_.end(),
                                          [&](const auto& entry) { return entry.second.from <= now; });
    const bool has_lease = room.is_host && now < room.lease_until;
    // A relay that has forgotten the room cannot say whether it gave it to somebody else before.
    const bool is_reclaimed = std::exchange(reclaims_, room.reclaims) != room.reclaims;
    if (is_contested && is_reclaimed) {
        suspect_strangers(now);
    }
    if (is_contested && now - confirmed_at_ > window_ && (!has_lease || is_reclaimed)) {
        has_expired_ = true;
    }
    may_confirm_ = !has_expired_ && (has_lease || !is_contested);
    if (may_confirm_) {
        confirmed_at_ = now;
    }
    if (has_lease) {
        std::erase_if(rivals_, [&](const auto& entry) { return entry.second.until < now; });
    }
}

}  // namespace instep::net
