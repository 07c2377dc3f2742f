#pragma once
#include <instep/core/detail/push_macros.hpp>

// When a save is loaded by name, any struct with `fields` may deal with what no longer matches:
//
//     void upgrade(instep::SavedFields& saved) {  // or return a Status
//         saved.read("hp", health);               // renamed
//         saved.drop("mana");                     // removed
//     }
//
// It runs on every such load, after the struct's matching fields have been filled in.

#include <cstdint>
#include <string_view>
#include <utility>

#include <instep/replay/detail/field_type.hpp>

namespace instep {

namespace detail {
class Migration;
}  // namespace detail

/// What was saved of one struct. A path starts within that struct, and is written as in a diff: `hp`,
/// `stats.luck`, `items[2]`, `scores["ann"]`. It lasts for the call of the hook.
class SavedFields {
public:
    SavedFields(const SavedFields&) = delete;
    SavedFields& operator=(const SavedFields&) = delete;
    ~SavedFields() = default;

    /// The `name` of the game that wrote the file.
    [[nodiscard]] std::string_view game() const;

    /// Whether the file has this field.
    [[nodiscard]] bool has(std::string_view path) const;

    /// Loads a saved field into `value`, by name like the rest, and counts it as dealt with. If the file has
    /// no such field, or it does not load as a T, this returns false and leaves `value` alone.
    template <class T>
    bool read(std::string_view path, T& value) {
        const auto assign = [](ByteView bytes, void* target) {
            Result<T> loaded = from_bytes<T>(bytes);
            if (loaded) {
                *static_cast<T*>(target) = std::move(*loaded);
            }
            return loaded.ok();
        };
        return read_erased(path, detail::field_type<T>, std::addressof(value), assign);
    }

    /// Counts a saved field, and all within it, as dealt with. A path that the file lacks is passed over.
    void drop(std::string_view path);

private:
    friend class detail::Migration;

    SavedFields(detail::Migration& migration, std::uint32_t group) : migration_(&migration), group_(group) {}

    bool read_erased(std::string_view path, const detail::FieldType& type, void* value,
                     bool (*assign)(ByteView, void*));

    detail::Migration* migration_;
    std::uint32_t group_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
