// The coding is specified in docs/formats.md, under "Records".

#include <algorithm>
#include <bit>

#include <instep/core/fields.hpp>
#include <instep/replay/detail/seats.hpp>
#include <instep/replay/record.hpp>

#include "model/bits.hpp"

namespace instep {
namespace {

using detail::BitReader;
using detail::BitWriter;
using EventKind = StreamEvent::Kind;

// The first byte of a record that is more than a plain tick.
constexpr std::uint8_t flag_extended = 1;
constexpr std::uint8_t flag_notice = 2;
constexpr std::uint8_t flag_seats = 4;
constexpr std::uint8_t flag_events = 8;
constexpr std::uint8_t known_flags = 15;

constexpr std::size_t event_overhead = 16;
// With up to this many players, a bit for each fits the first byte.
constexpr int few_players = 7;
// A byte that moves by at most this much takes 4 bits in place of 9.
constexpr int small_step = 4;

/// Which of up to `max_input_bytes` things changed, in groups of 8.
struct ChangeMask {
    std::array<std::uint8_t, max_input_bytes / 8> groups{};

    void set(std::size_t index) { groups[index / 8] |= static_cast<std::uint8_t>(1U << (index % 8)); }
    [[nodiscard]] bool has(std::size_t index) const { return ((groups[index / 8] >> (index % 8)) & 1) != 0; }

    void write(BitWriter& bits, std::size_t size) const {
        for (std::size_t first = 0; first < size; first += 8) {
            const std::uint8_t group = groups[first / 8];
            if (size > 8) {
                bits.put(group != 0 ? 1 : 0, 1);
            }
            if (size <= 8 || group != 0) {
                bits.put(group, static_cast<int>(std::min<std::size_t>(8, size - first)));
            }
        }
    }

    void read(BitReader& bits, std::size_t size) {
        for (std::size_t first = 0; first < size; first += 8) {
            if (size <= 8 || bits.take(1) != 0) {
                const int width = static_cast<int>(std::min<std::size_t>(8, size - first));
                groups[first / 8] = static_cast<std::uint8_t>(bits.take(width));
            }
        }
    }
};

void write_input_change(BitWriter& bits, ByteView before, ByteView after) {
    ChangeMask changed;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (before[i] != after[i]) {
            changed.set(i);
        }
    }
    if (after.size() > 1) {
        changed.write(bits, after.size());
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (!changed.has(i)) {
            continue;
        }
        const int step = ((after[i] - before[i] + 128) & 0xFF) - 128;
        if (step >= -small_step && step <= small_step) {
            bits.put(0, 1);
            bits.put(static_cast<unsigned>(step < 0 ? step + small_step : step + small_step - 1), 3);
        } else {
            bits.put(1, 1);
            bits.put(after[i], 8);
        }
    }
}

void read_input_change(BitReader& bits, std::span<std::uint8_t> input) {
    ChangeMask changed;
    if (input.size() > 1) {
        changed.read(bits, input.size());
    } else {
        changed.set(0);
    }
    for (std::size_t i = 0; i < input.size(); ++i) {
        if (!changed.has(i)) {
            continue;
        }
        if (bits.take(1) == 0) {
            const int code = static_cast<int>(bits.take(3));
            input[i] = static_cast<std::uint8_t>(input[i] + code - small_step + (code < small_step ? 0 : 1));
        } else {
            input[i] = static_cast<std::uint8_t>(bits.take(8));
        }
    }
}

void write_inputs(BitWriter& bits, const Record& record, ByteView before, std::size_t input_bytes) {
    const auto input_before = [&](int seat) {
        return before.subspan(static_cast<std::size_t>(seat) * input_bytes, input_bytes);
    };
    ChangeMask changed;
    SeatSet changed_seats = 0;
    std::size_t players = 0;
    for (const int seat : detail::each_seat(record.present)) {
        const ByteView input = record.input(seat, input_bytes);
        if (!std::equal(input.begin(), input.end(), input_before(seat).begin())) {
            changed.set(players);
            changed_seats |= seat_bit(seat);
        }
        ++players;
    }
    if (players > few_players) {
        bits.put(changed_seats != 0 ? 1 : 0, 1);
        if (changed_seats == 0) {
            return;
        }
    }
    changed.write(bits, players);
    for (const int seat : detail::each_seat(changed_seats)) {
        write_input_change(bits, input_before(seat), record.input(seat, input_bytes));
    }
}

void read_inputs(BitReader& bits, Record& record, std::size_t input_bytes) {
    const int players = std::popcount(record.present);
    if (players > few_players && bits.take(1) == 0) {
        return;
    }
    ChangeMask changed;
    changed.read(bits, static_cast<std::size_t>(players));
    std::size_t player = 0;
    for (const int seat : detail::each_seat(record.present)) {
        if (changed.has(player++)) {
            read_input_change(bits, record.input(seat, input_bytes));
        }
    }
}

std::size_t count_size(std::uint64_t number) {
    return static_cast<std::size_t>(std::bit_width(number | 1) + 6) / 7;
}

void write_events(Writer& writer, const std::vector<StreamEvent>& events) {
    std::size_t size = 0;
    for (const StreamEvent& event : events) {
        size += 2 + count_size(event.value) + count_size(event.data.size()) + event.data.size();
    }
    writer.count(size);
    for (const StreamEvent& event : events) {
        writer.value(event.kind);
        writer.value(event.seat);
        writer.count(event.value);
        writer.value(event.data);
    }
}

Status read_events(ByteView bytes, std::vector<StreamEvent>& events) {
    Reader reader(bytes);
    while (reader.remaining() != 0) {
        if (events.size() == max_record_events) {
            return Error{"a record has more than " + std::to_string(max_record_events) + " events"};
        }
        StreamEvent& event = events.emplace_back();
        reader.value(event.kind);
        reader.value(event.seat);
        event.value = static_cast<std::uint32_t>(reader.number(UINT32_MAX));
        reader.list(event.data, max_event_bytes);
    }
    return reader.ok() ? Status() : Error{"an event is malformed: " + reader.message()};
}

Status check_events(const Record& record, std::size_t seats) {
    std::size_t total = 0;
    for (const StreamEvent& event : record.events) {
        const auto kind = static_cast<int>(event.kind);
        if (event.data.size() > max_event_bytes) {
            return Error{"an event has " + std::to_string(event.data.size()) + " bytes; the limit is " +
                         std::to_string(max_event_bytes)};
        }
        total += event.data.size() + event_overhead;
        if (event.kind >= EventKind::pause) {
            continue;
        }
        if (event.kind > EventKind::release) {
            return Error{"an event is of the unknown kind " + std::to_string(kind)};
        }
        if (event.kind == EventKind::release) {
            if (!record.is_tick || event.seat >= seats) {
                return Error{"seat " + std::to_string(event.seat) +
                             " is released between ticks, or does not exist"};
            }
        } else if (event.seat >= max_seats || (record.present & seat_bit(event.seat)) == 0) {
            return Error{"an event of kind " + std::to_string(kind) + " is for seat " +
                         std::to_string(event.seat) + ", which has no player"};
        }
    }
    if (record.events.size() > max_record_events || total > max_record_event_bytes) {
        return Error{"a record has " + std::to_string(record.events.size()) + " events of " +
                     std::to_string(total) + " bytes; the limits are " + std::to_string(max_record_events) +
                     " and " + std::to_string(max_record_event_bytes)};
    }
    return {};
}

SeatSet all_seats(std::size_t seats) {
    return seats >= max_seats ? ~SeatSet{0} : seat_bit(static_cast<int>(seats)) - 1;
}

void clear_inputs(Bytes& inputs, SeatSet seats, std::size_t input_bytes) {
    for (const int seat : detail::each_seat(seats)) {
        std::fill_n(inputs.data() + static_cast<std::size_t>(seat) * input_bytes, input_bytes,
                    std::uint8_t{0});
    }
}

StreamCoder::Decoded malformed(std::string problem) {
    return {StreamCoder::Outcome::malformed, 0, std::move(problem)};
}

/// Reads all of an extended record but its inputs.
StreamCoder::Decoded read_extension(ByteView bytes, SeatSet seated, Record& record) {
    Reader reader(bytes);
    const auto flags = reader.word<std::uint8_t>();
    if ((flags & ~known_flags) != 0) {
        return malformed("a record has the unknown flags " + std::to_string(flags));
    }
    const SeatSet seat_changes = (flags & flag_seats) != 0 ? reader.number() : 0;
    const ByteView events =
        (flags & flag_events) != 0 ? reader.raw(reader.count(max_record_event_bytes)) : ByteView();
    if (!reader.ok()) {
        return reader.ran_out() ? StreamCoder::Decoded{}
                                : malformed("a record is malformed: " + reader.message());
    }
    if (const Status status = read_events(events, record.events); !status) {
        return malformed(status.error().message);
    }
    record.is_tick = (flags & flag_notice) == 0;
    record.present = (record.is_tick ? seated | record.seats_with(EventKind::join) : 0) ^ seat_changes;
    return {StreamCoder::Outcome::decoded, reader.position(), {}};
}

}  // namespace

StreamCoder::StreamCoder(std::size_t seats, std::size_t input_bytes)
    : seats_(std::min<std::size_t>(seats, max_seats)),
      input_bytes_(std::min(input_bytes, max_input_bytes)),
      inputs_(seats_ * input_bytes_) {}

Record StreamCoder::blank_record() const {
    return {.inputs = Bytes(inputs_.size())};
}

void StreamCoder::reset() {
    seated_ = 0;
    std::fill(inputs_.begin(), inputs_.end(), std::uint8_t{0});
}

Status StreamCoder::check(const Record& record) const {
    if (!record.is_tick && (record.present != 0 || !record.inputs.empty())) {
        return Error{"a notice has seats or inputs"};
    }
    if (record.is_tick && record.inputs.size() != inputs_.size()) {
        return Error{"a record has " + std::to_string(record.inputs.size()) + " bytes of inputs, not " +
                     std::to_string(inputs_.size())};
    }
    if ((record.present & ~all_seats(seats_)) != 0) {
        return Error{"a record has a player in seat " + std::to_string(std::bit_width(record.present) - 1) +
                     ", but the match has " + std::to_string(seats_) + " seats"};
    }
    return check_events(record, seats_);
}

void StreamCoder::move_past(const Record& record) {
    if (record.is_tick) {
        seated_ = record.present & ~record.seats_with(EventKind::leave);
        inputs_ = record.inputs;
        clear_inputs(inputs_, all_seats(seats_) & ~seated_, input_bytes_);
    }
}

Status StreamCoder::encode(const Record& record, Bytes& out) {
    if (Status status = check(record); !status) {
        return status;
    }
    const SeatSet seat_changes =
        record.is_tick ? record.present ^ (seated_ | record.seats_with(EventKind::join)) : 0;
    const int flags = (record.is_tick ? 0 : flag_notice) | (seat_changes != 0 ? flag_seats : 0) |
                      (record.events.empty() ? 0 : flag_events);
    BitWriter bits(out);
    if (flags == 0) {
        bits.put(0, 1);
    } else {
        VectorSink sink(out);
        Writer writer(sink);
        writer.word(static_cast<std::uint8_t>(flags | flag_extended));
        if (seat_changes != 0) {
            writer.count(seat_changes);
        }
        if (!record.events.empty()) {
            write_events(writer, record.events);
        }
    }
    write_inputs(bits, record, inputs_, input_bytes_);
    move_past(record);
    return {};
}

StreamCoder::Decoded StreamCoder::decode(ByteView bytes, Record& record) {
    if (bytes.empty()) {
        return {};
    }
    record.is_tick = true;
    record.present = seated_;
    record.events.clear();
    Decoded result{Outcome::decoded, 0, {}};
    const bool extended = (bytes.front() & flag_extended) != 0;
    if (extended) {
        result = read_extension(bytes, seated_, record);
        if (result.outcome != Outcome::decoded) {
            return result;
        }
    }
    record.inputs.assign(inputs_.begin(), record.is_tick ? inputs_.end() : inputs_.begin());
    if (const Status status = check(record); !status) {
        return malformed(status.error().message);
    }
    if (record.is_tick) {
        clear_inputs(record.inputs, seated_ & ~record.present, input_bytes_);
        BitReader bits(bytes.subspan(result.size));
        bits.take(extended ? 0 : 1);
        read_inputs(bits, record, input_bytes_);
        result.size += bits.size();
    }
    if (result.size > bytes.size()) {
        return {};
    }
    move_past(record);
    return result;
}

void StreamCoder::write_baseline(Writer& writer) const {
    writer.count(seated_);
    for (const int seat : detail::each_seat(seated_)) {
        writer.raw(inputs_.data() + static_cast<std::size_t>(seat) * input_bytes_, input_bytes_);
    }
}

void StreamCoder::read_baseline(Reader& reader) {
    reset();
    seated_ = reader.number(all_seats(seats_));
    for (const int seat : detail::each_seat(seated_)) {
        const ByteView input = reader.raw(input_bytes_);
        std::copy(input.begin(), input.end(), inputs_.data() + static_cast<std::size_t>(seat) * input_bytes_);
    }
}

}  // namespace instep
