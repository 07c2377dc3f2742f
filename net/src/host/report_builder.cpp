#include "host/report_builder.hpp"

#include <algorithm>
#include <iterator>

namespace instep::net {
namespace {

// Of large states, each side describes at most this much. That is about a million fields.
constexpr std::size_t max_partial_description_bytes = std::size_t{8} << 20U;
constexpr std::size_t state_slack = std::size_t{1} << 20U;

}  // namespace

ReportBuilder::ReportBuilder(DesyncReport report, const Timeline& timeline, bool whole)
    : report_(std::move(report)) {
    const std::uint32_t tick = report_.tick;
    const std::uint32_t kept = std::max(tick, timeline.oldest());
    if (tick >= timeline.oldest()) {
        report_.records = {timeline.record(tick)};
    }
    if (!whole) {
        state_ = timeline.state(kept).clone();
        keys_ = detail::block_keys(*state_);
        report_.sides[0].state = CapturedState{.tick = kept, .hash = state_->hash()};
        return;
    }
    report_.sides[0].state = capture_state(timeline.state(kept), kept);
    if (tick > timeline.oldest() && report_.tick_is_exact) {
        report_.last_agreed = capture_state(timeline.state(tick - 1), tick - 1);
    }
}

std::size_t ReportBuilder::state_limit() const {
    if (state_) {
        return max_partial_description_bytes;
    }
    // A state that has only just diverged is about as large as the host's.
    const CapturedState& own = *report_.sides[0].state;
    return std::min(own.snapshot.size() + own.description.size() + state_slack, max_snapshot_bytes / 2) * 2;
}

StateQuery ReportBuilder::query(std::uint8_t epoch) const {
    return {.epoch = epoch, .whole = !state_, .limit = state_limit(), .skip = keys_};
}

std::size_t ReportBuilder::answer_limit() const {
    return state_limit() + sizeof(std::uint64_t) * keys_.size() + state_slack;
}

Status ReportBuilder::add_client_state(DivergedState state) {
    bool cut_short = state.cut_short;
    if (state_) {
        std::sort(state.unmet.begin(), state.unmet.end());
        detail::BlockKeys shared;
        std::set_difference(keys_.begin(), keys_.end(), state.unmet.begin(), state.unmet.end(),
                            std::back_inserter(shared));
        detail::PartialDescription own = detail::describe_except(*state_, shared, state_limit());
        cut_short = cut_short || own.cut_short;
        if (Status kept = detail::keep_differences(own.bytes, state.description.bytes, cut_short); !kept) {
            return kept;
        }
        report_.sides[0].state->description = std::move(own.bytes);
        state.snapshot = {};
    }
    if (cut_short) {
        report_.metadata[std::string(detail::cut_short_key)] = "true";
    }
    report_.sides[1].state = CapturedState{state.tick, state.hash, std::move(state.snapshot.bytes),
                                           std::move(state.description.bytes)};
    return {};
}

Result<Bytes> ReportBuilder::encode(std::vector<PeerHash> peers) {
    report_.peers = std::move(peers);
    return encode_report(report_);
}

}  // namespace instep::net
