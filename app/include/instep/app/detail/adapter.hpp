#pragma once
#include <instep/core/detail/push_macros.hpp>

// A game's hooks with its type erased, so that the commands and the viewer are compiled once.

#include <instep/app/hooks.hpp>
#include <instep/core/views.hpp>
#include <instep/net/session_base.hpp>
#include <instep/replay/game.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace instep::detail {

/// Runs on the game's world after every tick. `--inject-desync` uses it.
using AfterTickHook = std::function<void(World& world, std::uint32_t tick)>;

/// What a simulation is made with.
struct SimulationHooks {
    AfterTickHook after_tick;
    Profiler* profiler = nullptr;
};

/// The `CliOptions` that do not depend on the game's type.
struct ProgramOptions {
    std::function<void(SessionBase& session, const SessionEvent& event)> on_event;
    Profiler* profiler = nullptr;
    ViewOptions views;
};

/// What is known of a game before there is any state.
struct GameTraits {
    std::string_view name;
    std::string_view help;
    bool has_world = false;
    bool has_bot = false;
    bool has_drawing = false;
    bool has_bot_command = false;
    bool draws_effect = false;
    bool has_kill_cam = false;
    bool reads_profile = false;
};

class GameAdapter {
public:
    GameAdapter() = default;
    GameAdapter(const GameAdapter&) = delete;
    GameAdapter& operator=(const GameAdapter&) = delete;
    virtual ~GameAdapter() = default;

    [[nodiscard]] virtual GameTraits traits() const = 0;
    /// A default-made game, to load a state into.
    [[nodiscard]] virtual std::unique_ptr<Simulation> blank(const SimulationHooks& hooks) const = 0;
    [[nodiscard]] virtual Result<std::unique_ptr<Simulation>> create(const MatchStart& start,
                                                                     const SimulationHooks& hooks) const = 0;
    [[nodiscard]] virtual const World* world(const Simulation& state) const = 0;
    [[nodiscard]] virtual std::uint32_t tick_rate(const Simulation& state) const = 0;
    [[nodiscard]] virtual std::optional<Bounds> view(const Simulation& state) const = 0;
    virtual void controls(const Simulation& state, const Controls& controls, int seat,
                          std::span<std::uint8_t> input) const = 0;
    virtual void bot(const Simulation& state, int seat, Random& random,
                     std::span<std::uint8_t> input) const = 0;
    virtual void draw(const Simulation& state, const Simulation& previous, Canvas& canvas) const = 0;

    // Profiles, commands and effects are in their portable bytes.
    [[nodiscard]] virtual Result<Bytes> profile(std::string_view text) const = 0;
    [[nodiscard]] virtual std::optional<Bytes> command(const Simulation& state, const Controls& controls,
                                                       int seat) const = 0;
    [[nodiscard]] virtual std::optional<Bytes> bot_command(const Simulation& state, int seat,
                                                           Random& random) const = 0;
    virtual bool draw_effect(const Simulation& state, ByteView effect, double seconds,
                             Canvas& canvas) const = 0;
    [[nodiscard]] virtual bool wants_kill_cam(const Simulation& state, ByteView effect, int seat) const = 0;
};

/// For a game without a `controls` hook: assigns the stick and the buttons to an input's fields, in their
/// order.
struct DefaultControlMapper {
    const Controls* controls = nullptr;
    std::size_t axes = 0;
    std::size_t buttons = 0;

    template <class T>
    void operator()(std::string_view /*name*/, [[maybe_unused]] T& field) {
        if constexpr (std::same_as<T, bool>) {
            field = buttons < controls->buttons.size() ? controls->buttons[buttons++] : field;
        } else if constexpr (std::same_as<T, Fixed> || std::signed_integral<T>) {
            if (axes < 2) {
                const Fixed axis = axes++ == 0 ? controls->stick.x : controls->stick.y;
                if constexpr (std::same_as<T, Fixed>) {
                    field = axis;
                } else {
                    field = static_cast<T>(round(axis).to_int());
                }
            }
        } else if constexpr (HasFields<T>) {
            T::fields(field, *this);
        }
    }
};

/// The world of a game, as const as the game is; null if it has none.
template <class Game>
auto find_world([[maybe_unused]] Game& game) {
    using Pointer = std::conditional_t<std::is_const_v<Game>, const World*, World*>;
    if constexpr (requires { Pointer{&game.world()}; }) {
        return Pointer{&game.world()};
    } else if constexpr (requires { Pointer{&game.world}; }) {
        return Pointer{&game.world};
    } else {
        return nullptr;
    }
}

template <class Game>
class AdapterFor final : public GameAdapter {
    using Input = InputOf<Game>;
    using Context = ContextOf<Game>;
    using Effect = EffectOf<Game>;
    using MaybeCommand = std::optional<CommandOf<Game>>;

    static constexpr bool has_world = std::is_pointer_v<decltype(find_world(std::declval<const Game&>()))>;
    static constexpr bool has_bot = requires { &Game::bot; };
    static constexpr bool has_drawing = requires { &Game::draw; };
    // These are known by their whole signatures, since a game may have other members of such names.
    static constexpr bool creates_with_context = has_context<Game> && !requires(MatchStart start) {
        Game::create(start);
    }
    &&requires(MatchStart start, const Context& context) { Result<Game>(Game::create(start, context)); };
    static constexpr bool reads_profile = has_profile<Game> && requires(std::string_view text) {
        Result<ProfileOf<Game>>(Game::profile(text));
    };
    static constexpr bool gives_command = has_command<Game> && requires(const Game& game, Controls controls) {
        MaybeCommand(game.command(controls, 0));
    };
    static constexpr bool has_bot_command = has_command<Game> && requires(const Game& game, Random random) {
        MaybeCommand(game.bot_command(0, random));
    };
    static constexpr bool draws_effect =
        has_effect<Game> && requires(const Game& game, Canvas& canvas, Effect effect) {
        bool{game.draw_effect(canvas, effect, 0.0)};
    };
    static constexpr bool has_kill_cam = has_effect<Game> && requires(const Game& game, Effect effect) {
        bool{game.kill_cam(effect, 0)};
    };

public:
    explicit AdapterFor(const ContextOf<Game>* context = nullptr) : context_(context) {}

    [[nodiscard]] GameTraits traits() const override {
        GameTraits result{Game::name,      {},           has_world,    has_bot,      has_drawing,
                          has_bot_command, draws_effect, has_kill_cam, reads_profile};
        if constexpr (requires { std::string_view(Game::help); }) {
            result.help = Game::help;
        }
        return result;
    }

    [[nodiscard]] std::unique_ptr<Simulation> blank(const SimulationHooks& hooks) const override {
        return simulate(Game{}, hooks);
    }

    [[nodiscard]] Result<std::unique_ptr<Simulation>> create(const MatchStart& start,
                                                             const SimulationHooks& hooks) const override {
        if constexpr (creates_with_context || requires { &Game::create; }) {
            Result<Game> game = call_create(start);
            if (!game) {
                return game.error();
            }
            return simulate(std::move(*game), hooks);
        } else {
            if (start.scene != nullptr) {
                return Error{std::string(Game::name) + " takes no scene, since it has no create hook"};
            }
            return blank(hooks);
        }
    }

    [[nodiscard]] const World* world(const Simulation& state) const override {
        return find_world(game_of<Game>(state));
    }

    [[nodiscard]] std::uint32_t tick_rate([[maybe_unused]] const Simulation& state) const override {
        if constexpr (requires { static_cast<std::uint32_t>(game_of<Game>(state).tick_rate); }) {
            return static_cast<std::uint32_t>(game_of<Game>(state).tick_rate);
        } else {
            return has_world ? world(state)->settings().tick_rate : MatchSettings{}.tick_rate;
        }
    }

    [[nodiscard]] std::optional<Bounds> view([[maybe_unused]] const Simulation& state) const override {
        if constexpr (requires { std::optional<Bounds>(game_of<Game>(state).view()); }) {
            return game_of<Game>(state).view();
        } else {
            return std::nullopt;
        }
    }

    void controls(const Simulation& state, const Controls& controls, [[maybe_unused]] int seat,
                  std::span<std::uint8_t> input) const override {
        [[maybe_unused]] const Game& game = game_of<Game>(state);
        if constexpr (requires { game.controls(controls, seat); }) {
            encode_input<Input>(game.controls(controls, seat), input);
        } else if constexpr (requires { &Game::controls; }) {
            encode_input<Input>(game.controls(controls), input);
        } else {
            Input mapped{};
            DefaultControlMapper{&controls}({}, mapped);
            encode_input(mapped, input);
        }
    }

    void bot([[maybe_unused]] const Simulation& state, [[maybe_unused]] int seat,
             [[maybe_unused]] Random& random, [[maybe_unused]] std::span<std::uint8_t> input) const override {
        if constexpr (has_bot) {
            encode_input<Input>(game_of<Game>(state).bot(seat, random), input);
        }
    }

    void draw(const Simulation& state, [[maybe_unused]] const Simulation& previous,
              Canvas& canvas) const override {
        [[maybe_unused]] const Game& game = game_of<Game>(state);
        if constexpr (requires { game.draw(canvas, game); }) {
            game.draw(canvas, game_of<Game>(previous));
        } else if constexpr (has_drawing) {
            game.draw(canvas);
        } else {
            canvas.world();
        }
    }

    [[nodiscard]] Result<Bytes> profile([[maybe_unused]] std::string_view text) const override {
        if constexpr (reads_profile) {
            const Result<ProfileOf<Game>> read = Game::profile(text);
            return read ? Result<Bytes>(to_bytes(*read)) : read.error();
        } else {
            return Error{std::string(Game::name) + " has no profile hook"};
        }
    }

    [[nodiscard]] std::optional<Bytes> command([[maybe_unused]] const Simulation& state,
                                               [[maybe_unused]] const Controls& controls,
                                               [[maybe_unused]] int seat) const override {
        if constexpr (gives_command) {
            return encode(game_of<Game>(state).command(controls, seat));
        } else {
            return std::nullopt;
        }
    }

    [[nodiscard]] std::optional<Bytes> bot_command([[maybe_unused]] const Simulation& state,
                                                   [[maybe_unused]] int seat,
                                                   [[maybe_unused]] Random& random) const override {
        if constexpr (has_bot_command) {
            return encode(game_of<Game>(state).bot_command(seat, random));
        } else {
            return std::nullopt;
        }
    }

    bool draw_effect([[maybe_unused]] const Simulation& state, [[maybe_unused]] ByteView effect,
                     [[maybe_unused]] double seconds, [[maybe_unused]] Canvas& canvas) const override {
        if constexpr (draws_effect) {
            const Result<Effect> read = from_bytes<Effect>(effect);
            return read && game_of<Game>(state).draw_effect(canvas, *read, seconds);
        } else {
            return false;
        }
    }

    [[nodiscard]] bool wants_kill_cam([[maybe_unused]] const Simulation& state,
                                      [[maybe_unused]] ByteView effect,
                                      [[maybe_unused]] int seat) const override {
        if constexpr (has_kill_cam) {
            const Result<Effect> read = from_bytes<Effect>(effect);
            return read && game_of<Game>(state).kill_cam(*read, seat);
        } else {
            return false;
        }
    }

private:
    [[nodiscard]] Result<Game> call_create(const MatchStart& start) const {
        if constexpr (!creates_with_context) {
            return Game::create(start);
        } else if constexpr (std::default_initializable<Context>) {
            if (context_ == nullptr) {
                return Game::create(start, *std::make_unique<Context>());
            }
            return Game::create(start, *context_);
        } else {
            return Game::create(start, *context_);
        }
    }

    static std::optional<Bytes> encode(const MaybeCommand& command) {
        return command ? std::optional(to_bytes(*command)) : std::nullopt;
    }

    [[nodiscard]] std::unique_ptr<Simulation> simulate(Game game, const SimulationHooks& hooks) const {
        GameOptions<Game> options{context_, {}, hooks.profiler};
        if constexpr (std::is_pointer_v<decltype(find_world(game))>) {
            if (hooks.after_tick) {
                options.after_tick = [after_tick = hooks.after_tick](Game& state, std::uint32_t tick) {
                    after_tick(*find_world(state), tick);
                };
            }
        }
        return make_simulation<Game>(std::move(game), std::move(options));
    }

    const ContextOf<Game>* context_;
};

/// Parses the command line, runs the command and returns the exit status.
int run_program(int argc, const char* const* argv, const GameAdapter& game, const ProgramOptions& options);

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>
