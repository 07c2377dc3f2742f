#pragma once
#include <instep/core/detail/push_macros.hpp>

// A game is a copyable, default-constructible value with:
//
//     static constexpr std::string_view name;
//     struct Input { ... fields ... };
//     void tick(Tick<Input>&);                      // Tick<Game>& with any of the four types below
//     static void fields(auto& self, auto& f);
//
// It may also have the types Command, Profile, Effect (each with fields) and Context, and the hooks:
//
//     void restored();                          // after loading; may take the Context, and return a Status
//     static Input predict(const Input& last);  // the guess for a late input; by default `last`
//     void upgrade(SavedFields& saved);         // on loading another build's save; see upgrade.hpp

#include <bit>
#include <concepts>
#include <functional>
#include <memory>
#include <utility>

#include <instep/replay/detail/asset_reader.hpp>
#include <instep/replay/detail/game_type.hpp>
#include <instep/replay/detail/layout.hpp>
#include <instep/replay/detail/seats.hpp>
#include <instep/replay/hash.hpp>
#include <instep/replay/simulation.hpp>
#include <instep/replay/tick.hpp>
#include <instep/replay/upgrade.hpp>

namespace instep {

/// Which of the optional pieces a game declares.
template <class Game>
inline constexpr bool has_command = !std::same_as<CommandOf<Game>, None>;
template <class Game>
inline constexpr bool has_profile = !std::same_as<ProfileOf<Game>, None>;
template <class Game>
inline constexpr bool has_context = !std::same_as<ContextOf<Game>, None>;
template <class Game>
inline constexpr bool has_effect = !std::same_as<EffectOf<Game>, None>;

/// The size of an encoded input. Optionals and variants are padded with zeros to their largest.
template <class Input>
[[nodiscard]] std::size_t input_size() {
    return detail::InputMeasurer::most_bytes<Input>();
}

/// Encodes an input into `bytes`, which are `input_size<Input>()` long.
template <class Input>
void encode_input(const Input& input, std::span<std::uint8_t> bytes) {
    std::fill(bytes.begin(), bytes.end(), std::uint8_t{0});
    detail::SpanSink sink(bytes);
    Writer writer(sink);
    writer.value(input);
}

/// Encodes an input.
template <class Input>
[[nodiscard]] Bytes encode_input(const Input& input) {
    Bytes bytes(input_size<Input>());
    encode_input(input, std::span(bytes));
    return bytes;
}

/// Decodes an input. Malformed bytes give a default-made one.
template <class Input>
[[nodiscard]] Input decode_input(ByteView bytes) {
    Reader reader(bytes);
    const auto input = reader.read<Input>();
    return reader.ok() ? input : Input{};
}

/// The named hashes of a context, from the first of these that it has: `assets()`, giving a vector of Asset;
/// `content_hash()`; or `fields`, each of which is then one asset.
template <class Context>
[[nodiscard]] std::vector<Asset> assets_of(const Context& context) {
    if constexpr (requires { context.assets(); }) {
        return context.assets();
    } else if constexpr (requires { context.content_hash(); }) {
        return {Asset{"content", context.content_hash()}};
    } else {
        static_assert(detail::HasFields<Context>,
                      "instep: a Context needs 'fields', 'content_hash()' or 'assets()', so that peers can "
                      "check that theirs are the same");
        std::vector<Asset> assets;
        auto add = [&](std::string_view name, const auto& item) {
            assets.push_back({std::string(name), hash_of(item)});
        };
        Context::fields(context, add);
        return assets;
    }
}

namespace detail {

/// Fails if the game's Context cannot be default-made and none is given.
template <class Game>
Status require_context(const ContextOf<Game>* context) {
    if (context == nullptr && !std::default_initializable<ContextOf<Game>>) {
        return Error{"the game needs its Context, which has no default constructor; pass one"};
    }
    return {};
}

}  // namespace detail

/// What a simulation needs besides its state. Clones share it.
template <class Game>
struct GameOptions {
    /// The game's assets, which must outlive the simulation and its clones. Null stands for a default-made
    /// Context. If the type has no default constructor, sessions and checks refuse null, and
    /// `make_simulation` aborts.
    const ContextOf<Game>* context = nullptr;
    /// Runs after every step, before anything hashes the new tick. It exists to plant faults in tests.
    std::function<void(Game& game, std::uint32_t tick)> after_tick;
    /// What `Tick::profiler` gives. It must outlive the simulation and its clones.
    Profiler* profiler = nullptr;
};

/// The Simulation of a game.
template <class Game>
class GameSimulation final : public Simulation {
    static_assert(
        requires { std::string_view(Game::name); },
        "instep: a game needs 'static constexpr std::string_view name'");
    static_assert(
        requires { typename Game::Input; }, "instep: a game needs a type named Input");
    static_assert(detail::HasFields<Game>, "instep: a game needs 'static void fields(auto& self, auto& f)'");
    static_assert(std::copyable<Game> && std::default_initializable<Game>,
                  "instep: a game must be copyable and default-constructible, to be saved and loaded");

    using Input = InputOf<Game>;
    using Command = CommandOf<Game>;
    using Profile = ProfileOf<Game>;
    using Context = ContextOf<Game>;

    static_assert(sizeof(Input) <= max_input_bytes, "instep: an Input has at most 256 bytes; use a Command");
    static constexpr bool full_tick = requires(Game & game, Tick<Game>& step) { game.tick(step); };
    static_assert(full_tick ||
                      !(has_command<Game> || has_profile<Game> || has_context<Game> || has_effect<Game>),
                  "instep: a game with a Command, Profile, Context or Effect needs 'void tick(Tick<Game>&)'");
    // A hook of the wrong shape would otherwise be passed over in silence.
    static constexpr bool predicts = requires(const Input& last) { Game::predict(last); };
    static constexpr bool restores_with_context = requires(Game & game, const Context& context) {
        game.restored(context);
    };
    static constexpr bool restores_alone = requires(Game & game) { game.restored(); };
    static_assert(
        predicts || !requires { &Game::predict; },
        "instep: the hook must be 'static Input predict(const Input& last)'");
    static_assert(
        restores_with_context || restores_alone || !requires { &Game::restored; },
        "instep: the hook must be 'restored()' or 'restored(const Context&)'");
    static constexpr bool carries_context = has_context<Game> && detail::CarriedContext<Context>;
    using GameTick = Tick<std::conditional_t<full_tick, Game, Input>>;

public:
    explicit GameSimulation(Game game = {}, GameOptions<Game> options = {})
        : game_(std::move(game)), shared_(make_shared_part(std::move(options))) {}
    GameSimulation(const GameSimulation& other)
        : Simulation(other), game_(other.game_), shared_(other.shared_) {}
    GameSimulation& operator=(const GameSimulation&) = delete;
    ~GameSimulation() override = default;

    /// The state.
    [[nodiscard]] Game& game() { return game_; }
    [[nodiscard]] const Game& game() const { return game_; }

    [[nodiscard]] std::unique_ptr<Simulation> clone() const override {
        return std::make_unique<GameSimulation>(*this);
    }

    void assign(const Simulation& other) noexcept override {
        detail::require_game<Game>(other);
        game_ = static_cast<const GameSimulation&>(other).game_;
    }

    using Simulation::tick;
    TickOutcome tick(std::uint32_t number, const Record& record,
                     std::vector<EmittedEffect>* effects) noexcept override {
        if (!record.is_tick) {
            return {};
        }
        gather_players(record);
        gather_events(record);
        GameTick step({number, players_, commands_, shared_->options.context, effects,
                       record.seats_with(StreamEvent::Kind::release), shared_->options.profiler});
        game_.tick(step);
        if (shared_->options.after_tick) {
            shared_->options.after_tick(game_, number);
        }
        return {step.finished()};
    }

    Status load(ByteView snapshot) override {
        const auto loaded = std::make_unique<Game>();
        Reader reader(snapshot);
        reader.value(*loaded);
        reader.expect_end();
        if (!reader.ok()) {
            return Error{reader.message()};
        }
        Status status = call_restored(*loaded);
        if (status) {
            game_ = std::move(*loaded);
        }
        return status;
    }

    void write(Writer& writer) const noexcept override { writer.value(game_); }
    void describe(Describer& describer) const noexcept override { Game::fields(game_, describer); }

    [[nodiscard]] Identity identity() const override {
        Identity result = shared_->identity;
        static_cast<void>(hash_written([&](Writer& writer) {
            write(writer);
            result.rules = writer.rules();
        }));
        result.newest_rules = std::max(result.newest_rules, result.rules);
        return result;
    }

    [[nodiscard]] Bytes default_input() const override { return encode_input(Input{}); }
    [[nodiscard]] Bytes default_profile() const override { return to_bytes(Profile{}); }

    [[nodiscard]] Status check_input(ByteView input) const override {
        if (input.size() != input_bytes()) {
            return Error{"an input has " + std::to_string(input.size()) + " bytes, not " +
                         std::to_string(input_bytes())};
        }
        Reader reader(input);
        static_cast<void>(reader.read<Input>());
        return reader.ok() ? Status() : Error{reader.message()};
    }
    [[nodiscard]] Status check_command(ByteView command) const override {
        return has_command<Game> ? check<Command>(command) : Error{"the game has no commands"};
    }
    [[nodiscard]] Status check_profile(ByteView profile) const override { return check<Profile>(profile); }

    void predict_input([[maybe_unused]] std::span<std::uint8_t> input) const noexcept override {
        if constexpr (predicts) {
            encode_input<Input>(Game::predict(decode_input<Input>(input)), input);
        }
    }

    [[nodiscard]] const void* type_tag() const noexcept override { return &detail::type_marker<Game>; }

private:
    struct Shared {
        GameOptions<Game> options;
        std::unique_ptr<const Context> own_context;
        Identity identity;
        std::string state_layout;
    };

    [[nodiscard]] std::uint64_t type_fingerprint() const noexcept override {
        return detail::fingerprint_of<Game>();
    }
    [[nodiscard]] std::string_view state_layout() const noexcept override { return shared_->state_layout; }

    [[nodiscard]] std::unique_ptr<Simulation> read_without_hook(Reader& reader) const override {
        auto result = std::make_unique<GameSimulation>(*this);
        result->game_ = std::move(*std::make_unique<Game>());
        reader.value(result->game_);
        return result;
    }

    void visit_game_part(detail::GamePart part, detail::FieldVisitor visitor) const override {
        if (part == detail::GamePart::default_state) {
            detail::visit_default<Game>(visitor);
        } else if constexpr (carries_context) {
            part == detail::GamePart::context ? visitor({}, *shared_->options.context)
                                              : detail::visit_default<Context>(visitor);
        }
    }

    [[nodiscard]] std::unique_ptr<Simulation> clone_with_context(
        [[maybe_unused]] Reader& reader) const override {
        if constexpr (carries_context) {
            std::unique_ptr<Context> context = detail::read_context<Context>(reader);
            if (reader.ok()) {
                GameOptions<Game> options = shared_->options;
                options.context = context.get();
                std::shared_ptr<Shared> shared = make_shared_part(std::move(options));
                shared->own_context = std::move(context);
                auto result = std::make_unique<GameSimulation>(*this);
                result->shared_ = std::move(shared);
                return result;
            }
        }
        return nullptr;
    }

    static std::shared_ptr<Shared> make_shared_part(GameOptions<Game> options) {
        auto shared = std::make_shared<Shared>();
        shared->options = std::move(options);
        if (shared->options.context == nullptr) {
            if constexpr (std::default_initializable<Context>) {
                shared->own_context = std::make_unique<const Context>();
                shared->options.context = shared->own_context.get();
            } else {
                detail::abort_with(detail::require_context<Game>(nullptr).error().message, Game::name);
            }
        }
        detail::LayoutWriter layout;
        layout.text = "input";
        layout.write<Input>();
        if constexpr (has_command<Game>) {
            layout.text += " command";
            layout.write<Command>();
        }
        if constexpr (has_profile<Game>) {
            layout.text += " profile";
            layout.write<Profile>();
        }
        Identity& result = shared->identity;
        result.game = Game::name;
        result.assets = assets_of(*shared->options.context);
        result.input_layout = layout.text;
        result.input_bytes = static_cast<std::uint32_t>(input_size<Input>());
        layout.text.clear();
        layout.write<Game>();
        shared->state_layout = std::move(layout.text);
        result.newest_rules = layout.newest_rules;
        return shared;
    }

    template <class T>
    static Status check(ByteView bytes) {
        const Result<T> result = from_bytes<T>(bytes);
        return result ? Status() : result.error();
    }

    Status call_restored([[maybe_unused]] Game& loaded) const {
        return detail::call_hook([&] {
            if constexpr (restores_with_context) {
                return loaded.restored(*shared_->options.context);
            } else if constexpr (restores_alone) {
                return loaded.restored();
            }
        });
    }

    [[nodiscard]] std::size_t input_bytes() const { return shared_->identity.input_bytes; }

    void gather_players(const Record& record) {
        players_.clear();
        for (const int seat : detail::each_seat(record.present)) {
            players_.push_back({.seat = static_cast<std::uint8_t>(seat)});
            if ((static_cast<std::size_t>(seat) + 1) * input_bytes() <= record.inputs.size()) {
                players_.back().input = decode_input<Input>(record.input(seat, input_bytes()));
            }
        }
    }

    void gather_events(const Record& record) {
        commands_.clear();
        for (const StreamEvent& event : record.events) {
            if (event.seat >= max_seats || (record.present & seat_bit(event.seat)) == 0) {
                continue;
            }
            auto& player = players_[static_cast<std::size_t>(
                std::popcount(record.present & (seat_bit(event.seat) - 1)))];
            if (event.kind == StreamEvent::Kind::join) {
                player.joined = true;
                player.returned = event.value == 1;
                if (auto profile = from_bytes<Profile>(event.data)) {
                    player.profile = std::move(*profile);
                }
            } else if (event.kind == StreamEvent::Kind::leave) {
                player.left = true;
                const bool known = event.value <= static_cast<std::uint32_t>(LeaveReason::kicked);
                player.leave_reason = known ? static_cast<LeaveReason>(event.value) : LeaveReason::quit;
            } else if (event.kind == StreamEvent::Kind::command && has_command<Game>) {
                if (auto command = from_bytes<Command>(event.data)) {
                    commands_.push_back({event.seat, std::move(*command)});
                }
            }
        }
    }

    Game game_;
    std::shared_ptr<const Shared> shared_;
    // Scratch, kept so that a tick without events allocates nothing.
    std::vector<Player<Input, Profile>> players_;
    std::vector<IssuedCommand<Command>> commands_;
};

/// A simulation that starts from `game`.
template <class Game>
[[nodiscard]] std::unique_ptr<Simulation> make_simulation(Game game = {}, GameOptions<Game> options = {}) {
    return std::make_unique<GameSimulation<Game>>(std::move(game), std::move(options));
}

/// The state inside a simulation. Naming a game that it does not hold prints both names and aborts.
template <class Game>
[[nodiscard]] const Game& game_of(const Simulation& simulation) {
    detail::require_game<Game>(simulation);
    return static_cast<const GameSimulation<Game>&>(simulation).game();
}
template <class Game>
[[nodiscard]] Game& game_of(Simulation& simulation) {
    detail::require_game<Game>(simulation);
    return static_cast<GameSimulation<Game>&>(simulation).game();
}

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
