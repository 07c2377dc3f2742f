#pragma once

#include <instep/replay/detail/partial_description.hpp>
#include <instep/replay/report.hpp>

#include "play/timeline.hpp"
#include "protocol/messages.hpp"

namespace instep::net {

/// Gathers the two states of one desync report. Small ones are kept whole. Of large ones only the fields that
/// differ are described, sent and kept.
class ReportBuilder {
public:
    /// Takes the host's side from the timeline. `report` has its tick, and `whole` says if snapshots are
    /// kept.
    ReportBuilder(DesyncReport report, const Timeline& timeline, bool whole);

    /// What to ask the client, and the most bytes that its answer may have.
    [[nodiscard]] StateQuery query(std::uint8_t epoch) const;
    [[nodiscard]] std::size_t answer_limit() const;

    /// Takes the client's side. If it fails, the report goes without.
    Status add_client_state(DivergedState state);

    /// The file, with everyone's hash of the tick.
    Result<Bytes> encode(std::vector<PeerHash> peers);

private:
    [[nodiscard]] std::size_t state_limit() const;

    DesyncReport report_;
    /// The host's state and its blocks, unless it is kept whole.
    std::unique_ptr<Simulation> state_;
    detail::BlockKeys keys_;
};

}  // namespace instep::net
