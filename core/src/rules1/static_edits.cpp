#include "rules1/rules1.hpp"
#include "world/model.hpp"

namespace instep::physics::rules1 {

/// Every contact with a static shape becomes stale.
void note_static_edit(Model& model, std::span<const std::uint32_t> /*shapes*/) {
    model.pending.statics_edited = true;
}

}  // namespace instep::physics::rules1
