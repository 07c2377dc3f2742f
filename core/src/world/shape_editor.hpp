#pragma once

#include "world/model.hpp"

#include <atomic>
#include <map>
#include <optional>
#include <span>

namespace instep::physics {

/// Adds, replaces and removes shapes for the public calls, with the results of one `ShapeEdit` for each call.
///
/// A `ShapeEdit` of a body that moves passes over all its shapes, for its mass and its proxies. On a body
/// with many, the editor therefore keeps the edit *open* from one call to the next, and makes that pass once.
/// Until it is closed, nothing else may look at the model.
class ShapeEditor {
public:
    /// Bodies with fewer shapes are brought up to date at once.
    static constexpr std::uint32_t min_shapes = 8;

    std::vector<ShapeId> add(Model& model, std::uint32_t body, std::span<const ShapeSlot> shapes);
    void replace(Model& model, std::uint32_t index, const ShapeSlot& shape);
    void remove(Model& model, std::uint32_t index);

    /// The sum of the masses of a body's shapes, if the editor has it at hand.
    [[nodiscard]] std::optional<Wide> known_mass(std::uint32_t body) const;

    [[nodiscard]] bool is_open() const { return state_.load(std::memory_order_acquire) != State::closed; }

    /// Brings the body up to date. It allocates nothing. Threads that are about to read the model may call it
    /// at once: one does the work, and the others wait.
    void close(Model& model);

private:
    enum class State : std::uint32_t { closed, open, closing };

    /// Opens an edit of a body, or goes on with it. Returns false if the body is better edited at once.
    bool open(Model& model, std::uint32_t body);
    void enter_shape(Model& model, std::uint32_t index);
    void withdraw_shape(Model& model, std::uint32_t index);
    void follow_spin(Model& model) const;

    std::atomic<State> state_{State::closed};
    std::uint32_t body_ = none;
    /// Once it has saturated, it stays so.
    Wide mass_;
    /// The body's proxies by shape. Their list is made anew on closing.
    std::map<std::uint32_t, std::uint32_t> proxies_;
};

}  // namespace instep::physics
