#pragma once
#include <instep/core/detail/push_macros.hpp>

// A game's hooks with its type erased, so that the commands and the viewer are compiled once.

#include <instep/app/hooks.hpp>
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

/// What is known of a game before there is any state.
struct GameTraits {
    std::string_view name;
    std::string_view help;
    bool has_world = false;
    bool has_bot = false;
    bool has_drawing = false;
};

class GameAdapter {
public:
    GameAdapter() = default;
    GameAdapter(const GameAdapter&) = delete;
    GameAdapter& operator=(const GameAdapter&) = delete;
    virtual ~GameAdapter() = default;

    [[nodiscard]] virtual GameTraits traits() const = 0;
    /// A default-made game, to load a state into.
    [[nodiscard]] virtual std::unique_ptr<Simulation> blank(const AfterTickHook& after_tick) const = 0;
    [[nodiscard]] virtual Result<std::unique_ptr<Simulation>> create(
        const MatchStart& start, const AfterTickHook& after_tick) const = 0;
    [[nodiscard]] virtual const World* world(const Simulation& state) const = 0;
    [[nodiscard]] virtual std::uint32_t tick_rate(const Simulation& state) const = 0;
    [[nodiscard]] virtual std::optional<Bounds> view(const Simulation& state) const = 0;
    virtual void controls(const Simulation& state, const Controls& controls, int seat,
                          std::span<std::uint8_t> input) const = 0;
    virtual void bot(const Simulation& state, int seat, Random& random,
                     std::span<std::uint8_t> input) const = 0;
    virtual void draw(const Simulation& state, const Simulation& previous, Canvas& canvas) const = 0;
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

    static constexpr bool has_world = std::is_pointer_v<decltype(find_world(std::declval<const Game&>()))>;
    static constexpr bool has_bot = requires { &Game::bot; };
    static constexpr bool has_drawing = requires { &Game::draw; };

public:
    explicit AdapterFor(const ContextOf<Game>* context = nullptr) : context_(context) {}

    [[nodiscard]] GameTraits traits() const override {
        GameTraits result{Game::name, {}, has_world, has_bot, has_drawing};
        if constexpr (requires { std::string_view(Game::help); }) {
            result.help = Game::help;
        }
        return result;
    }

    [[nodiscard]] std::unique_ptr<Simulation> blank(const AfterTickHook& after_tick) const override {
        return simulate(Game{}, after_tick);
    }

    [[nodiscard]] Result<std::unique_ptr<Simulation>> create(const MatchStart& start,
                                                             const AfterTickHook& after_tick) const override {
        if constexpr (requires { &Game::create; }) {
            Result<Game> game = Game::create(start);
            if (!game) {
                return game.error();
            }
            return simulate(std::move(*game), after_tick);
        } else {
            if (start.scene != nullptr) {
                return Error{std::string(Game::name) + " takes no scene, since it has no create hook"};
            }
            return blank(after_tick);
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

private:
    [[nodiscard]] std::unique_ptr<Simulation> simulate(
        Game game, [[maybe_unused]] const AfterTickHook& after_tick) const {
        GameOptions<Game> options{context_, {}};
        if constexpr (std::is_pointer_v<decltype(find_world(game))>) {
            if (after_tick) {
                options.after_tick = [after_tick](Game& state, std::uint32_t tick) {
                    after_tick(*find_world(state), tick);
                };
            }
        }
        return make_simulation<Game>(std::move(game), std::move(options));
    }

    const ContextOf<Game>* context_;
};

/// Parses the command line, runs the command and returns the exit status.
int run_program(int argc, const char* const* argv, const GameAdapter& game);

}  // namespace instep::detail

#include <instep/core/detail/pop_macros.hpp>
