// Messages are left out, since they may be reworded, and so is whatever names the reading program.
#include <instep/replay/hash.hpp>
#include <instep/replay/player.hpp>
#include <instep/replay/report.hpp>
#include <instep/replay/text.hpp>
#include <instep/replay/verify.hpp>

#include "1.0/games/answer.hpp"
#include "later_games.hpp"
#include "observe.hpp"

namespace frozen {
namespace {

using instep::Error;
using instep::Label;
using instep::Simulation;
using instep::Status;

/// How often a replay's state is saved and described, in ticks. It is prime, to fall in step with no game.
constexpr std::uint32_t sample_period = 23;

/// A running hash of numbers, text and bytes.
struct Digest : cross::Answer {
    void add_bytes(instep::ByteView bytes) { add(instep::hash_bytes(bytes)); }

    void add_text(std::string_view text) {
        add_bytes({static_cast<const std::uint8_t*>(static_cast<const void*>(text.data())), text.size()});
    }

    void add_record(const instep::Record& record) {
        add(record.is_tick, record.present);
        add_bytes(record.inputs);
        for (const instep::StreamEvent& event : record.events) {
            add(event.kind, event.seat, event.value);
            add_bytes(event.data);
        }
    }

    [[nodiscard]] std::string text() const { return instep::hash_text(digest); }
};

/// Hashes every path of a description with its value. The order of siblings does not count.
class PathHasher final : public instep::Describer {
public:
    void begin(Label label) override {
        groups_.push_back(path_to(label));
        sum += groups_.back().digest;
    }
    void end() override { groups_.pop_back(); }
    void signed_integer(Label label, std::int64_t number) override { leaf(label, 1, number); }
    void unsigned_integer(Label label, std::uint64_t number) override { leaf(label, 2, number); }
    void boolean(Label label, bool truth) override { leaf(label, 3, truth); }
    void text(Label label, std::string_view characters) override {
        Digest content;
        content.add_text(characters);
        leaf(label, 4, content.digest);
    }
    void none(Label label) override { leaf(label, 5, 0); }
    void fixed(Label label, std::int64_t raw, int fraction_bits) override {
        leaf(label, 6 + fraction_bits, raw);
    }

    std::uint64_t sum = 0;

private:
    Digest path_to(Label label) {
        Digest path = groups_.back();
        path.add_text(label.text);
        path.add(label.kind, label.number);
        return path;
    }

    void leaf(Label label, int kind, auto value) {
        Digest path = path_to(label);
        path.add(kind, value);
        sum += path.digest;
    }

    std::vector<Digest> groups_{1};
};

std::string words(const auto&... numbers) {
    std::string text;
    (text.append(text.empty() ? "" : " ").append(std::to_string(numbers)), ...);
    return text;
}

void observe_header(Observations& found, const instep::FileHeader& header) {
    const instep::Identity& identity = header.identity;
    found["game"] = identity.game;
    found["build"] = header.build;
    found["input"] = identity.input_layout;
    found["content"] = instep::hash_text(identity.content_hash());
    found["kind, format, rules, tick"] =
        words(static_cast<int>(header.kind), header.format_version, identity.rules, header.tick);
    found["tick rate, seats, last tick"] =
        words(header.settings.tick_rate, header.settings.seats, header.settings.last_tick);
    for (const auto& [key, value] : header.metadata) {
        found["metadata " + key] = value;
    }
}

// A stored state must load, and then save, hash and describe itself as it did.
Status observe_state(Observations& found, const std::string& name, const instep::CapturedState& state,
                     Simulation& game) {
    if (Status loaded = game.load(state.snapshot); !loaded) {
        return loaded;
    }
    const auto diff = instep::diff_descriptions(state.description, describe_state(game));
    if (!diff) {
        return diff.error();
    }
    if (diff->count != 0) {
        return Error{"the stored description of " + name + " differs from today's:\n" + to_string(*diff)};
    }
    if (game.save() != state.snapshot || game.hash() != state.hash) {
        return Error{name + " has other bytes or another hash once it is loaded"};
    }
    found[name] = words(state.tick).append(" ").append(instep::hash_text(state.hash));
    return {};
}

Status observe_snapshot(Observations& found, const std::string& path, Simulation& game) {
    const auto file = instep::read_snapshot(path);
    const auto header = load_snapshot(path, game);
    if (!file || !header) {
        return file ? header.error() : file.error();
    }
    found["loaded hash"] = instep::hash_text(game.hash());
    if (const auto migrated = load_snapshot(path, game, {.migrate = true}); !migrated) {
        return migrated.error();
    }
    found["hash when loaded by name"] = instep::hash_text(game.hash());
    return observe_state(found, "the state", file->state, game);
}

Status observe_differences(Observations& found, const instep::DesyncReport& report) {
    const auto diff = diff_report(report, {.max_fields = 1'000'000});
    if (!diff) {
        return diff.error();
    }
    Digest all;
    for (const instep::Difference& field : diff->fields) {
        all.add_text(field.path);
        all.add_text(field.left);
        all.add_text(field.right);
    }
    found["differences"] = words(diff->count).append(" ").append(all.text());
    found["first difference"] = diff->fields.empty() ? "none" : diff->fields.front().path;
    return {};
}

Status observe_report(Observations& found, const std::string& path, Simulation& game) {
    const auto report = instep::read_report(path);
    if (!report) {
        return report.error();
    }
    Digest contents;
    for (const instep::Record& record : report->records) {
        contents.add_record(record);
    }
    for (const instep::PeerHash& peer : report->peers) {
        contents.add(peer.seats, peer.is_host, peer.hash);
    }
    for (const instep::DesyncSide& side : report->sides) {
        contents.add(side.peer.seats, side.peer.is_host, side.peer.hash);
        contents.add_text(side.build);
    }
    found["records, peers and sides"] = contents.text();
    found["exact, minority"] = words(report->tick_is_exact, minority(*report).size());
    // The report of a large state has only the parts of the descriptions that differ.
    if (report->sides[0].state && report->sides[0].state->snapshot.empty()) {
        return observe_differences(found, *report);
    }
    for (const auto& [name, state] : {std::pair{"the last agreed state", &report->last_agreed},
                                      std::pair{"the host's state", &report->sides[0].state},
                                      std::pair{"the guest's state", &report->sides[1].state}}) {
        if (Status status = *state ? observe_state(found, name, **state, game) : Status(); !status) {
            return status;
        }
    }
    const auto again = reproduce(*report, game);
    if (!again) {
        return again.error();
    }
    found["reproduces the host, the guest"] = words(again->matches_side[0], again->matches_side[1]);
    return observe_differences(found, *report);
}

Status observe_replay(Observations& found, const std::string& path, const Simulation& game) {
    auto player =
        instep::ReplayPlayer::open(path, game, {.checkpoint_bytes = 0, .use_embedded_context = true});
    if (!player) {
        return player.error();
    }
    Digest effects;
    Digest bytes;
    Digest paths;
    while (player->advance()) {
        if (player->first_mismatch()) {
            return Error{"tick " + words(player->tick()) + " has another hash than the recorded one"};
        }
        for (const instep::EmittedEffect& effect : player->effects()) {
            effects.add(effect.key, effect.wait_for_confirmation);
            effects.add_bytes(effect.data);
        }
        if (player->tick() % sample_period == 0) {
            PathHasher hasher;
            player->state().describe(hasher);
            paths.add(hasher.sum);
            bytes.add_bytes(player->state().save());
        }
    }
    for (const std::string& asset : player->changed_assets()) {
        found["changed asset " + asset] = words(player->used_embedded_context());
    }
    found["effects"] = effects.text();
    found["saved bytes"] = bytes.text();
    found["described paths and values"] = paths.text();
    found["played to"] = words(player->tick()).append(" ").append(instep::hash_text(player->state().hash()));
    return player->status();
}

// Seeking and verifying read the keyframes and the index, which playing passes over.
Status observe_keyframes(Observations& found, const std::string& path, const Simulation& game) {
    auto player = instep::ReplayPlayer::open(path, game, {.use_embedded_context = true});
    const auto verified = verify_replay(path, game, {.use_embedded_context = true});
    if (!player || !verified) {
        return player ? verified.error() : player.error();
    }
    found["verified: complete, tick, replacements"] =
        words(verified->complete, verified->tick, verified->replacements);
    Digest hashes;
    for (const std::uint32_t share : {5U, 2U, 4U, 0U}) {
        if (Status status = player->seek(player->last_tick() * share / 5); !status) {
            return status;
        }
        hashes.add(player->tick(), player->state().hash());
    }
    found["seeks"] = hashes.text();
    return {};
}

}  // namespace

instep::Result<Observations> observe_file(const std::string& path) {
    Digest stream;
    const auto on_record = [&](std::uint32_t tick, const instep::Record& record, std::uint32_t hash) {
        stream.add(tick, hash);
        stream.add_record(record);
    };
    const auto info = instep::inspect_file(path, {.on_record = on_record});
    if (!info) {
        return info.error();
    }
    const auto game = cross::any_game_named(info->header.identity.game);
    if (!game || !info->complete) {
        return Error{game ? "it does not open whole" : "its game is none of the frozen ones"};
    }
    Observations found;
    observe_header(found, info->header);
    Status status;
    if (info->header.kind == instep::FileKind::replay) {
        const instep::ReplayContents& all = info->replay;
        found["stream"] = stream.text();
        found["joins, leaves, commands, pauses, keyframes"] =
            words(all.joins, all.leaves, all.commands, all.pauses, all.keyframes);
        status = observe_replay(found, path, *game);
        status = status && all.keyframes > 1 ? observe_keyframes(found, path, *game) : status;
    } else if (info->header.kind == instep::FileKind::desync_report) {
        status = observe_report(found, path, *game);
    } else {
        status = observe_snapshot(found, path, *game);
    }
    if (!status) {
        return status.error();
    }
    return found;
}

}  // namespace frozen
