#include "channel/erasure_code.hpp"

#include <array>
#include <cmath>
#include <utility>

#include <instep/net/transport.hpp>

namespace instep::net {
namespace {

// GF(256) modulo x^8 + x^4 + x^3 + x^2 + 1. Adding and subtracting are both exclusive or.
constexpr std::uint8_t gf_double(std::uint8_t a) {
    return static_cast<std::uint8_t>(a << 1U ^ ((a & 0x80U) != 0 ? 0x1DU : 0U));
}

constexpr std::uint8_t gf_multiply(std::uint8_t a, std::uint8_t b) {
    std::uint8_t product = 0;
    for (; b != 0; b >>= 1U, a = gf_double(a)) {
        product ^= (b & 1U) != 0 ? a : std::uint8_t{0};
    }
    return product;
}

// a^255 = 1, so the inverse is a^254 = a^2 a^4 ... a^128.
constexpr std::uint8_t gf_inverse(std::uint8_t a) {
    std::uint8_t inverse = 1;
    for (int i = 0; i < 7; ++i) {
        a = gf_multiply(a, a);
        inverse = gf_multiply(inverse, a);
    }
    return inverse;
}
static_assert(gf_multiply(gf_inverse(0x53), 0x53) == 1);

// sum += factor * symbol. The sum grows to the symbol's length.
void add_multiple(Bytes& sum, ByteView symbol, std::uint8_t factor) {
    // Multiplying distributes over exclusive or, so each bit doubles the part of the table that is known.
    std::array<std::uint8_t, 256> products{};
    for (std::size_t bit = 1; bit < products.size(); bit *= 2, factor = gf_double(factor)) {
        for (std::size_t low = 0; low < bit; ++low) {
            products[bit + low] = products[low] ^ factor;
        }
    }
    sum.resize(std::max(sum.size(), symbol.size()));
    std::transform(symbol.begin(), symbol.end(), sum.begin(), sum.begin(),
                   [table = products.data()](std::uint8_t byte, std::uint8_t so_far) {
                       return static_cast<std::uint8_t>(so_far ^ table[byte]);
                   });
}

// Never 0. The mixing is that of SplitMix64.
std::uint8_t repair_coefficient(std::uint8_t seed, std::uint64_t offset) {
    std::uint64_t mix = (offset << 8U | seed) * 0x9E3779B97F4A7C15;
    mix = (mix ^ mix >> 30U) * 0xBF58476D1CE4E5B9;
    mix = (mix ^ mix >> 27U) * 0x94D049BB133111EB;
    return static_cast<std::uint8_t>(1 + (mix >> 32U) % 255);
}

// The least m for which more than m of `sources` + m packets are lost less than once in 2,000 times, by the
// binomial distribution.
double repairs_needed(int sources, double loss) {
    constexpr double tolerated_failures = 0.0005;
    for (int repairs = 1;; ++repairs) {
        const int packets = sources + repairs;
        double chance = std::pow(1 - loss, packets);
        double success = chance;
        for (int lost = 1; lost <= repairs; ++lost) {
            chance *= loss / (1 - loss) * (packets - lost + 1) / lost;
            success += chance;
        }
        if (1 - success < tolerated_failures) {
            return repairs;
        }
    }
}

}  // namespace

void RepairEncoder::add_source(Range range, bool protect) {
    if (window_.size() == max_repair_window) {
        window_.pop_front();
    }
    window_.push_back({range, round_});
    if (protect) {
        credit_ += credit_per_source_;
        credit_this_round_ += credit_per_source_;
    }
}

// A fast flow earns its repairs by the symbol. That would leave a slow flow, or the end of a burst, waiting
// too long for them, so each round after a symbol also earns a least number.
void RepairEncoder::begin_round(std::uint64_t acknowledged, double loss, bool protect) {
    // A loss should be repaired within this many rounds. For twice as long, later repairs can still help.
    constexpr std::uint64_t repair_rounds = 4;
    // Regular packets repeat anything smaller often enough.
    constexpr std::uint64_t small_source_bytes = 32;
    ++round_;
    while (!window_.empty() && (window_.front().range.end <= acknowledged ||
                                round_ - window_.front().round > 2 * repair_rounds)) {
        window_.pop_front();
    }
    const double earned = std::exchange(credit_this_round_, 0);
    // What the rate did not allow in its own round is not made up for.
    credit_ = protect ? std::fmod(credit_, 1.0) : 0;
    if (!protect) {
        return;
    }
    // The measured loss is of a few hundred packets, so it cannot show that there is none.
    const double feared_loss = std::min(1.1 * loss + 0.005, 0.35);
    credit_per_source_ = repairs_needed(max_repair_window, feared_loss) / max_repair_window;
    const auto recent = std::count_if(window_.begin(), window_.end(), [&](const Source& source) {
        return round_ - source.round <= repair_rounds && source.range.size() > small_source_bytes;
    });
    if (recent != 0) {
        const double least =
            repairs_needed(std::min(static_cast<int>(recent), 8), feared_loss) / repair_rounds;
        credit_ += std::max(least - earned, 0.0);
    }
}

bool RepairEncoder::write(Writer& writer, const SendStream& stream) {
    while (!window_.empty() && window_.front().range.begin < stream.acknowledged()) {
        window_.pop_front();
    }
    credit_ = window_.empty() ? 0 : credit_ - 1;
    if (window_.empty()) {
        return false;
    }
    writer.count(window_.front().range.begin);
    writer.word(++seed_);
    writer.count(window_.size());
    symbol_.clear();
    for (const Source& source : window_) {
        writer.count(source.range.size());
        add_multiple(symbol_, stream.bytes(source.range), repair_coefficient(seed_, source.range.begin));
    }
    writer.raw(symbol_);
    return true;
}

// An equation is left with no terms if it needs bytes that the stream has had and forgotten.
void RepairDecoder::Equation::subtract_known(const ReceiveStream& stream) {
    const auto is_known = [&](const Term& term) { return stream.has(term.source); };
    if (std::all_of(terms.begin(), terms.end(), is_known) || !stream.remembers(terms.front().source.begin)) {
        terms.clear();
    }
    for (const Term& term : terms) {
        if (is_known(term)) {
            add_multiple(value, stream.bytes(term.source), term.coefficient);
        }
    }
    std::erase_if(terms, is_known);
}

// Subtracts the multiple of `pivot` that removes its first term from this equation.
void RepairDecoder::Equation::eliminate(const Equation& pivot) {
    const auto place_of = [&](Range source) {
        return std::lower_bound(terms.begin(), terms.end(), source,
                                [](const Term& term, Range wanted) { return term.source < wanted; });
    };
    const auto shared = place_of(pivot.terms.front().source);
    if (shared == terms.end() || shared->source != pivot.terms.front().source) {
        return;
    }
    const std::uint8_t factor = shared->coefficient;
    add_multiple(value, pivot.value, factor);
    for (const Term& term : pivot.terms) {
        auto own = place_of(term.source);
        if (own == terms.end() || own->source != term.source) {
            own = terms.insert(own, {term.source, 0});
        }
        own->coefficient ^= gf_multiply(term.coefficient, factor);
    }
    std::erase_if(terms, [](const Term& term) { return term.coefficient == 0; });
}

void RepairDecoder::Equation::normalise() {
    const std::uint8_t factor = gf_inverse(terms.front().coefficient);
    for (Term& term : terms) {
        term.coefficient = gf_multiply(term.coefficient, factor);
    }
    Bytes scaled;
    add_multiple(scaled, value, factor);
    value = std::move(scaled);
}

// One step of Gauss-Jordan elimination.
void RepairDecoder::insert(Equation equation) {
    constexpr std::size_t max_equations = 32;
    for (const Equation& pivot : equations_) {
        equation.eliminate(pivot);
    }
    if (equation.terms.empty()) {
        return;
    }
    equation.normalise();
    if (equations_.size() == max_equations) {
        equations_.erase(equations_.begin());
    }
    for (Equation& other : equations_) {
        other.eliminate(equation);
    }
    equations_.push_back(std::move(equation));
    std::erase_if(equations_, [](const Equation& each) { return each.terms.size() > 2 * max_repair_window; });
}

void RepairDecoder::read(Reader& reader, const ReceiveStream& stream) {
    constexpr int max_repairs_per_update = 64;
    std::uint64_t offset = reader.number(max_stream_offset);
    const auto seed = reader.word<std::uint8_t>();
    Equation equation{.terms = std::vector<Term>(reader.count(max_repair_window))};
    std::size_t longest = 0;
    for (Term& term : equation.terms) {
        term = {{offset, offset + reader.number(max_packet_bytes)}, repair_coefficient(seed, offset)};
        offset = term.source.end;
        longest = std::max(longest, term.source.size());
        if (term.source.size() == 0) {
            reader.fail("a repair has an empty symbol");
        }
    }
    const ByteView value = reader.raw(longest);
    if (reader.ok() && ++repairs_this_update_ <= max_repairs_per_update) {
        equation.value.assign(value.begin(), value.end());
        equation.subtract_known(stream);
        insert(std::move(equation));
    }
}

void RepairDecoder::restore(ReceiveStream& stream) {
    // An equation whose first symbol has arrived after all needs another pivot.
    std::vector<Equation> displaced;
    for (Equation& equation : equations_) {
        const bool keeps_pivot = !stream.has(equation.terms.front().source);
        equation.subtract_known(stream);
        if (!keeps_pivot) {
            displaced.push_back(std::exchange(equation, {}));
        }
    }
    std::erase_if(equations_, [](const Equation& equation) { return equation.terms.empty(); });
    for (Equation& equation : displaced) {
        insert(std::move(equation));
    }
    for (const Equation& equation : equations_) {
        if (equation.terms.size() == 1) {
            const Range source = equation.terms.front().source;
            stream.accept({source.begin, ByteView(equation.value).first(source.size())});
        }
    }
    std::erase_if(equations_, [](const Equation& equation) { return equation.terms.size() <= 1; });
}

}  // namespace instep::net
