#include "protocol/notes.hpp"

#include <instep/net/limits.hpp>

#include "channel/connection.hpp"

namespace instep::net {
namespace {

constexpr unsigned note_running = 1;
constexpr unsigned note_speed = 2;
constexpr unsigned note_waiting = 4;
constexpr double steps_per_tick = 8;
// Keeps sums of ticks from overflow; at 60 ticks a second it is over a year.
constexpr std::uint64_t max_note_tick = std::uint64_t{1} << 31U;

// Ticks near the clock are written as their distance from it, with the sign in the lowest bit.
void write_near(Writer& writer, std::uint32_t tick, std::uint32_t clock) {
    writer.count(tick >= clock ? 2 * std::uint64_t{tick - clock} : 2 * std::uint64_t{clock - tick} - 1);
}

std::uint32_t read_near(Reader& reader, std::uint32_t clock) {
    const std::uint64_t code = reader.number(2 * max_note_tick);
    return static_cast<std::uint32_t>(code % 2 == 0 ? clock + code / 2 : clock - (code + 1) / 2);
}

}  // namespace

void encode_note(const HostNote& note, SeatSet own, Bytes& bytes) {
    bytes.clear();
    VectorSink sink(bytes);
    Writer writer(sink);
    writer.word(note.tag);
    writer.word(static_cast<std::uint8_t>((note.running ? note_running : 0) |
                                          (note.speed != 100 ? note_speed : 0) |
                                          (note.waiting_for != 0 ? note_waiting : 0)));
    const auto clock = static_cast<std::uint32_t>(note.position);
    writer.count(static_cast<std::uint64_t>(note.position * steps_per_tick));
    write_near(writer, note.agreed_tick, clock);
    if (note.speed != 100) {
        writer.count(note.speed);
    }
    if (note.waiting_for != 0) {
        writer.count(note.waiting_for);
    }
    for (const Hint& hint : note.hints) {
        constexpr std::size_t hint_header_bytes = 1 + 5;
        writer.flush();
        if (bytes.size() + hint_header_bytes + hint.input.size() > max_note_bytes) {
            break;
        }
        if ((own & seat_bit(hint.seat)) == 0) {
            writer.word(hint.seat);
            write_near(writer, hint.tick, clock);
            writer.raw(hint.input);
        }
    }
}

bool decode_note(ByteView bytes, std::size_t input_bytes, HostNote& note) {
    Reader reader(bytes);
    note.tag = reader.word<std::uint8_t>();
    const unsigned flags = reader.word<std::uint8_t>();
    note.running = (flags & note_running) != 0;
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
