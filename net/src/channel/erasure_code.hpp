#pragma once

#include <deque>
#include <vector>

#include "channel/reliable_stream.hpp"

// Forward error correction, so that a lost packet costs a tick or two and not a round trip even when a stream
// carries more than each packet can repeat. It is a sliding-window random linear code over GF(256), after the
// idea of RFC 8681.
//
// The bytes that a packet is the first to carry are a *source symbol* s_i. A *repair symbol* is
//
//     r = c_1 s_1 + c_2 s_2 + ... + c_n s_n
//
// over the last n of them, byte by byte, with pseudo-random coefficients and shorter symbols padded with
// zeros. The receiver subtracts the symbols that it has. What is left is a linear equation in the ones that
// it lacks, so any k repairs almost always restore any k lost symbols.

namespace instep::net {

/// The most source symbols in one repair.
inline constexpr std::size_t max_repair_window = 48;
/// The most bytes by which a written repair is longer than its longest source symbol.
inline constexpr std::size_t repair_header_bytes = 7 + 1 + 1 + 2 * max_repair_window;

/// Decides when a stream sends repairs, and makes them.
class RepairEncoder {
public:
    /// Takes each run of bytes that is sent for the first time. They must follow one another.
    void add_source(Range range, bool protect);

    /// Call it for each regular packet. `protect` is false if repairs are of no use at present.
    void begin_round(std::uint64_t acknowledged, double loss, bool protect);

    [[nodiscard]] bool is_due() const { return credit_ >= 1; }
    /// Writes a repair; false if everything has been acknowledged meanwhile.
    bool write(Writer& writer, const SendStream& stream);

private:
    struct Source {
        Range range;
        std::uint64_t round = 0;
    };

    std::deque<Source> window_;
    std::uint64_t round_ = 0;
    // The repairs that are owed.
    double credit_ = 0;
    double credit_this_round_ = 0;
    double credit_per_source_ = 0;
    std::uint8_t seed_ = 0;
    Bytes symbol_;
};

/// Restores the lost parts of a stream from repairs.
class RepairDecoder {
public:
    /// Takes what `RepairEncoder::write` wrote.
    void read(Reader& reader, const ReceiveStream& stream);

    /// Gives the stream all that can be restored. Call it after the stream or this has taken anything.
    void restore(ReceiveStream& stream);

    /// Allows more work. Call it once for each update, so that a flood of repairs cannot hold one up.
    void begin_update() { repairs_this_update_ = 0; }

private:
    struct Term {
        Range source;
        std::uint8_t coefficient = 0;
    };

    // The sum of the terms, which are in stream order, equals `value`.
    struct Equation {
        std::vector<Term> terms;
        Bytes value;

        void subtract_known(const ReceiveStream& stream);
        void eliminate(const Equation& pivot);
        void normalise();
    };

    void insert(Equation equation);

    // In reduced row echelon form: the first term of each has the coefficient 1, and is in no other.
    std::vector<Equation> equations_;
    int repairs_this_update_ = 0;
};

}  // namespace instep::net
