#include <instep/replay/game.hpp>

#include <array>
#include <bit>
#include <map>
#include <optional>
#include <variant>

#include "games.hpp"

namespace cross {
namespace {

using instep::Fixed;
using instep::Vec2;
using instep::Wide;

// A number of any size, often one at or beside a limit.
std::int64_t any_bits(instep::Random& random) {
    const auto bits = static_cast<std::int64_t>(random.next64());
    const std::uint32_t shift = random.below(64);
    return (random.below(8) == 0 ? (bits >> 63) ^ INT64_MAX : bits) >> shift;
}

Fixed any_fixed(instep::Random& random) {
    const std::int64_t bits = any_bits(random);
    return Fixed::from_raw(
        static_cast<std::int32_t>(bits == static_cast<std::int32_t>(bits) ? bits : bits >> 32));
}

struct Maths {
    static constexpr std::string_view name = "golden-maths/1";
    using Input = Stick;

    instep::Random random{1};
    std::vector<Wide> numbers;
    std::vector<Vec2> vectors;
    std::vector<instep::Rotation> rotations;
    std::string text;

    void tick(instep::Tick<Input>& /*tick*/) {
        numbers.clear();
        vectors.clear();
        rotations.clear();
        text.clear();
        for (int i = 0; i < 32; ++i) {
            const Vec2 u{any_fixed(random), any_fixed(random)};
            const Vec2 v{any_fixed(random), any_fixed(random)};
            const instep::WideVec2 w{Wide::from_raw(any_bits(random)), Wide::from_raw(any_bits(random))};
            add_arithmetic(u.x, u.y);
            add_arithmetic(w.x, w.y);
            add_functions(u.x, u.y);
            add_geometry(u, v);
            numbers.push_back(length(w));
        }
    }

    template <class Number>
    void add_arithmetic(Number a, Number b) {
        numbers.insert(numbers.end(), {a + b, a - b, a * b, a / b, a % b, a * b.raw(), a / b.raw(), -a,
                                       abs(a), floor(a), ceil(a), round(a), sqrt(a), a.to_fixed(), a.to_int(),
                                       Number::ratio(a.raw(), b.raw()), *Number::parse(to_string(a))});
        text += to_string(a) + to_exact_string(b);
    }

    void add_functions(Fixed a, Fixed b) {
        const Fixed unit = random.between(Fixed{-1}, Fixed{1});
        numbers.insert(numbers.end(),
                       {sin(a), cos(a), tan(a), asin(unit), acos(unit), atan(a), atan2(a, b), exp(unit * 12),
                        log(a), pow(a, b), pow(abs(a), unit), lerp(a, b, unit)});
    }

    void add_geometry(Vec2 u, Vec2 v) {
        const instep::Angle angle = random.angle();
        const auto turn = instep::Rotation::from(angle);
        rotations.insert(rotations.end(),
                         {turn, turn * instep::Rotation::from(instep::Angle::of(u)),
                          instep::Rotation::from(lerp(angle, instep::Angle::from_degrees(v.x), v.y))});
        vectors.insert(vectors.end(),
                       {rotate(turn, u), unrotate(turn, u), normalize(u), clamp_length(u, v.x)});
        numbers.insert(numbers.end(), {dot(u, v), instep::cross(u, v), length(u), distance(u, v),
                                       angle_between(u, v), angle.radians(), angle.degrees()});
    }

    static void fields(auto& self, auto& f) {
        f("random", self.random);
        f("numbers", self.numbers);
        f("vectors", self.vectors);
        f("rotations", self.rotations);
        f("text", self.text);
    }
};

// Its members are laid out with padding, which differs between machines and must not reach the bytes.
struct Ledger {
    static constexpr std::string_view name = "golden-fields/1";
    using Input = Stick;

    enum class Grade : std::uint16_t { low, high = 0x1234 };

    struct Entry {
        bool flag = false;
        std::int64_t amount = 0;
        Grade grade = Grade::low;
        std::optional<Fixed> rate;
        std::variant<std::int8_t, std::string, Vec2> note;

        static void fields(auto& self, auto& f) {
            f("flag", self.flag);
            f("amount", self.amount);
            f("grade", self.grade);
            f("rate", self.rate);
            f("note", self.note);
        }
    };

    instep::Random random{2};
    std::map<std::string, Entry> entries;
    std::array<std::int16_t, 5> recent{};
    std::vector<std::uint32_t> history;

    void tick(instep::Tick<Input>& tick) {
        for (const auto& player : tick.players()) {
            // Keys on both sides of 0x80 would sort differently if the sign of char mattered.
            Entry& entry = entries[std::string(1, static_cast<char>(0x70 + random.below(32)))];
            entry.flag = !entry.flag;
            entry.amount = any_bits(random);
            entry.grade = player.input.x < 0 ? Grade::low : Grade::high;
            entry.rate = player.input.y < 0 ? std::nullopt : std::optional(any_fixed(random));
            if (entry.flag) {
                entry.note = std::to_string(entry.amount);
            } else {
                entry.note = Vec2{player.input.x, player.input.y};
            }
            recent[0] = static_cast<std::int16_t>(player.input.x * player.input.y);
            random.shuffle(recent);
            history.push_back(random.next());
        }
    }

    static void fields(auto& self, auto& f) {
        f("random", self.random);
        f("entries", self.entries);
        f("recent", self.recent);
        f("history", self.history);
    }
};

// The size of long, the sign of char and the byte order. Each foreign target differs in at least one.
constexpr std::uint32_t reference_traits = 811;
constexpr std::uint32_t own_traits = 100 * sizeof(long) + (std::is_signed_v<char> ? 10 : 0) +
                                     (std::endian::native == std::endian::little ? 1 : 0);

struct Faulty {
    static constexpr std::string_view name = "golden-faulty/1";
    using Input = Stick;

    std::uint32_t sum = 0;

    void tick(instep::Tick<Input>& tick) { sum += tick.number() == faulty_tick ? own_traits : 1; }

    static void fields(auto& self, auto& f) { f("sum", self.sum); }
};

}  // namespace

std::vector<Golden> value_goldens() {
    std::vector<Golden> all;
    all.push_back({"maths", 300, instep::make_simulation<Maths>()});
    all.push_back({"fields", 200, instep::make_simulation<Ledger>()});
    return all;
}

Golden faulty_golden(bool as_reference) {
    instep::GameOptions<Faulty> options;
    if (as_reference) {
        options.after_tick = [](Faulty& game, std::uint32_t tick) {
            game.sum += tick == faulty_tick ? reference_traits - own_traits : 0;
        };
    }
    return {"faulty", 60, instep::make_simulation<Faulty>({}, options)};
}

bool unlike_reference() {
    return own_traits != reference_traits;
}

}  // namespace cross
