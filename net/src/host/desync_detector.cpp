#include "host/desync_detector.hpp"

#include <algorithm>

#include <instep/replay/text.hpp>

#include "protocol/checks.hpp"

namespace instep::net {
namespace {

// Each report holds up to three states in memory until it is written.
constexpr std::ptrdiff_t max_reports_at_once = 4;
// How long a verdict waits for the peers that have not yet reached the tick.
constexpr Time voting_time = 1s;

}  // namespace

void DesyncDetector::begin_match() {
    for (Desync& desync : desyncs_) {
        if (desync.stage != Desync::Stage::reporting) {
            announce_without_verdict(desync);
        }
        publish_report(desync, roster_->find_by_connection(desync.connection));
    }
    desyncs_.clear();
    host_blamed_for_.reset();
    for (auto& [id, client] : clients_) {
        client = {.desyncs = client.desyncs};
    }
}

void DesyncDetector::track(const Member& member, std::uint32_t snapshot_tick) {
    ClientHashes& client = clients_[member.info.id];
    // A resync keeps the vote that led to it.
    if (std::exchange(client.connection, member.connection->id()) != member.connection->id()) {
        client.diverged_tick = 0;
    }
    client.snapshot_tick = client.agreed_tick = snapshot_tick;
    client.given_up = false;
}

const DesyncDetector::ClientHashes* DesyncDetector::tracked(const Member& member) const {
    const auto found = clients_.find(member.info.id);
    const bool follows =
        found != clients_.end() && member.connection && found->second.connection == member.connection->id();
    return follows ? &found->second : nullptr;
}

bool DesyncDetector::is_investigating(PeerId peer) const {
    return std::any_of(desyncs_.begin(), desyncs_.end(),
                       [&](const Desync& desync) { return desync.peer == peer; });
}

bool DesyncDetector::expects_hashes(const Member& member) const {
    const ClientHashes* client = tracked(member);
    return client != nullptr && member.is_in_stream() && !client->given_up &&
           (member.state == MemberState::loading || client->agreed_tick < playback().confirmed());
}

bool DesyncDetector::has_diverged(PeerId peer) const {
    const auto found = clients_.find(peer);
    return found != clients_.end() && found->second.desyncs_in_match != 0;
}

std::uint32_t DesyncDetector::agreed_tick(PeerId peer) const {
    const auto found = clients_.find(peer);
    return found != clients_.end() ? found->second.agreed_tick : 0;
}

std::uint32_t DesyncDetector::desyncs(PeerId peer) const {
    const auto found = clients_.find(peer);
    return found != clients_.end() ? found->second.desyncs : 0;
}

DesyncDetector::Desync* DesyncDetector::find_desync(const Member& member) {
    const auto found = std::find_if(desyncs_.begin(), desyncs_.end(), [&](const Desync& desync) {
        return desync.connection == member.connection->id();
    });
    return found != desyncs_.end() ? &*found : nullptr;
}

Status DesyncDetector::on_progress(const Member& member, const ClientNote& progress) {
    if (tracked(member) == nullptr || progress.epoch != member.epoch) {
        return {};
    }
    if (progress.tick > playback().confirmed()) {
        return check_range("the tick that it has confirmed", progress.tick, 0, playback().confirmed());
    }
    ClientHashes& client = clients_[member.info.id];
    const TickHash* own = playback().timeline().hash(progress.tick);
    if (own == nullptr || progress.tick <= client.agreed_tick || client.given_up) {
        return {};
    }
    if (static_cast<std::uint32_t>(own->running) == progress.running_hash) {
        client.agreed_tick = progress.tick;
    } else if (!is_investigating(member.info.id)) {
        open_desync(member, progress.tick);
    }
    return {};
}

void DesyncDetector::open_desync(const Member& member, std::uint32_t tick) {
    const Timeline& timeline = playback().timeline();
    const std::uint32_t agreed = agreed_tick(member.info.id);
    const auto reports =
        std::count_if(desyncs_.begin(), desyncs_.end(), [](const Desync& open) { return open.wants_report; });
    Desync& desync = desyncs_.emplace_back(Desync{
        .peer = member.info.id,
        .connection = member.connection->id(),
        .seat = first_seat(member.info),
        .epoch = member.epoch,
        .stage_since = session_->now,
        .first_asked = std::max(agreed + 1, timeline.oldest_hash()),
        .follows_agreement = agreed + 1 >= timeline.oldest_hash(),
        .tick = tick,
        .wants_report =
            reports < max_reports_at_once && session_->peer.reports + reports < max_desync_reports,
    });
    for (std::uint32_t each = desync.first_asked; each <= tick; ++each) {
        desync.hashes.push_back(timeline.hash(each)->state);
    }
    send(*member.connection, HashQuery{desync.epoch, desync.first_asked, desync.hashes, desync.wants_report});
}

Status DesyncDetector::on_answer(const Member& member, const FirstDifference& answer,
                                 std::size_t last_snapshot_bytes) {
    Desync* desync = find_desync(member);
    if (desync == nullptr || desync->stage != Desync::Stage::locating || answer.epoch != desync->epoch) {
        return {};
    }
    if (Status status =
            check_range("the first tick that differs", answer.tick, desync->first_asked, desync->tick);
        !status) {
        return status;
    }
    desync->stage = Desync::Stage::voting;
    desync->stage_since = session_->now;
    desync->tick = answer.tick;
    desync->votes = {
        {seats_of(roster_->host().info), true, desync->hashes[answer.tick - desync->first_asked]},
        {seats_of(member.info), false, answer.hash}};
    clients_[member.info.id].diverged_tick = answer.tick;
    clients_[member.info.id].diverged_hash = answer.hash;
    if (desync->wants_report) {
        begin_report(*desync, member, answer, last_snapshot_bytes);
    }
    return {};
}

void DesyncDetector::begin_report(Desync& desync, const Member& member, const FirstDifference& answer,
                                  std::size_t last_snapshot_bytes) {
    DesyncReport report{
        .identity = session_->peer.identity,
        .settings = session_->peer.config.settings,
        .tick = desync.tick,
        .tick_is_exact = answer.exact && (desync.tick > desync.first_asked || desync.follows_agreement),
        .sides = {DesyncSide{desync.votes[0], build_description()},
                  DesyncSide{desync.votes[1], printable(answer.build)}}};
    // A state that is known to be large is not saved just to learn its size.
    const std::size_t limit = options_->report_snapshot_bytes;
    const bool whole = last_snapshot_bytes <= limit && playback().confirmed_state().save().size() <= limit;
    const ReportBuilder& builder = desync.report.emplace(std::move(report), playback().timeline(), whole);
    member.connection->set_transfer_limit(builder.answer_limit());
    member.connection->transfer(share(builder.query(desync.epoch)));
    desync.awaits_state = true;
}

void DesyncDetector::on_state(const Member& member, std::optional<DivergedState> state) {
    Desync* desync = find_desync(member);
    if (desync == nullptr || !desync->awaits_state || (state && state->epoch != desync->epoch)) {
        return;
    }
    desync->awaits_state = false;
    const Status added =
        state ? desync->report->add_client_state(std::move(*state)) : Error{"it is too large"};
    if (!added) {
        session_->peer.warn("the desync report lacks the state of peer " + std::to_string(desync->peer) +
                            ": " + added.error().message);
    }
}

// Returns false if some votes are still to come.
bool DesyncDetector::count_votes(const Desync& desync, std::vector<PeerHash>& votes) const {
    bool complete = true;
    for (const auto& [id, member] : roster_->members()) {
        const ClientHashes* client = tracked(member);
        if (id == desync.peer || client == nullptr) {
            continue;
        }
        // One that was given its state of this tick, or had diverged before it, has no opinion of its own.
        const bool diverged_before =
            client->diverged_tick > client->snapshot_tick && client->diverged_tick < desync.tick;
        if (client->diverged_tick == desync.tick) {
            votes.push_back({seats_of(member.info), false, client->diverged_hash});
        } else if (client->snapshot_tick >= desync.tick || diverged_before) {
            continue;
        } else if (client->agreed_tick >= desync.tick || client->diverged_tick > desync.tick) {
            votes.push_back({seats_of(member.info), false, desync.votes[0].hash});
        } else {
            complete = false;
        }
    }
    return complete;
}

Verdict DesyncDetector::announce_verdict(const Desync& desync) {
    PeerState& peer = session_->peer;
    const std::vector<PeerHash> few = minority({.peers = desync.votes});
    const auto is_among_few = [&](const PeerHash& vote) {
        return std::find(few.begin(), few.end(), vote) != few.end();
    };
    const bool blames_host = is_among_few(desync.votes[0]) && !is_among_few(desync.votes[1]);
    const std::optional<int> seat = blames_host ? first_seat(roster_->host().info) : desync.seat;
    Verdict verdict{.tick = desync.tick, .peer = blames_host ? peer.host : desync.peer};
    if (seat) {
        verdict.seat = static_cast<std::uint8_t>(*seat);
    }
    verdict.text =
        "desync on tick " + std::to_string(desync.tick) + ": " +
        to_string(desync.votes[blames_host ? 0 : 1]) +
        (few.empty() ? " differs from the host, and neither has a majority" : " differs from the majority");
    if (!blames_host || std::exchange(host_blamed_for_, desync.tick) != desync.tick) {
        peer.events.push_back({.kind = SessionEvent::Kind::desync,
                               .tick = desync.tick,
                               .peer = verdict.peer,
                               .seat = seat,
                               .text = verdict.text});
    }
    ++peer.stats.desyncs;
    return verdict;
}

// A desync is often followed by a crash, and must not vanish with the peer.
void DesyncDetector::announce_without_verdict(const Desync& desync) {
    ++session_->peer.stats.desyncs;
    session_->peer.events.push_back({.kind = SessionEvent::Kind::desync,
                                     .tick = desync.tick,
                                     .peer = desync.peer,
                                     .seat = desync.seat,
                                     .text = "desync on tick " + std::to_string(desync.tick) +
                                             " or earlier: peer " + std::to_string(desync.peer) +
                                             " differs from the host, and could not be asked more"});
}

// Even when the host is in the minority, its state is the one that the match goes on from.
void DesyncDetector::choose_remedy(Desync& desync, const Member& member, std::vector<Remedy>& remedies) {
    ClientHashes& client = clients_[desync.peer];
    ++client.desyncs;
    desync.drops_peer = ++client.desyncs_in_match > options_->max_resyncs && !playback().ended();
    client.given_up = desync.drops_peer || playback().ended() || !member.is_in_stream();
    if (!client.given_up) {
        remedies.push_back({desync.peer});
    }
}

void DesyncDetector::publish_report(Desync& desync, const Member* member) {
    if (!desync.report) {
        return;
    }
    if (member != nullptr) {
        member->connection->set_transfer_limit(0);
    }
    Result<Bytes> file = desync.report->encode(desync.votes);
    if (!file) {
        session_->peer.warn("the desync report was not made: " + file.error().message);
        return;
    }
    if (member != nullptr && file->size() <= max_received_report_bytes) {
        member->connection->transfer(share(ReportFile{desync.tick, {*file}}));
    }
    session_->peer.publish_report(desync.tick, desync.peer, std::move(*file));
}

// Returns true when the desync is dealt with.
bool DesyncDetector::advance(Desync& desync, std::vector<Remedy>& remedies) {
    const Member* member = roster_->find_by_connection(desync.connection);
    const Time waited = session_->now - desync.stage_since;
    const Time patience = stall_patience(session_->peer.config);
    if (desync.stage == Desync::Stage::locating) {
        if (member == nullptr) {
            announce_without_verdict(desync);
        } else if (waited > patience) {
            remedies.push_back(
                {desync.peer, Goodbye{CloseReason::desynced,
                                      "its state differs from the host's, and it does not say since when"}});
        }
        return member == nullptr;
    }
    if (desync.stage == Desync::Stage::voting) {
        std::vector<PeerHash> votes = desync.votes;
        if (!count_votes(desync, votes) && member != nullptr && waited < voting_time) {
            return false;
        }
        desync.votes = std::move(votes);
        desync.stage = Desync::Stage::reporting;
        const Verdict verdict = announce_verdict(desync);
        if (member != nullptr) {
            send(*member->connection, verdict);
            choose_remedy(desync, *member, remedies);
        }
    }
    // Nothing more is learned of this client while its desync is open, so a report may not take for ever.
    if (member != nullptr && desync.awaits_state && waited < max_loading_time &&
        member->connection->transfer_silence(session_->now) < patience) {
        return false;
    }
    publish_report(desync, member);
    if (member != nullptr && desync.drops_peer) {
        remedies.push_back({desync.peer, Goodbye{CloseReason::desynced,
                                                 "its state differed from the host's " +
                                                     std::to_string(clients_[desync.peer].desyncs_in_match) +
                                                     " times, last on tick " + std::to_string(desync.tick)}});
    }
    return true;
}

std::vector<DesyncDetector::Remedy> DesyncDetector::update() {
    std::vector<Remedy> remedies;
    for (auto desync = desyncs_.begin(); desync != desyncs_.end();) {
        desync = advance(*desync, remedies) ? desyncs_.erase(desync) : std::next(desync);
    }
    return remedies;
}

}  // namespace instep::net
