#include "physics/stage.hpp"

#include <instep/replay/hash.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace instep::test {
namespace {

/// The hash that a describer gets of a run that it is offered.
struct Offer {
    const BlockDigest* cache;
    BlockContent content;
};

}  // namespace
}  // namespace instep::test

template <>
struct instep::Codec<instep::test::Offer> {
    static void write(Writer& writer, const test::Offer& offer) { writer.block(*offer.cache, offer.content); }
};

namespace instep::test {
namespace {

/// Keeps a description's leaves by path, and turns down the runs that are among `known`.
class Leaves final : public Describer {
public:
    using Run = std::tuple<std::string, std::size_t, std::uint64_t>;

    explicit Leaves(const World& world, std::set<Run> skipped = {}) : known_(std::move(skipped)) {
        (*this)("", world);
    }

    void begin(Label label) override { open_.push_back(path(label)); }
    void end() override { open_.pop_back(); }
    void signed_integer(Label label, std::int64_t number) override { leaves[path(label)] = number; }
    void unsigned_integer(Label label, std::uint64_t number) override {
        signed_integer(label, static_cast<std::int64_t>(number));
    }
    void boolean(Label label, bool truth) override { signed_integer(label, truth ? 1 : 0); }
    void text(Label label, std::string_view characters) override {
        signed_integer(label, std::ssize(characters));
    }
    void fixed(Label label, std::int64_t raw, int /*fraction_bits*/) override { signed_integer(label, raw); }
    void none(Label label) override { signed_integer(label, -1); }

    bool wants_block(std::size_t first, const BlockDigest& cache, BlockContent content) override {
        const Run run{open_.back(), first, hash_of(Offer{&cache, content})};
        offered.insert(run);
        return !known_.contains(run);
    }

    std::map<std::string, std::int64_t> leaves;
    std::set<Run> offered;

private:
    [[nodiscard]] std::string path(Label label) const {
        return open_.back() + "/" +
               (label.kind == Label::Kind::index ? std::to_string(label.number) : std::string(label.text));
    }

    std::set<Run> known_;
    std::vector<std::string> open_{""};
};

/// Describes `changed` without what it has in common with `base`, checks that this hides no difference, and
/// returns the number of slots that it still shows.
std::size_t slots_shown(const World& base, const World& changed) {
    const Leaves before(base);
    const Leaves partial(changed, before.offered);
    std::string hidden;
    for (const auto& [path, value] : Leaves(changed).leaves) {
        const auto old = before.leaves.find(path);
        if ((old == before.leaves.end() || old->second != value) && !partial.leaves.contains(path)) {
            hidden = path;
        }
    }
    CHECK(hidden.empty());
    return static_cast<std::size_t>(std::ranges::count_if(partial.leaves, [](const auto& leaf) {
        return leaf.first.ends_with("/generation") && std::ranges::count(leaf.first, '/') == 4;
    }));
}

}  // namespace

TEST_CASE("a description leaves out the tables and pages that a describer turns down") {
    Stage base;
    std::vector<BodyId> bodies;
    bodies.reserve(1040);
    for (int i = 0; i < 1040; ++i) {
        bodies.push_back(base.add({2 * (i % 40), 2 * (i / 40)}, unit_ball, {.awake = false}));
    }
    Stage changed = base;
    SECTION("nothing differs") {
        CHECK(slots_shown(base, changed) == 0);
    }
    SECTION("one slot differs, after its hash was cached") {
        must(changed.set_tag(bodies[500], 1));
        CHECK(slots_shown(base, changed) == 16);
        base = changed;
        base.reload();
        CHECK(slots_shown(base, changed) == 0);
        must(changed.set_tag(bodies[500], 2));
        CHECK(slots_shown(base, changed) == 16);
    }
    SECTION("an awake body and joint differ only in what their slots do not hold") {
        must(base.create_joint({.body_b = bodies[1030], .anchor = {61, 50}}));
        changed = base;
        changed.step();
        CHECK(slots_shown(base, changed) == 17);
    }
}

TEST_CASE("a change to any byte of a snapshot shows in the description") {
    Stage stage;
    stage.ground();
    stage.fix({5, 1}, {.geometry = Circle{2}, .sensor = true});
    for (const Fixed x : {0_fx, 5_fx}) {
        const BodyId box = stage.add({x, 0.5_fx}, unit_box, {.can_sleep = x == 0});
        must(stage.create_joint({.body_b = box, .anchor = {x, 1}, .motor = Motor{0, 1}}));
    }
    stage.run(60);
    stage.add(at(9, 0.51), unit_ball, {.velocity = {0, -5}});
    stage.step();
    REQUIRE(stage.awake_count() == 2);
    REQUIRE(stage.events().hits.size() == 1);

    const Bytes whole = to_bytes<World>(stage);
    const Leaves original(stage);
    std::size_t loaded = 0;
    for (std::size_t index = 0; index < whole.size(); ++index) {
        Bytes bytes = whole;
        bytes[index] ^= 1;
        if (const Result<World> world = from_bytes<World>(bytes)) {
            ++loaded;
            if (Leaves(*world).leaves == original.leaves) {
                FAIL("byte " << index << " is in no description");
            }
        }
    }
    CHECK(loaded > whole.size() / 2);
}

TEST_CASE("a run's hash covers what its description takes from other slots") {
    SECTION("a sleeper's position, which depends on its shapes") {
        const auto sleeper = [](Fixed offset) {
            Stage stage;
            stage.add({-offset, 0}, {.geometry = Circle{1}, .offset = {offset, 0}}, {.awake = false});
            return stage;
        };
        CHECK(slots_shown(sleeper(0), sleeper(1)) == 2);
    }
    SECTION("the generation of a sleeping joint's body") {
        const auto hinged = [](bool reused) {
            Stage stage({.gravity = {}});
            if (reused) {
                must(stage.destroy_body(must(stage.create_body({}))));
            }
            must(stage.create_joint({.body_b = must(stage.create_body({}))}));
            stage.run(40);
            return stage;
        };
        CHECK(slots_shown(hinged(false), hinged(true)) == 2);
    }
}

}  // namespace instep::test
