#pragma once
#include <instep/core/detail/push_macros.hpp>

// A game with its type erased. Sessions, recorders and players work on this, so they are compiled once.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <instep/core/fields.hpp>
#include <instep/replay/detail/field_type.hpp>
#include <instep/replay/record.hpp>
#include <instep/replay/tick.hpp>

namespace instep {

/// The most bytes in a snapshot.
inline constexpr std::size_t max_snapshot_bytes = std::size_t{1} << 28;

/// One named piece of a game's context, such as a balance file.
struct Asset {
    std::string name;
    std::uint64_t hash = 0;

    bool operator==(const Asset&) const = default;
    static void fields(auto& self, auto& f) {
        f("name", self.name);
        f("hash", self.hash);
    }
};

/// What must match for two programs to simulate alike. Handshakes and files carry it.
struct Identity {
    /// The game's `name`.
    std::string game;
    /// The highest rules number of any World in the state; 0 without one.
    std::uint32_t rules = 0;
    /// The newest rules that this program can simulate for the game.
    std::uint32_t newest_rules = 0;
    /// The hashes of the game's context.
    std::vector<Asset> assets;
    /// The names and types of the fields of Input, Command and Profile, as in "input{push:i8}".
    std::string input_layout;
    /// The size of one seat's input for one tick, 0 to `max_input_bytes`.
    std::uint32_t input_bytes = 0;

    /// One hash of all the assets; 0 if there are none.
    [[nodiscard]] std::uint64_t content_hash() const;

    bool operator==(const Identity&) const = default;
    static void fields(auto& self, auto& f) {
        f("game", self.game);
        f("rules", self.rules);
        f("newest_rules", self.newest_rules);
        f("assets", self.assets);
        f("input_layout", self.input_layout);
        f("input_bytes", self.input_bytes);
    }
};

/// Checks that a program with the identity `local` can simulate a match or file with the identity `match`.
/// The error names what differs and gives both values, the match's first.
Status check_compatible(const Identity& match, const Identity& local);

/// The library's version, the compiler and the platform, as in "instep 1.1.0, GCC 12.2.0, linux x86-64".
[[nodiscard]] std::string build_description();

namespace detail {
struct SimulationAccess;
enum class GamePart : std::uint8_t { default_state, context, default_context };
}  // namespace detail

/// One state of a game and the code that advances it. `GameSimulation` in game.hpp implements it.
class Simulation {
public:
    Simulation& operator=(const Simulation&) = delete;
    virtual ~Simulation() = default;

    /// A copy, which shares the context and the options.
    [[nodiscard]] virtual std::unique_ptr<Simulation> clone() const = 0;

    /// Copies the state of a simulation of the same game, into the capacity that this one has.
    virtual void assign(const Simulation& other) noexcept = 0;

    /// Takes the step that leads to tick `number`. Effects are added to `effects`, if it is given. Any record
    /// is safe: a malformed input or profile counts as a default-made one, and a malformed command as none.
    virtual TickOutcome tick(std::uint32_t number, const Record& record,
                             std::vector<EmittedEffect>* effects) noexcept = 0;
    TickOutcome tick(std::uint32_t number, const Record& record) noexcept {
        return tick(number, record, nullptr);
    }

    /// The hash of the whole state.
    [[nodiscard]] std::uint64_t hash() const noexcept;

    /// The state as portable bytes. The second form reuses the capacity of `snapshot`.
    [[nodiscard]] Bytes save() const;
    void save(Bytes& snapshot) const;

    /// Replaces the state with a default-made game loaded from bytes that need not be trusted, and calls its
    /// `restored` hook. On failure the state stays as it was.
    virtual Status load(ByteView snapshot) = 0;

    /// Writes the state.
    virtual void write(Writer& writer) const noexcept = 0;
    /// Describes the state's fields, with no group around them.
    virtual void describe(Describer& describer) const noexcept = 0;

    /// Who this is. It reads the whole state, so keep the result.
    [[nodiscard]] virtual Identity identity() const = 0;

    /// The bytes of a default-made Input and a default-made Profile.
    [[nodiscard]] virtual Bytes default_input() const = 0;
    [[nodiscard]] virtual Bytes default_profile() const = 0;

    /// Checks bytes from another machine.
    [[nodiscard]] virtual Status check_input(ByteView input) const = 0;
    [[nodiscard]] virtual Status check_command(ByteView command) const = 0;
    [[nodiscard]] virtual Status check_profile(ByteView profile) const = 0;

    /// Turns a seat's input into the guess for the tick after it. Without a `predict` hook it stays as it is.
    virtual void predict_input(std::span<std::uint8_t> input) const noexcept = 0;

    /// An address that is the same for all simulations of one C++ type, in place of run-time type
    /// information. Each DLL, and each shared library with hidden visibility, has an address of its own;
    /// `game_of`, `assign` and sessions recognise a `GameSimulation` from another one all the same.
    [[nodiscard]] virtual const void* type_tag() const noexcept = 0;

protected:
    Simulation() = default;
    Simulation(const Simulation&) = default;

private:
    // What only a GameSimulation can tell.
    friend struct detail::SimulationAccess;

    /// Names the C++ type in every binary, as detail/game_type.hpp explains; 0 if there is no such name.
    [[nodiscard]] virtual std::uint64_t type_fingerprint() const noexcept { return 0; }
    /// The names and types of the state's fields, in the form of `Identity::input_layout`; empty if unknown.
    [[nodiscard]] virtual std::string_view state_layout() const noexcept { return {}; }
    /// A simulation with the state that the reader gives, on which `restored` has not run; null if unknown.
    [[nodiscard]] virtual std::unique_ptr<Simulation> read_without_hook(Reader& /*reader*/) const {
        return nullptr;
    }
    /// Visits that value, if its type is known. A context is visited only if a replay can carry it.
    virtual void visit_game_part(detail::GamePart /*part*/, detail::FieldVisitor /*visitor*/) const {}
    /// A copy that owns the context that the reader gives; null if the reader fails.
    [[nodiscard]] virtual std::unique_ptr<Simulation> clone_with_context(Reader& /*reader*/) const {
        return nullptr;
    }
};

namespace detail {

struct SimulationAccess {
    static std::uint64_t type_fingerprint(const Simulation& game) { return game.type_fingerprint(); }
    static std::string_view state_layout(const Simulation& game) { return game.state_layout(); }
    static std::unique_ptr<Simulation> read_without_hook(const Simulation& game, Reader& reader) {
        return game.read_without_hook(reader);
    }
    static void visit_part(const Simulation& game, GamePart part, FieldVisitor visitor) {
        game.visit_game_part(part, visitor);
    }
    static std::unique_ptr<Simulation> clone_with_context(const Simulation& game, Reader& reader) {
        return game.clone_with_context(reader);
    }
};

/// Whether two simulations are of one C++ type, in whichever binaries they were made.
[[nodiscard]] bool same_game_type(const Simulation& first, const Simulation& second) noexcept;

}  // namespace detail

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
