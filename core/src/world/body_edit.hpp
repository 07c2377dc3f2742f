#pragma once

#include "world/model.hpp"

#include <span>

// Makes, changes and destroys bodies and shapes. The caller has checked that the change is allowed.
namespace instep::physics {

/// The scope of a change that concerns a body's contacts:
///
///     BodyEdit edit(model, body, BodyEdit::Changes::mass);
///     edit.slot().own_mass = mass;
///
/// Opening it wakes the body, or what is near it if it is static, and takes its shapes out of the broad
/// phase. Closing it brings all that is derived up to date, and leaves the contacts for the next step to make
/// again.
class BodyEdit {
public:
    enum class Changes : std::uint8_t {
        /// The body's position or angle.
        pose,
        /// What its mass follows from. Its origin stays, and so does the velocity of its material.
        mass,
        /// Its type, to another; or whether it is enabled.
        type,
    };

    BodyEdit(Model& model, std::uint32_t body, Changes changes);
    BodyEdit(const BodyEdit&) = delete;
    BodyEdit& operator=(const BodyEdit&) = delete;
    /// It allocates.
    ~BodyEdit() noexcept(false);

    [[nodiscard]] BodySlot& slot() const { return model_->bodies.edit(body_); }

private:
    void follow_new_type() const;

    Model* model_;
    std::uint32_t body_;
    Changes changes_;
    bool was_static_;
};

/// The scope of changes to a body's shapes. On a static body, which may be a whole level, the cost is that of
/// the shapes concerned.
class ShapeEdit {
public:
    ShapeEdit(Model& model, std::uint32_t body);

    ShapeId add(const ShapeSlot& shape);
    void replace(std::uint32_t index, const ShapeSlot& shape);
    void remove(std::uint32_t index);

private:
    Model* model_;
    std::uint32_t body_;
    BodyEdit edit_;
    bool indexed_static_;
};

/// The parts of a `ShapeEdit`. Each leaves the mass and the broad phase to its caller.
std::uint32_t insert_shape(BodySet& bodies, std::uint32_t body, const ShapeSlot& shape);
void overwrite_shape(BodySet& bodies, std::uint32_t index, const ShapeSlot& shape);
void discard_shape(Model& model, std::uint32_t shape);

/// Works out a body's mass data again. Its origin stays, and so does the velocity of its material.
void update_mass_data(Model& model, std::uint32_t body);

/// Wakes a body that moves, and has its contacts and joints made again. A static or disabled body, or `none`,
/// is left alone.
void mark_edited(Model& model, std::uint32_t body);

/// Makes a body whose slot has its pose, with the velocities of `def`; asleep, if `def` asks and it may be.
BodyId add_body(Model& model, const BodySlot& body, std::span<const ShapeSlot> shapes, const BodyDef& def);

/// Begins or ends the exclusion of two bodies, which must not be in that state already.
void set_exclusion(Model& model, std::uint32_t one, std::uint32_t other, bool excluded);

/// Destroys a body, which must have no joints, with its shapes.
void remove_body(Model& model, std::uint32_t body);

}  // namespace instep::physics
