#include "room/room_finder.hpp"

#include <algorithm>

#include "protocol/checks.hpp"

namespace instep::net::relay {
namespace {

constexpr Time question_interval = 100ms;
// Each question and answer takes an update, so a game that stops to load must not run out of time.
constexpr Time longest_frame = 250ms;
// How long after the first relay the others may answer and still be chosen. Players who look for each other
// must agree on which relays are alive, so they allow for more losses.
constexpr Time straggler_time = 250ms;
constexpr Time straggler_time_of_searches = 1s;

}  // namespace

RoomFinder::RoomFinder(DatagramSocket& socket, const KeyPair& keys, const RoomOptions& options, Goal goal)
    : goal_(goal),
      hidden_(options.relay_only),
      timeout_(options.timeout),
      credentials_{random_token(), options.game, options.text,
                   options.is_public || goal.kind == Goal::Kind::join_or_open} {
    for (const std::string& name : options.relays) {
        if (std::ranges::none_of(candidates_,
                                 [&](const Candidate& had) { return had.relay.name() == name; })) {
            candidates_.push_back({.relay = RelayClient(socket, keys, name)});
        }
    }
}

RoomFinder::~RoomFinder() {
    for (Candidate& candidate : candidates_) {
        candidate.relay.leave();
    }
}

// A host takes the nearest relay. A search goes through them all from the nearest on, and only then opens a
// room, on the first that is listed: there it meets those who search at the same time.
void RoomFinder::choose(Time now) {
    const bool searching = goal_.kind == Goal::Kind::join_or_open;
    Candidate* first = nullptr;
    Candidate* nearest = nullptr;
    std::size_t ready = 0;
    bool all_heard = true;
    for (Candidate& candidate : candidates_) {
        all_heard &= candidate.is_ready() || candidate.is_done();
        if (!candidate.is_ready()) {
            continue;
        }
        ++ready;
        first = first != nullptr ? first : &candidate;
        if (!candidate.searched &&
            (nearest == nullptr || candidate.relay.round_trip() < nearest->relay.round_trip())) {
            nearest = &candidate;
        }
    }
    if (ready == 0) {
        return;
    }
    first_link_at_ = first_link_at_.value_or(now);
    const Time wait = std::min(searching ? straggler_time_of_searches : straggler_time, timeout_ / 4);
    if (all_heard || now - *first_link_at_ >= wait) {
        may_open_ = ready == 1 || nearest == nullptr;
        chosen_ = may_open_ ? first : nearest;
    }
}

Request RoomFinder::question(const Candidate& candidate) const {
    switch (goal_.kind) {
        case Goal::Kind::open:
            return Open{.credentials = credentials_, .hidden = hidden_};
        case Goal::Kind::join:
            return Join{goal_.code, hidden_};
        case Goal::Kind::join_or_open:
            return JoinAny{credentials_, goal_.seats, may_open_, hidden_};
        default:
            return List{credentials_.game, candidate.cursor};
    }
}

void RoomFinder::update(Time now) {
    waited_ += std::min(now - std::exchange(updated_at_, now), longest_frame);
    for (Candidate& candidate : candidates_) {
        if (candidate.is_done()) {
            continue;
        }
        candidate.relay.update(now);
        candidate.failure = candidate.relay.failure();
        if (candidate.starting && waited_ >= timeout_) {
            candidate.failure = explain({Reason::unknown_room}, candidate.relay, goal_.code);
        } else if (!candidate.failure && waited_ >= timeout_) {
            candidate.listed = !candidate.rooms.empty();
            candidate.failure = {
                CloseReason::timed_out,
                relay_title(candidate.relay) + " did not answer within " + seconds_text(timeout_)};
        }
    }
    const bool asks_all = goal_.kind == Goal::Kind::join || goal_.kind == Goal::Kind::list;
    if (!asks_all && (chosen_ == nullptr || !chosen_->is_ready())) {
        chosen_ = nullptr;
        choose(now);
    }
    for (Candidate& candidate : candidates_) {
        if (candidate.is_ready() && (asks_all || &candidate == chosen_) &&
            now - candidate.asked_at >= question_interval) {
            candidate.relay.request(question(candidate), now);
            candidate.asked_at = now;
        }
    }
}

void RoomFinder::on_refusal(Candidate& candidate, const Refusal& refusal) {
    const Reason reason = refusal.reason;
    if (reason == Reason::code_taken) {
        credentials_.secret = random_token();
    } else if (reason == Reason::starting) {
        candidate.starting = true;
    } else if (reason != Reason::none_open) {
        candidate.failure = explain(refusal, candidate.relay, goal_.code);
    } else if (!candidate.searched) {
        candidate.searched = true;
        chosen_ = nullptr;
    }
}

void RoomFinder::on_page(Candidate& candidate, const Page& page) {
    if (page.cursor != candidate.cursor) {
        return;
    }
    for (const ListedRoom& room : page.rooms) {
        if (candidate.rooms.size() < max_listed_rooms) {
            candidate.rooms.push_back({.code = code_text(room.code),
                                       .text = room.text.substr(0, max_room_text_bytes),
                                       .seats_taken = room.seats_taken,
                                       .seats = room.seats,
                                       .relay = candidate.relay.name(),
                                       .relay_round_trip = candidate.relay.round_trip()});
        }
    }
    candidate.listed = page.next <= page.cursor || candidate.rooms.size() == max_listed_rooms;
    candidate.cursor = page.next;
    candidate.asked_at = long_ago;
}

std::optional<Entry> RoomFinder::receive(const Datagram& datagram, Time now) {
    for (Candidate& candidate : candidates_) {
        const std::optional<Answer> answer =
            candidate.is_done() ? std::nullopt : candidate.relay.receive(datagram, now).answer;
        if (!answer) {
            continue;
        }
        if (const auto* refusal = std::get_if<Refusal>(&*answer)) {
            on_refusal(candidate, *refusal);
        } else if (const auto* page = std::get_if<Page>(&*answer);
                   page != nullptr && goal_.kind == Goal::Kind::list) {
            on_page(candidate, *page);
        } else if (const auto* state = std::get_if<RoomState>(&*answer);
                   state != nullptr && goal_.kind != Goal::Kind::list) {
            Entry entry{.relay = candidate.relay, .state = *state};
            if (state->code == code_of(credentials_.secret)) {
                entry.credentials = credentials_;
            }
            chosen_ = nullptr;
            candidates_.erase(candidates_.begin() + (&candidate - candidates_.data()));
            return entry;
        }
    }
    return std::nullopt;
}

bool RoomFinder::is_over() const {
    return std::ranges::all_of(candidates_, &Candidate::is_done);
}

std::optional<Failure> RoomFinder::failure() const {
    if (!is_over() || std::ranges::any_of(candidates_, &Candidate::listed)) {
        return std::nullopt;
    }
    // A relay that has the room says more than one that has not, and that more than a dead one.
    const auto weight = [](CloseReason reason) {
        return (reason != CloseReason::timed_out ? 1 : 0) + (reason == CloseReason::full ? 1 : 0);
    };
    Failure all{CloseReason::timed_out, {}};
    for (const Candidate& candidate : candidates_) {
        if (const std::optional<Failure>& one = candidate.failure) {
            all.text += (all.text.empty() ? "" : "; ") + one->text;
            all.reason = weight(one->reason) > weight(all.reason) ? one->reason : all.reason;
        }
    }
    return all;
}

std::vector<RoomInfo> RoomFinder::rooms() const {
    std::vector<RoomInfo> all;
    for (const Candidate& candidate : candidates_) {
        all.insert(all.end(), candidate.rooms.begin(), candidate.rooms.end());
    }
    std::stable_sort(all.begin(), all.end(), [](const RoomInfo& a, const RoomInfo& b) {
        return a.relay_round_trip < b.relay_round_trip;
    });
    return all;
}

}  // namespace instep::net::relay
