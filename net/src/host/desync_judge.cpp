#include "host/desync_judge.hpp"

#include <algorithm>

#include <instep/replay/text.hpp>

#include "protocol/checks.hpp"

namespace instep::net {
namespace {

// Each report holds three states in memory until it is written.
constexpr std::ptrdiff_t max_reports_at_once = 4;
// How long a verdict waits for the peers that have not yet reached the tick.
constexpr Time voting_time = 1s;

}  // namespace

bool DesyncJudge::has_case(PeerId peer) const {
    return std::any_of(cases_.begin(), cases_.end(), [&](const Case& open) { return open.peer == peer; });
}

DesyncJudge::Case* DesyncJudge::find_case(const Member& member) {
    const auto found = std::find_if(cases_.begin(), cases_.end(), [&](const Case& open) {
        return open.connection == member.connection->id();
    });
    return found != cases_.end() ? &*found : nullptr;
}

Status DesyncJudge::on_progress(Member& member, const ClientNote& progress, Time now) {
    Watch& watch = member.watch;
    if (!member.following || progress.epoch != watch.epoch) {
        return {};
    }
    if (progress.tick > playback_->confirmed()) {
        return check_range("the tick that it has confirmed", progress.tick, 0, playback_->confirmed());
    }
    watch.loading_since.reset();
    watch.reported = std::max(watch.reported, progress.tick);
    const TickHash* own = playback_->timeline().hash(progress.tick);
    if (own == nullptr || progress.tick <= watch.agreed || watch.given_up) {
        return {};
    }
    if (static_cast<std::uint32_t>(own->running) == progress.running_hash) {
        watch.agreed = progress.tick;
    } else if (!has_case(member.info.id)) {
        open_case(member, progress.tick, now);
    }
    return {};
}

void DesyncJudge::open_case(Member& member, std::uint32_t tick, Time now) {
    const Timeline& timeline = playback_->timeline();
    const auto reports =
        std::count_if(cases_.begin(), cases_.end(), [](const Case& open) { return open.wants_report; });
    Case& open = cases_.emplace_back(Case{
        .peer = member.info.id,
        .connection = member.connection->id(),
        .seat = first_seat(member.info),
        .epoch = member.watch.epoch,
        .first = std::max(member.watch.agreed + 1, timeline.oldest_hash()),
        .last = tick,
        .first_follows_agreement = member.watch.agreed + 1 >= timeline.oldest_hash(),
        .wants_report = reports < max_reports_at_once && peer_->reports + reports < max_desync_reports,
        .opened_at = now,
    });
    HashQuery query{.epoch = open.epoch, .tick = open.first};
    for (std::uint32_t each = open.first; each <= open.last; ++each) {
        query.hashes.push_back(timeline.hash(each)->state);
    }
    if (open.wants_report) {
        // A state that has only just diverged is about as large as the host's.
        constexpr std::size_t slack = std::size_t{1} << 20U;
        const CapturedState sample = capture_state(playback_->confirmed_state(), 0);
        query.state_limit =
            std::min(2 * (sample.snapshot.size() + sample.description.size()) + slack, max_snapshot_bytes);
        member.connection->set_transfer_limit(query.state_limit + slack);
    }
    send(*member.connection, query);
    open.hashes = std::move(query.hashes);
}

void DesyncJudge::gather_own_evidence(DesyncReport& report) const {
    const Timeline& timeline = playback_->timeline();
    const std::uint32_t kept = std::max(report.tick, timeline.oldest());
    report.identity = peer_->identity;
    report.settings = peer_->config.settings;
    report.sides[0].build = build_description();
    report.sides[0].state = capture_state(timeline.state(kept), kept);
    if (report.tick >= timeline.oldest()) {
        report.records = {timeline.record(report.tick)};
    }
    if (report.tick > timeline.oldest() && report.tick_is_exact) {
        report.last_agreed = capture_state(timeline.state(report.tick - 1), report.tick - 1);
    }
}

Status DesyncJudge::on_answer(Member& member, const FirstDifference& answer, Time now) {
    Case* open = find_case(member);
    if (open == nullptr || open->answered_at || answer.epoch != open->epoch) {
        return {};
    }
    if (Status status = check_range("the first tick that differs", answer.tick, open->first, open->last);
        !status) {
        return status;
    }
    open->answered_at = now;
    open->expects_state = answer.has_state && open->wants_report;
    member.watch.odd_tick = answer.tick;
    member.watch.odd_hash = answer.hash;

    DesyncReport& report = open->report;
    report.tick = answer.tick;
    report.tick_is_exact = answer.exact && (answer.tick > open->first || open->first_follows_agreement);
    report.sides[0].peer = {seats_of(roster_->find(host_peer)->info), true,
                            open->hashes[answer.tick - open->first]};
    report.sides[1].peer = {seats_of(member.info), false, answer.hash};
    report.sides[1].build = printable(answer.build);
    if (open->wants_report) {
        gather_own_evidence(report);
    }
    return {};
}

void DesyncJudge::on_state(Member& member, OddState state) {
    member.connection->set_transfer_limit(0);
    if (Case* open = find_case(member)) {
        open->report.sides[1].state =
            CapturedState{state.tick, state.hash, std::move(state.snapshot), std::move(state.description)};
    }
}

// Returns false if some votes are still to come.
bool DesyncJudge::count_votes(const Case& open, std::vector<Voter>& voters) const {
    const DesyncReport& report = open.report;
    voters = {{host_peer, first_seat(roster_->find(host_peer)->info), report.sides[0].peer},
              {open.peer, open.seat, report.sides[1].peer}};
    bool complete = true;
    for (const auto& [id, member] : roster_->members()) {
        const Watch& watch = member.watch;
        const auto vote = [&voters, &info = member.info](std::uint64_t hash) {
            voters.push_back({info.id, first_seat(info), {seats_of(info), false, hash}});
        };
        // One that was given its state of this tick, or had parted before it, has no opinion of its own.
        const bool parted_before = watch.odd_tick > watch.origin && watch.odd_tick < report.tick;
        if (id == open.peer || !member.following) {
            continue;
        }
        if (watch.odd_tick == report.tick) {
            vote(watch.odd_hash);
        } else if (watch.origin >= report.tick || parted_before) {
            continue;
        } else if (watch.agreed >= report.tick || watch.odd_tick > report.tick) {
            vote(report.sides[0].peer.hash);
        } else {
            complete = false;
        }
    }
    return complete;
}

void DesyncJudge::judge(Case& open, Member* member, const std::vector<Voter>& voters, Time now) {
    DesyncReport& report = open.report;
    open.judged = true;
    for (const Voter& voter : voters) {
        report.peers.push_back(voter.vote);
    }
    const std::vector<PeerHash> few = minority(report);
    const auto is_among_few = [&](const Voter& voter) {
        return std::find(few.begin(), few.end(), voter.vote) != few.end();
    };
    const bool host_is_odd = is_among_few(voters[0]) && !is_among_few(voters[1]);
    const Voter& blamed = voters[host_is_odd ? 0 : 1];
    Verdict verdict{.tick = report.tick, .peer = blamed.peer};
    if (blamed.seat) {
        verdict.seat = static_cast<std::uint8_t>(*blamed.seat);
    }
    verdict.text =
        "desync on tick " + std::to_string(report.tick) + ": " + to_string(blamed.vote) +
        (few.empty() ? " differs from the host, and neither has a majority" : " differs from the majority");

    if (!host_is_odd || std::exchange(host_blamed_for_, report.tick) != report.tick) {
        peer_->events.push_back({.kind = SessionEvent::Kind::desync,
                                 .tick = report.tick,
                                 .peer = blamed.peer,
                                 .seat = blamed.seat,
                                 .text = verdict.text});
    }
    ++peer_->stats.desyncs;
    if (member == nullptr) {
        return;
    }
    send(*member->connection, verdict);
    Watch& watch = member->watch;
    ++watch.desyncs;
    // Even when the host is the odd one, its state is the one that the match goes on from.
    open.drops_peer = ++watch.desyncs_in_match > options_->max_resyncs && !match_->ended();
    watch.given_up = open.drops_peer || match_->ended() || member->leaving_since;
    if (!watch.given_up) {
        match_->resync(*member, now);
        peer_->events.push_back({.kind = SessionEvent::Kind::resynced,
                                 .tick = watch.origin,
                                 .peer = open.peer,
                                 .seat = open.seat});
    }
}

void DesyncJudge::conclude(Case& open, Member* member) {
    if (open.wants_report) {
        Result<Bytes> file = encode_report(open.report);
        if (!file) {
            peer_->events.push_back({.kind = SessionEvent::Kind::warning,
                                     .text = "the desync report was not made: " + file.error().message});
        } else {
            if (member != nullptr && file->size() <= max_snapshot_bytes) {
                member->connection->transfer(share(ReportFile{open.report.tick, *file}));
            }
            peer_->publish_report(open.report.tick, open.peer, std::move(*file));
        }
    }
    if (member != nullptr && open.drops_peer) {
        member->dismiss(CloseReason::desynced, "its state differed from the host's " +
                                                   std::to_string(member->watch.desyncs_in_match) +
                                                   " times, last on tick " +
                                                   std::to_string(open.report.tick));
    }
}

// A desync is often followed by a crash, and must not vanish with the peer.
void DesyncJudge::announce_unjudged(const Case& open) {
    const std::uint32_t tick = open.answered_at ? open.report.tick : open.last;
    ++peer_->stats.desyncs;
    peer_->events.push_back({.kind = SessionEvent::Kind::desync,
                             .tick = tick,
                             .peer = open.peer,
                             .seat = open.seat,
                             .text = "desync on tick " + std::to_string(tick) + " or earlier: peer " +
                                     std::to_string(open.peer) +
                                     " differs from the host, and could not be asked more"});
}

void DesyncJudge::adjourn() {
    for (const Case& open : cases_) {
        if (!open.judged) {
            announce_unjudged(open);
        }
    }
    cases_.clear();
}

// Returns true when the case is closed.
bool DesyncJudge::pursue(Case& open, Time now) {
    Member* member = roster_->find_by_connection(open.connection);
    if (!open.answered_at) {
        if (member != nullptr && now - open.opened_at > 2 * peer_->config.timeout()) {
            member->dismiss(CloseReason::desynced,
                            "its state differs from the host's, and it does not say since when");
        }
        if (member == nullptr) {
            announce_unjudged(open);
        }
        return member == nullptr;
    }
    if (!open.judged) {
        std::vector<Voter> voters;
        if (!count_votes(open, voters) && member != nullptr && now - *open.answered_at < voting_time) {
            return false;
        }
        judge(open, member, voters, now);
    }
    if (member != nullptr && open.expects_state && !open.report.sides[1].state &&
        now - *open.answered_at < max_loading_time) {
        return false;
    }
    conclude(open, member);
    return true;
}

void DesyncJudge::update(Time now) {
    for (auto open = cases_.begin(); open != cases_.end();) {
        open = pursue(*open, now) ? cases_.erase(open) : std::next(open);
    }
}

}  // namespace instep::net
