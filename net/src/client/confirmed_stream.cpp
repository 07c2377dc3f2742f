#include "client/confirmed_stream.hpp"

namespace instep::net {
namespace {

// What an entry takes in memory besides its bytes.
constexpr std::size_t entry_overhead = 64;

}  // namespace

ConfirmedStream::ConfirmedStream(const Begin& begin, const MatchSettings& settings, std::size_t input_bytes,
                                 std::size_t kept_records)
    : log_({begin.match, begin.records, begin.digest}, kept_records),
      seats_(settings.seats),
      coder_(settings.seats, input_bytes) {
    Reader reader(begin.baseline);
    coder_.read_baseline(reader);
    reader.expect_end();
    if (!reader.ok()) {
        failure_ = Goodbye{CloseReason::protocol, "the stream's baseline is malformed: " + reader.message()};
    }
    baseline_.present = coder_.seated();
    baseline_.inputs.assign(coder_.last_inputs().begin(), coder_.last_inputs().end());
}

void ConfirmedStream::push(ByteView entry) {
    waiting_bytes_ += entry.size() + entry_overhead;
    if (waiting_bytes_ > max_backlog_bytes) {
        failure_ = Goodbye{CloseReason::too_slow,
                           "this peer fell " + std::to_string(entries_.size()) + " ticks behind"};
        return;
    }
    entries_.emplace_back(entry.begin(), entry.end());
    log_.append(entry);
}

void ConfirmedStream::extend(ByteView records, const ResumePoint& end) {
    StreamCoder coder = coder_;
    ResumePoint point = log_.end();
    std::vector<ByteView> entries;
    std::size_t memory = 0;
    bool has_ended = false;
    for (Record record; !records.empty(); records = records.subspan(entries.back().size())) {
        const StreamCoder::Decoded result = coder.decode(records, record);
        memory += result.size + entry_overhead;
        if (result.outcome != StreamCoder::Outcome::decoded || has_ended || memory > max_backlog_bytes) {
            return;
        }
        has_ended = std::any_of(record.events.begin(), record.events.end(), [](const StreamEvent& event) {
            return event.kind == StreamEvent::Kind::end;
        });
        point = point_after(point, entries.emplace_back(records.first(result.size)));
    }
    if (point == end) {
        for (const ByteView entry : entries) {
            push(entry);
        }
    }
}

const Record* ConfirmedStream::peek() {
    if (failure_ || entries_.empty()) {
        return nullptr;
    }
    if (!decoded_) {
        const StreamCoder::Decoded result = coder_.decode(entries_.front(), next_);
        if (result.outcome != StreamCoder::Outcome::decoded || result.size != entries_.front().size()) {
            failure_ = Goodbye{CloseReason::protocol,
                               result.problem.empty() ? "a record has the wrong length" : result.problem};
            return nullptr;
        }
        decoded_ = true;
    }
    return &next_;
}

void ConfirmedStream::pop() {
    waiting_bytes_ -= entries_.front().size() + entry_overhead;
    entries_.pop_front();
    decoded_ = false;
}

void ConfirmedStream::add_hints(std::span<const Hint> hints, std::uint32_t confirmed) {
    hints_.erase(hints_.begin(), hints_.lower_bound({confirmed + 1, 0}));
    for (const Hint& hint : hints) {
        if (hint.seat < seats_ && hint.tick > confirmed && hint.tick - confirmed <= max_input_lead) {
            hints_[{hint.tick, hint.seat}].assign(hint.input.begin(), hint.input.end());
        }
    }
}

void ConfirmedStream::correct(std::uint32_t tick, Record& guess) const {
    for (auto hint = hints_.lower_bound({tick, 0}); hint != hints_.end() && hint->first.first == tick;
         ++hint) {
        const int seat = hint->first.second;
        const Bytes& input = hint->second;
        if ((guess.present & seat_bit(seat)) != 0) {
            std::copy(input.begin(), input.end(), guess.input(seat, input.size()).begin());
        }
    }
}

}  // namespace instep::net
