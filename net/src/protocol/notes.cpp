#include "protocol/notes.hpp"

#include <instep/net/limits.hpp>

#include "channel/connection.hpp"

namespace instep::net {
namespace {

constexpr unsigned note_running = 1;
constexpr unsigned note_speed = 2;
constexpr unsigned note_waiting = 4;
constexpr unsigned note_hints_only = 8;
constexpr double steps_per_tick = 8;
// Keeps sums of ticks from overflow; at 60 ticks a second it is over a year.
constexpr std::uint64_t max_note_tick = std::uint64_t{1} << 31U;

// Ticks near the clock are written as their distance from it.
void write_near(Writer& writer, std::uint32_t tick, std::uint32_t clock) {
    writer.count(to_zigzag(std::int64_t{tick} - clock));
}

std::uint32_t read_near(Reader& reader, std::uint32_t clock) {
    return static_cast<std::uint32_t>(clock + from_zigzag(reader.number(2 * max_note_tick)));
}

std::size_t append_hints(std::span<const Hint> hints, SeatSet left_out, std::uint32_t clock,
                         std::size_t limit, Bytes& bytes) {
    constexpr std::size_t hint_header_bytes = 1 + 5;
    VectorSink sink(bytes);
    Writer writer(sink);
    for (std::size_t i = 0; i < hints.size(); ++i) {
        const Hint& hint = hints[i];
        if ((left_out & seat_bit(hint.seat)) != 0) {
            continue;
        }
        if (bytes.size() + hint_header_bytes + hint.input.size() > limit) {
            return i;
        }
        writer.word(hint.seat);
        write_near(writer, hint.tick, clock);
        writer.raw(hint.input);
        writer.flush();
    }
    return hints.size();
}

}  // namespace

std::size_t encode_note(const HostNote& note, SeatSet own, Bytes& bytes) {
    bytes.clear();
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(note.tag);
    writer.word(static_cast<std::uint8_t>(
        (note.running ? note_running : 0) | (note.speed != 100 ? note_speed : 0) |
        (note.waiting_for != 0 ? note_waiting : 0) | (note.hints_only ? note_hints_only : 0)));
    const auto clock = static_cast<std::uint32_t>(note.position);
    writer.count(static_cast<std::uint64_t>(note.position * steps_per_tick));
    write_near(writer, note.agreed_tick, clock);
    if (note.speed != 100) {
        writer.count(note.speed);
    }
    if (note.waiting_for != 0) {
        writer.count(note.waiting_for);
    }
    writer.flush();
    return append_hints(note.hints, own, clock, max_note_bytes, bytes);
}

std::size_t encode_extra_note(const HostNote& note, std::span<const Hint> hints, std::size_t limit,
                              Bytes& bytes) {
    // Even the least packet has room for the largest input.
    static_assert(max_input_bytes + 64 <= min_packet_bytes);
    encode_note(HostNote{.tag = note.tag, .position = note.position, .hints_only = true}, 0, bytes);
    return append_hints(hints, 0, static_cast<std::uint32_t>(note.position), limit, bytes);
}

bool decode_note(ByteView bytes, std::size_t input_bytes, HostNote& note) {
    Reader reader(bytes);
    note.tag = reader.word<std::uint8_t>();
    const unsigned flags = reader.word<std::uint8_t>();
    note.running = (flags & note_running) != 0;
    note.hints_only = (flags & note_hints_only) != 0;
    note.position =
        static_cast<double>(reader.number(max_note_tick * static_cast<int>(steps_per_tick))) / steps_per_tick;
    const auto clock = static_cast<std::uint32_t>(note.position);
    note.agreed_tick = read_near(reader, clock);
    note.speed =
        (flags & note_speed) != 0 ? static_cast<std::uint32_t>(reader.number(max_speed_percent)) : 100;
    note.waiting_for = (flags & note_waiting) != 0 ? reader.number() : 0;
    note.hints.clear();
    while (reader.remaining() != 0) {
        Hint& hint = note.hints.emplace_back();
        hint.seat = reader.word<std::uint8_t>();
        hint.tick = read_near(reader, clock);
        hint.input = reader.raw(input_bytes);
    }
    return reader.ok() && note.speed >= min_speed_percent;
}

void encode_note(const ClientNote& note, Bytes& bytes) {
    bytes.clear();
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(note.epoch);
    writer.count(note.tick);
    writer.word(note.running_hash);
}

bool decode_note(ByteView bytes, ClientNote& note) {
    Reader reader(bytes);
    note.epoch = reader.word<std::uint8_t>();
    note.tick = static_cast<std::uint32_t>(reader.number(UINT32_MAX));
    note.running_hash = reader.word<std::uint32_t>();
    reader.expect_end();
    return reader.ok();
}

}  // namespace instep::net
