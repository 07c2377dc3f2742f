#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <compare>
#include <cstdint>

namespace instep {

/// Names an item of a `Pool`, or a body, shape or joint of a world, and of the copies made of it afterwards;
/// copies that go their own ways may give one handle to different things. Once the thing is destroyed the
/// handle is stale, and every call refuses it. A default-made handle names nothing.
template <class Kind>
struct Handle {
    /// The slot, which is reused; and how often the slot has been filled, counting from 1.
    std::uint32_t index = 0;
    std::uint32_t generation = 0;

    /// True unless default-made. `World::contains` tells whether the thing still exists.
    constexpr explicit operator bool() const { return generation != 0; }

    friend constexpr bool operator==(const Handle&, const Handle&) = default;
    friend constexpr std::strong_ordering operator<=>(const Handle& a, const Handle& b) {
        return a.index != b.index ? a.index <=> b.index : a.generation <=> b.generation;
    }

    static void fields(auto& self, auto& f) {
        f("index", self.index);
        f("generation", self.generation);
    }
};

namespace detail {
struct BodyKind;
struct ShapeKind;
struct JointKind;
}  // namespace detail

/// The three kinds of handle, which do not convert to each other.
using BodyId = Handle<detail::BodyKind>;
using ShapeId = Handle<detail::ShapeKind>;
using JointId = Handle<detail::JointKind>;

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
