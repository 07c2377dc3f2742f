#include <instep/core/fields.hpp>
#include <instep/core/random.hpp>
#include <instep/replay/detail/seats.hpp>
#include <instep/replay/record.hpp>

#include "support/catch.hpp"

#include <algorithm>

namespace instep::test {
namespace {

using Outcome = StreamCoder::Outcome;

/// A record that follows on from the coder's last, with any kind of change.
Record random_record(const StreamCoder& coder, int seats, std::size_t input_bytes, Random& random) {
    if (random.below(10) == 0) {
        const auto kind = static_cast<StreamEvent::Kind>(64 + random.below(192));
        return {.is_tick = false, .events = {{kind, 200, random.next(), Bytes(random.below(4), 7)}}};
    }
    Record record{.present = coder.seated(),
                  .inputs = Bytes(coder.last_inputs().begin(), coder.last_inputs().end())};
    const std::uint32_t unrest = 1 + random.below(30);
    for (int seat = 0; seat < seats; ++seat) {
        const auto event = [&](StreamEvent::Kind kind, std::size_t size) {
            record.events.push_back({kind, static_cast<std::uint8_t>(seat), random.below(3), Bytes(size, 9)});
        };
        const std::span<std::uint8_t> input = record.input(seat, input_bytes);
        if (random.below(40) == 0) {
            // With or without the event that would explain it.
            record.present ^= seat_bit(seat);
            if ((record.present & seat_bit(seat)) != 0 && random.below(4) != 0) {
                event(StreamEvent::Kind::join, 3);
            }
        }
        if ((record.present & seat_bit(seat)) == 0) {
            std::fill(input.begin(), input.end(), std::uint8_t{0});
            continue;
        }
        for (std::uint8_t& byte : input) {
            if (random.below(unrest) == 0) {
                byte = static_cast<std::uint8_t>(
                    byte + (random.below(2) == 0 ? random.between(-5, 5) : random.between(0, 255)));
            }
        }
        if (random.below(100) == 0) {
            event(StreamEvent::Kind::command, random.below(300));
        } else if (random.below(100) == 0) {
            event(StreamEvent::Kind::leave, 0);
        }
    }
    return record;
}

Bytes coded(StreamCoder& coder, const Record& record) {
    Bytes bytes;
    REQUIRE(coder.encode(record, bytes));
    return bytes;
}

}  // namespace

TEST_CASE("the seats of a set come in ascending order") {
    const auto seats_of = [](SeatSet set) {
        std::vector<int> seats;
        for (const int seat : detail::each_seat(set)) {
            seats.push_back(seat);
        }
        return seats;
    };
    CHECK(seats_of(0).empty());
    CHECK(seats_of(seat_bit(63) | seat_bit(32) | seat_bit(0)) == std::vector{0, 32, 63});
    CHECK(seats_of(~SeatSet{0}).size() == max_seats);
}

TEST_CASE("records come back as they went, and one cut short is incomplete") {
    const int seats = GENERATE(1, 4, 7, 8, 9, 64);
    const std::size_t input_bytes = GENERATE(0, 1, 2, 9, 256);
    StreamCoder encoder(seats, input_bytes);
    StreamCoder decoder = encoder;
    Random random(seats + 100 * input_bytes);
    Record decoded;
    for (int i = 0; i < 150; ++i) {
        const Record record = random_record(encoder, seats, input_bytes, random);
        Bytes bytes = coded(encoder, record);
        const std::size_t size = bytes.size();
        for (const std::size_t cut :
             {size - 1, std::size_t{random.below(static_cast<std::uint32_t>(size))}}) {
            REQUIRE(decoder.decode(ByteView(bytes).first(cut), decoded).outcome == Outcome::incomplete);
        }
        bytes.push_back(0xFF);
        REQUIRE(decoder.decode(bytes, decoded).size == size);
        REQUIRE(decoded == record);
        REQUIRE(decoder == encoder);
    }
}

TEST_CASE("an unchanged tick takes one byte, and a change few") {
    for (const int seats : {1, 4, 7, 8, 64}) {
        StreamCoder coder(seats, 2);
        Record record = coder.blank_record();
        record.present = ~SeatSet{0} >> (64 - seats);
        coded(coder, record);
        CHECK(coded(coder, record).size() == 1);
    }
    StreamCoder coder(4, 2);
    Record record{.present = 0b1111, .inputs = Bytes(8)};
    coded(coder, record);
    record.inputs[2] = 1;
    // Bits from the lowest: plain 0, players 0100, bytes 10, a small step 0, and +1 as 4.
    CHECK(coded(coder, record) == Bytes{0b0010'0100, 0b100});
    record.inputs[4] = 100;
    record.inputs[5] = 200;
    CHECK(coded(coder, record).size() == 4);
}

TEST_CASE("a latecomer decodes from a saved baseline") {
    StreamCoder encoder(9, 3);
    Random random(5);
    for (int i = 0; i < 60; ++i) {
        coded(encoder, random_record(encoder, 9, 3, random));
    }
    REQUIRE(encoder.seated() != 0);
    Bytes baseline;
    VectorSink sink(baseline);
    Writer writer(sink);
    encoder.write_baseline(writer);
    writer.flush();

    StreamCoder latecomer(9, 3);
    Reader reader(baseline);
    latecomer.read_baseline(reader);
    CHECK(reader.ok());
    CHECK(latecomer == encoder);

    Reader again(baseline);
    StreamCoder(1, 3).read_baseline(again);
    CHECK_FALSE(again.ok());
}

TEST_CASE("records that break a rule are refused on both sides") {
    StreamCoder coder(2, 1);
    const auto refusal = [&](const Record& record) {
        Bytes bytes;
        std::string message = coder.encode(record, bytes).error().message;
        CHECK(bytes.empty());
        return message;
    };
    const auto with_event = [](StreamEvent event) {
        return Record{.present = 1, .inputs = Bytes(2), .events = {std::move(event)}};
    };
    CHECK(refusal({.present = 4, .inputs = Bytes(2)}) ==
          "a record has a player in seat 2, but the match has 2 seats");
    CHECK(refusal({.inputs = Bytes(3)}) == "a record has 3 bytes of inputs, not 2");
    CHECK(refusal({.is_tick = false, .present = 1}) == "a notice has seats or inputs");
    CHECK(refusal(with_event({StreamEvent::Kind::command, 1, 0, {}})) ==
          "an event of kind 2 is for seat 1, which has no player");
    CHECK(refusal(with_event({StreamEvent::Kind::release, 63, 0, {}})) ==
          "seat 63 is released between ticks, or does not exist");
    CHECK(refusal({.is_tick = false, .events = {{StreamEvent::Kind::release}}}) ==
          "seat 0 is released between ticks, or does not exist");
    CHECK(refusal(with_event({StreamEvent::Kind{9}, 0, 0, {}})) == "an event is of the unknown kind 9");
    CHECK(refusal(with_event({StreamEvent::Kind::command, 0, 0, Bytes(max_event_bytes + 1)})) ==
          "an event has 131073 bytes; the limit is 131072");
    CHECK(
        refusal({.present = 1, .inputs = Bytes(2), .events = std::vector<StreamEvent>(max_record_events + 1)})
            .starts_with("a record has 16385 events"));

    Record record;
    CHECK(coder.decode(Bytes{0x11}, record).problem == "a record has the unknown flags 17");
    CHECK(coder.decode(Bytes{0x05, 0x04, 0}, record).outcome == Outcome::malformed);
    CHECK(coder.decode(Bytes{0x09, 0xFF, 0xFF, 0xFF, 0x7F}, record).outcome == Outcome::malformed);
    CHECK(coder.decode(Bytes{0x09, 4, 2, 0, 0, 9}, record).outcome == Outcome::malformed);
    CHECK(coder == StreamCoder(2, 1));
}

TEST_CASE("whatever noise decodes can be encoded again") {
    Random random(3);
    int decoded = 0;
    for (int i = 0; i < 20'000; ++i) {
        Bytes noise(1 + random.below(12));
        for (std::uint8_t& byte : noise) {
            byte = static_cast<std::uint8_t>(random.next() >> random.below(32));
        }
        StreamCoder coder(10, i % 3);
        Record record;
        if (coder.decode(noise, record).outcome == Outcome::decoded) {
            Bytes bytes;
            REQUIRE(StreamCoder(10, i % 3).encode(record, bytes));
            ++decoded;
        }
    }
    CHECK(decoded > 1000);
}

}  // namespace instep::test
