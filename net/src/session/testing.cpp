#include <instep/net/testing.hpp>

#include <deque>

#include <instep/net/session_base.hpp>
#include <instep/replay/report.hpp>
#include <instep/replay/verify.hpp>

#include "protocol/checks.hpp"

namespace instep {
namespace {

// One machine. Its bot plays all seats on that machine's own state, and only its own seat's part is used.
class TestPeer {
public:
    TestPeer(SessionBase session, std::optional<std::size_t> link, const BotMatch& match, Record record,
             std::uint64_t seed)
        : session_(std::move(session)),
          link_(link),
          match_(&match),
          record_(std::move(record)),
          random_(seed) {}

    [[nodiscard]] SessionBase& session() { return session_; }

    std::span<const SessionEvent> update(const SimulatedNetwork& network) {
        return session_.update(
            link_ ? network.now(*link_) : network.now(),
            [this](int seat, std::uint32_t tick, std::span<std::uint8_t> input) { play(seat, tick, input); });
    }

private:
    void play(int seat, std::uint32_t tick, std::span<std::uint8_t> input) {
        record_.events.clear();
        // A bot may look for its own body, which the game makes on the tick on which it joins.
        if (session_.tick() > 0 && match_->play) {
            match_->play(session_.current_simulation(), tick, record_, random_);
        } else if (session_.tick() > 0) {
            detail::change_inputs_at_random(session_.current_simulation(), record_, random_);
        }
        const ByteView own = record_.input(seat, input.size());
        std::copy(own.begin(), own.end(), input.begin());
        for (const StreamEvent& event : record_.events) {
            if (event.kind == StreamEvent::Kind::command && event.seat == seat) {
                // One over the budget is refused, as a player's would be.
                session_.submit_bytes(seat, event.data);
            }
        }
    }

    SessionBase session_;
    std::optional<std::size_t> link_;
    const BotMatch* match_;
    Record record_;
    Random random_;
};

CheckResult explain_desync(const SessionEvent& event) {
    CheckResult result{.tick = event.tick, .message = "desync on tick " + std::to_string(event.tick)};
    if (const Result<DesyncReport> report = read_report(Source::memory(event.data))) {
        result.message = to_string(*report);
        if (const Result<StateDiff> diff = diff_report(*report); diff && !diff->fields.empty()) {
            result.field = diff->fields.front().path;
        }
    }
    return result;
}

class TestMatch {
public:
    TestMatch(const Simulation& start, const BotMatch& match, const NetworkTestOptions& options)
        : start_(&start), match_(&match), options_(&options), network_(match.seed), seeds_(match.seed) {
        const Bytes input = start.default_input();
        for (std::uint8_t seat = 0; seat < static_cast<std::uint8_t>(match.players); ++seat) {
            first_record_.present |= seat_bit(seat);
            first_record_.inputs.insert(first_record_.inputs.end(), input.begin(), input.end());
            first_record_.events.push_back({StreamEvent::Kind::join, seat, 0, start.default_profile()});
        }
        if (match.play) {
            match.play(start, 1, first_record_, seeds_);
        }
    }

    CheckResult run() {
        const auto frame =
            std::chrono::nanoseconds(std::chrono::seconds(1)) / std::max(options_->tick_rate, 60U);
        // A link too slow for its delay stretches a match many times over.
        const auto deadline =
            std::chrono::seconds(60 + 100 * std::uint64_t{match_->ticks} / options_->tick_rate);
        Status status = add_host();
        for (; status && network_.now() < deadline; network_.advance(frame)) {
            status = add_clients();
            if (std::optional<CheckResult> failure = update_all()) {
                return std::move(*failure);
            }
            if (is_over()) {
                return conclude();
            }
        }
        return {.tick = peers_.empty() ? 0 : host().confirmed_tick(),
                .message = status ? "the match did not finish in " + net::seconds_text(deadline)
                                  : status.error().message};
    }

private:
    SessionBase& host() { return peers_.front().session(); }

    Status add(Result<SessionBase> session, std::optional<std::size_t> link) {
        if (!session) {
            return session.error();
        }
        peers_.emplace_back(std::move(*session), link, *match_, first_record_, seeds_.next64());
        return {};
    }

    Status add_host() {
        const HostOptions options{.match = {options_->tick_rate, match_->players, match_->ticks},
                                  .spectators = options_->spectators,
                                  .input_delay = options_->input_delay,
                                  .rollback = match_->rollback};
        const Status status =
            add(SessionBase::host(network_.host(), start_->clone(), options, {first_record_.events[0].data}),
                std::nullopt);
        return status ? host().record(memory_output(recording_)) : status;
    }

    // Players come one after another, so that each gets the seat that its profile is for.
    Status add_clients() {
        const bool is_player = peers_.size() < match_->players;
        const bool is_due = is_player ? host().peers().size() == peers_.size()
                                      : peers_.size() < match_->players + options_->spectators &&
                                            host().confirmed_tick() > match_->ticks / 2 &&
                                            host().phase() == SessionPhase::playing;
        if (!is_due) {
            return {};
        }
        const std::size_t link = network_.add_link(options_->link);
        const std::vector<Bytes> profiles(is_player ? 1 : 0,
                                          first_record_.events[is_player ? peers_.size() : 0].data);
        return add(SessionBase::join(network_.client(link), start_->clone(),
                                     {.local_players = is_player ? 1U : 0U}, profiles),
                   link);
    }

    std::optional<CheckResult> update_all() {
        for (TestPeer& peer : peers_) {
            for (const SessionEvent& event : peer.update(network_)) {
                if (event.kind == SessionEvent::Kind::report) {
                    return explain_desync(event);
                }
                if (event.kind == SessionEvent::Kind::closed || event.kind == SessionEvent::Kind::warning) {
                    return CheckResult{.tick = event.tick, .message = "a peer failed: " + event.text};
                }
            }
        }
        return std::nullopt;
    }

    // A spectator that came too late for the match is in the lobby.
    bool is_over() {
        return host().phase() == SessionPhase::finished && host().stats().desyncs == 0 &&
               std::all_of(peers_.begin(), peers_.end(), [&](TestPeer& peer) {
                   const SessionBase& session = peer.session();
                   return session.phase() == SessionPhase::lobby ||
                          (session.phase() == SessionPhase::finished &&
                           session.stats().agreed_tick == host().confirmed_tick());
               });
    }

    CheckResult conclude() {
        const std::uint32_t tick = host().confirmed_tick();
        const Result<Verification> replayed = verify_replay(Source::memory(recording_), *start_);
        if (!replayed) {
            return {.tick = tick, .message = replayed.error().message};
        }
        if (!replayed->complete) {
            const bool has_field = replayed->mismatch && !replayed->mismatch->fields.fields.empty();
            return {
                .tick = replayed->mismatch ? replayed->mismatch->tick : replayed->tick,
                .field = has_field ? replayed->mismatch->fields.fields.front().path : "",
                .message = "the peers agreed, but the recording does not verify: " + to_string(*replayed)};
        }
        return {.passed = true,
                .tick = tick,
                .message = std::to_string(match_->players) + " players and the recording agree on " +
                           std::to_string(tick) + " ticks, ending on " + hash_text(replayed->hash)};
    }

    const Simulation* start_;
    const BotMatch* match_;
    const NetworkTestOptions* options_;
    SimulatedNetwork network_;
    Random seeds_;
    Record first_record_;
    Bytes recording_;
    std::deque<TestPeer> peers_;
};

}  // namespace

CheckResult network_test(const Simulation& start, const BotMatch& match, const NetworkTestOptions& network) {
    const Status status =
        net::first_failure({check_settings({network.tick_rate, match.players}),
                            net::check_range("the number of ticks", match.ticks, 1, INT32_MAX)});
    return status ? TestMatch(start, match, network).run() : CheckResult{.message = status.error().message};
}

}  // namespace instep
