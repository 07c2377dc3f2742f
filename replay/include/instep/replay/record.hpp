#pragma once
#include <instep/core/detail/push_macros.hpp>

// The confirmed stream: what the host fixes for each tick. Players, spectators and replay files all consume
// it.

#include <cstddef>
#include <cstdint>
#include <vector>

#include <instep/core/bytes.hpp>
#include <instep/core/result.hpp>

namespace instep {

/// The most seats in a match. Seats count from 0.
inline constexpr int max_seats = 64;
/// The most bytes in one seat's input for one tick.
inline constexpr std::size_t max_input_bytes = 256;
/// The most bytes in a command, a profile or the data of any other event.
inline constexpr std::size_t max_event_bytes = std::size_t{1} << 17;
/// The most events in one record.
inline constexpr std::size_t max_record_events = 16384;
/// The most bytes that the events of one record take together, counting 16 for each besides its data.
inline constexpr std::size_t max_record_event_bytes = std::size_t{1} << 24;

/// A set of seats: seat N is bit N.
using SeatSet = std::uint64_t;

/// The set that holds this one seat, which is 0 to `max_seats` - 1.
[[nodiscard]] constexpr SeatSet seat_bit(int seat) {
    return SeatSet{1} << seat;
}

/// What all peers of a match agree on, and a replay keeps.
struct MatchSettings {
    /// Ticks a second at normal speed, 1 to `max_tick_rate`.
    std::uint32_t tick_rate = 60;
    /// Seats in all, 1 to `max_seats`.
    std::uint32_t seats = 2;
    /// The match ends after this tick; 0 if there is no such tick.
    std::uint32_t last_tick = 0;

    bool operator==(const MatchSettings&) const = default;
    static void fields(auto& self, auto& f) {
        f("tick_rate", self.tick_rate);
        f("seats", self.seats);
        f("last_tick", self.last_tick);
    }
};

/// Says which setting, if any, is out of range.
Status check_settings(const MatchSettings& settings);

/// Why a player left.
enum class LeaveReason : std::uint8_t {
    quit,     ///< by choice
    dropped,  ///< the connection was lost; the player may return
    kicked,   ///< by the host's decision
};

/// Anything in the stream besides inputs.
struct StreamEvent {
    /// Kinds below 64 change the simulation, so a reader refuses one that it does not know. Kinds from 64
    /// up never do, and a reader passes over one that it does not know.
    enum class Kind : std::uint8_t {
        join = 0,     ///< `seat` is taken; `data` is the profile; `value` is 1 for a player who returns
        leave = 1,    ///< this is the last tick of `seat`; `value` is a LeaveReason
        command = 2,  ///< `seat` gives the order in `data`
        release = 3,  ///< the player who dropped from `seat` will not return; the seat need not be present
        pause = 64,   ///< `seat` and `value` say who asked and why
        resume = 65,
        speed = 66,  ///< `value` is the new speed, in percent
        end = 67,    ///< no tick follows; `value` says why
        host = 68,   ///< the peer `value`, whose first seat is `seat`, is the host from here on
    };

    Kind kind = Kind::command;
    std::uint8_t seat = 0;
    std::uint32_t value = 0;
    Bytes data;

    bool operator==(const StreamEvent&) const = default;
};

/// One entry of the stream: a tick, or a notice between two ticks. It holds all that a simulation needs.
struct Record {
    /// False for a notice, which has no seats, no inputs and only events of kind 64 and up.
    bool is_tick = true;
    /// The seats that have a player, those who join or leave on this tick included.
    SeatSet present = 0;
    /// One input of `Identity::input_bytes` for each seat of the match; zeros for a seat that is not present.
    Bytes inputs;
    /// In the order in which they happen.
    std::vector<StreamEvent> events;

    /// The input of one seat, given the size of an input.
    [[nodiscard]] ByteView input(int seat, std::size_t input_bytes) const {
        return ByteView(inputs).subspan(static_cast<std::size_t>(seat) * input_bytes, input_bytes);
    }
    [[nodiscard]] std::span<std::uint8_t> input(int seat, std::size_t input_bytes) {
        return std::span(inputs).subspan(static_cast<std::size_t>(seat) * input_bytes, input_bytes);
    }

    /// The seats named by this record's events of one kind.
    [[nodiscard]] SeatSet seats_with(StreamEvent::Kind kind) const;

    bool operator==(const Record&) const = default;
};

/// Codes each record against the tick before it, for the wire and for files. A tick in which nothing changes
/// takes one byte. Records delimit themselves. One coder serves one direction of one stream, and can be
/// copied.
class StreamCoder {
public:
    /// How decoding went.
    enum class Outcome : std::uint8_t { decoded, incomplete, malformed };

    /// The result of `decode`.
    struct Decoded {
        Outcome outcome = Outcome::incomplete;
        /// The bytes that the record took, if it was decoded.
        std::size_t size = 0;
        /// What is wrong, if it is malformed.
        std::string problem;
    };

    /// A coder for no seats, to be assigned over.
    StreamCoder() = default;
    /// Starts from no players and inputs of zeros. Sizes above the limits count as the limits.
    StreamCoder(std::size_t seats, std::size_t input_bytes);

    /// A tick with no players and inputs of zeros, of the size that this coder takes.
    [[nodiscard]] Record blank_record() const;

    /// Adds a record to the end of `out`. One that breaks a limit or a condition above is refused and changes
    /// nothing.
    Status encode(const Record& record, Bytes& out);

    /// Decodes the record at the start of bytes that are not trusted and may stop short. The coder moves on
    /// only if the outcome is `decoded`. Finding a large record incomplete takes constant time.
    [[nodiscard]] Decoded decode(ByteView bytes, Record& record);

    /// Goes back to no players and inputs of zeros. The next record then stands alone.
    void reset();

    /// The seats still taken after the last tick, and their inputs on it, laid out as in a record.
    [[nodiscard]] SeatSet seated() const { return seated_; }
    [[nodiscard]] ByteView last_inputs() const { return inputs_; }

    /// Saves and loads those two, so that a latecomer can start in mid-stream with a coder of the same sizes.
    void write_baseline(Writer& writer) const;
    void read_baseline(Reader& reader);

    bool operator==(const StreamCoder&) const = default;

private:
    [[nodiscard]] Status check(const Record& record) const;
    void move_past(const Record& record);

    std::size_t seats_ = 0;
    std::size_t input_bytes_ = 0;
    SeatSet seated_ = 0;
    Bytes inputs_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
