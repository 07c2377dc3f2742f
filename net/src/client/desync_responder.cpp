#include "client/desync_responder.hpp"

#include <instep/replay/detail/partial_description.hpp>
#include <instep/replay/report.hpp>

namespace instep::net {

void DesyncResponder::answer(const HashQuery& query, const Timeline& timeline, Connection& connection) {
    FirstDifference answer{
        .epoch = query.epoch, .tick = query.tick, .exact = false, .build = build_description()};
    bool agreed_before = true;
    std::uint32_t tick = query.tick;
    for (const std::uint64_t theirs : query.hashes) {
        const TickHash* own = timeline.hash(tick);
        if (own != nullptr && own->state != theirs) {
            answer.tick = tick;
            answer.exact = agreed_before;
            break;
        }
        agreed_before = own != nullptr;
        ++tick;
    }
    if (const TickHash* own = timeline.hash(answer.tick)) {
        answer.hash = own->state;
    }
    epoch_ = query.epoch;
    tick_ = std::clamp(answer.tick, timeline.oldest(), timeline.confirmed());
    state_ = query.keep_state ? timeline.state(tick_).clone() : nullptr;
    send(connection, answer);
}

void DesyncResponder::answer(const StateQuery& query, Connection& connection) {
    // One state at a time, so that no run of queries can pile them up.
    if (!state_ || query.epoch != epoch_ || connection.is_transferring()) {
        return;
    }
    const std::unique_ptr<Simulation> state = std::move(state_);
    const auto limit = static_cast<std::size_t>(std::min<std::uint64_t>(query.limit, max_snapshot_bytes));
    DivergedState answer{.epoch = epoch_, .tick = tick_, .hash = state->hash()};
    if (query.whole) {
        state->save(answer.snapshot.bytes);
        if (answer.snapshot.bytes.size() > limit) {
            answer.snapshot = {};
        }
    }
    detail::PartialDescription description =
        detail::describe_except(*state, query.skip, limit - answer.snapshot.bytes.size());
    answer.description.bytes = std::move(description.bytes);
    answer.cut_short = description.cut_short;
    answer.unmet = std::move(description.unmet);
    connection.transfer(share(std::move(answer)));
}

void DesyncResponder::accept(ReportFile report, PeerState& peer) {
    Bytes& file = report.file.bytes;
    std::string problem;
    if (peer.reports >= max_desync_reports || file.size() > max_received_report_bytes - report_bytes_) {
        problem = "the limit is " + std::to_string(max_desync_reports) + " reports and " +
                  std::to_string(max_received_report_bytes) + " bytes in a session";
    } else if (const Result<DesyncReport> read = read_report(Source::memory(file)); !read) {
        problem = read.error().message;
    }
    if (problem.empty()) {
        report_bytes_ += file.size();
        peer.publish_report(report.tick, peer.id, std::move(file));
    } else if (!std::exchange(has_warned_, true)) {
        peer.warn("a desync report from the host was not kept: " + problem);
    }
}

}  // namespace instep::net
