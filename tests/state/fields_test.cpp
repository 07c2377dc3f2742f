#include <instep/core/fields.hpp>

#include <deque>
#include <map>
#include <set>

#include <instep/core/random.hpp>
#include <instep/core/vec2.hpp>

#include "support/catch.hpp"

namespace instep::test {
namespace {

enum class Team : std::uint16_t { red = 1, blue = 0x0203 };

struct Padded {
    std::uint8_t small = 0;
    std::uint32_t large = 0;
    bool operator==(const Padded&) const = default;
    static void fields(auto& self, auto& f) {
        f("small", self.small);
        f("large", self.large);
    }
};

struct Reordered {
    std::uint8_t first = 1;
    std::uint8_t second = 2;
    static void fields(auto& self, auto& f) {
        f("second", self.second);
        f("first", self.first);
    }
};

struct PartlyListed {
    std::uint8_t listed = 1;
    std::uint8_t cache = 9;
    static void fields(auto& self, auto& f) { f("listed", self.listed); }
};

struct Flags {
    bool on = false;
    std::uint8_t level = 0;
    static void fields(auto& self, auto& f) {
        f("on", self.on);
        f("level", self.level);
    }
};

struct Everything {
    bool flag = false;
    std::int64_t number = 0;
    Team team = Team::red;
    Vec2 position;
    Wide energy;
    std::string name;
    std::int16_t plain[2] = {};
    std::array<Padded, 2> padded{};
    std::vector<bool> bits;
    std::deque<std::vector<Vec2>> paths;
    std::optional<Padded> target;
    std::variant<std::monostate, std::int8_t, std::string> order;
    std::pair<std::uint8_t, Fixed> pair;
    std::map<std::string, std::int32_t> scores;
    std::set<std::int8_t, std::greater<>> marks;

    bool operator==(const Everything&) const = default;
    static void fields(auto& self, auto& f) {
        f("flag", self.flag);
        f("number", self.number);
        f("team", self.team);
        f("position", self.position);
        f("energy", self.energy);
        f("name", self.name);
        f("plain", self.plain);
        f("padded", self.padded);
        f("bits", self.bits);
        f("paths", self.paths);
        f("target", self.target);
        f("order", self.order);
        f("pair", self.pair);
        f("scores", self.scores);
        f("marks", self.marks);
    }
};

Everything full_value() {
    return {true,
            INT64_MIN,
            Team::blue,
            {1, -2},
            Wide(7),
            "gr\xC3\xBCn",
            {-1, 2},
            {{{1, 2}, {3, 4}}},
            {true, false, true},
            {{{1, 2}, {3, 4}}, {}},
            Padded{5, 6},
            std::string("hold"),
            {9, 3},
            {{"a", 1}, {"b", -1}},
            {-3, 8}};
}

struct Branch {
    std::vector<Branch> children;
    static void fields(auto& self, auto& f) { f("children", self.children); }
};

/// Notes the size of each piece that it is given.
struct PieceSink final : Sink {
    std::vector<std::size_t> pieces;
    void append(ByteView bytes) override { pieces.push_back(bytes.size()); }
};

template <class T>
std::string refusal_of(const Bytes& bytes) {
    return from_bytes<T>(bytes).error().message;
}

}  // namespace

TEST_CASE("bytes are little-endian and free of padding") {
    CHECK(to_bytes(Padded{1, 0x02030405}) == Bytes{1, 5, 4, 3, 2});
    CHECK(to_bytes(std::int16_t{-2}) == Bytes{0xFE, 0xFF});
    CHECK(to_bytes(Team::blue) == Bytes{3, 2});
    CHECK(to_bytes(Fixed(1)) == Bytes{0, 0, 1, 0});
    CHECK(to_bytes(Wide(1)) == Bytes{0, 0, 0, 0, 1, 0, 0, 0});
    CHECK(to_bytes(std::string("ab")) == Bytes{2, 'a', 'b'});
    CHECK(to_bytes(std::optional<std::uint8_t>(7)) == Bytes{1, 7});
    CHECK(to_bytes(std::variant<bool, std::uint16_t>(std::uint16_t{7})) == Bytes{1, 7, 0});
    CHECK(to_bytes(std::map<std::uint8_t, bool>{{4, true}, {2, false}}) == Bytes{2, 2, 0, 4, 1});
    const Bytes long_list = to_bytes(Bytes(300));
    CHECK(Bytes(long_list.begin(), long_list.begin() + 2) == Bytes{0xAC, 0x02});
}

TEST_CASE("every accepted type comes back as it went") {
    CHECK(from_bytes<Everything>(to_bytes(full_value())).value() == full_value());
    // Reading over a full value leaves nothing of it.
    Everything value = full_value();
    const Bytes empty = to_bytes(Everything{});
    Reader(empty).value(value);
    CHECK(value == Everything{});
}

TEST_CASE("an array goes in bulk only if its memory is its portable form") {
    CHECK(to_bytes(std::vector<Reordered>(2)) == Bytes{2, 2, 1, 2, 1});
    CHECK(to_bytes(std::vector<PartlyListed>(2)) == Bytes{2, 1, 1});
    CHECK(to_bytes(std::vector<Padded>{{1, 2}}) == Bytes{1, 1, 2, 0, 0, 0});
    CHECK(from_bytes<std::vector<Reordered>>(Bytes{1, 5, 6})->front().first == 6);

    std::vector<Vec2> points(10'000);
    Random random(1);
    for (Vec2& point : points) {
        point = {random.between(Fixed(-9), Fixed(9)), random.unit()};
    }
    CHECK(to_bytes(points) == to_bytes(std::deque<Vec2>(points.begin(), points.end())));
    CHECK(from_bytes<std::vector<Vec2>>(to_bytes(points)).value() == points);
    if constexpr (std::endian::native == std::endian::little) {
        PieceSink sink;
        Writer(sink).elements(std::span(points));
        CHECK(sink.pieces == std::vector<std::size_t>{80'000});
    }
}

TEST_CASE("a block is written inline when bytes are kept") {
    Bytes bytes;
    VectorSink sink(bytes);
    Writer writer(sink);
    const BlockDigest digest;
    for (int i = 0; i < 2; ++i) {
        writer.block(digest, [](Writer& inner) { inner.value(std::uint8_t{7}); });
    }
    writer.flush();
    CHECK_FALSE(writer.hashing());
    CHECK(bytes == Bytes{7, 7});
}

TEST_CASE("malformed bytes are refused with the path and the cause") {
    CHECK(refusal_of<std::vector<Flags>>({2, 1, 0, 3, 0}) == "[1].on: a flag is 3, not 0 or 1");
    CHECK(refusal_of<Padded>({1, 2}) == "large: the data ends at byte 2, but 5 are needed");
    CHECK(refusal_of<std::uint8_t>({1, 2, 3}) == "2 bytes are left over after byte 1");
    CHECK(refusal_of<std::variant<bool, Team>>({2, 0}) == "2 is above the limit of 1");
    CHECK(refusal_of<std::set<std::uint8_t>>({2, 5, 5}) == "[1]: the keys do not ascend");
    CHECK(refusal_of<std::set<std::uint8_t>>({2, 5, 4}) == "[1]: the keys do not ascend");
    CHECK(refusal_of<std::string>({0x80, 0}) == "a variable-length number is malformed");
    CHECK(refusal_of<std::string>(Bytes(11, 0xFF)) == "a variable-length number is malformed");
}

TEST_CASE("no length sizes an allocation unchecked") {
    CHECK(refusal_of<std::vector<Padded>>({100, 0}) ==
          "a count of 100 does not fit the 1 bytes that are left");
    CHECK(refusal_of<std::string>({0xFF, 0xFF, 0xFF, 0xFF, 0x0F}) ==
          "4294967295 is above the limit of 67108864");

    using Swollen = std::vector<std::optional<std::array<std::uint8_t, 100'000>>>;
    CHECK(refusal_of<Swollen>(to_bytes(Bytes(20'000))).ends_with("1073741824 bytes of memory"));

    Bytes nested(max_list_nesting, 1);
    nested.back() = 0;
    CHECK(from_bytes<Branch>(nested));
    CHECK(refusal_of<Branch>(Bytes(1'000'000, 1)).ends_with("lists nest deeper than the limit of 64"));
}

TEST_CASE("a reader's first failure sticks") {
    const Bytes bytes{1, 2, 3, 4};
    Reader reader(bytes);
    reader.fail("first");
    reader.fail("second");
    CHECK(reader.read<std::uint8_t>() == 0);
    CHECK(reader.count() == 0);
    CHECK(reader.remaining() == 0);
    CHECK(reader.message() == "first");
    CHECK_FALSE(reader.ran_out());
}

TEST_CASE("bytes that load at all save to the same bytes") {
    const Bytes whole = to_bytes(full_value());
    for (std::size_t size = 0; size < whole.size(); ++size) {
        REQUIRE_FALSE(from_bytes<Everything>(ByteView(whole).first(size)));
    }
    Random random(2);
    int loaded = 0;
    for (int i = 0; i < 5000; ++i) {
        Bytes bytes = whole;
        const std::uint32_t at = random.below(static_cast<std::uint32_t>(bytes.size()));
        bytes[at] = static_cast<std::uint8_t>(random.next());
        if (const auto value = from_bytes<Everything>(bytes)) {
            REQUIRE(to_bytes(*value) == bytes);
            ++loaded;
        }
    }
    CHECK(loaded > 1000);
}

}  // namespace instep::test
