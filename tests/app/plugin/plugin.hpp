#pragma once

// A shared library with hidden visibility, as an engine's plug-in or a DLL is.

#include <instep/net/session.hpp>

#include <memory>

namespace plugin {

struct Counter {
    static constexpr std::string_view name = "counter/1";
    using Input = instep::None;

    std::uint32_t ticks = 0;

    void tick(instep::Tick<Input>& /*tick*/) { ++ticks; }
    static void fields(auto& self, auto& f) { f("ticks", self.ticks); }
};

/// Another type, with the same game name, size and fields.
struct Twin : Counter {};

/// The library's definition is not the program's, as after a rebuild of only one of them.
struct Stale {
    static constexpr std::string_view name = "stale/1";
    using Input = instep::None;

#ifdef BUILDING_PLUGIN
    instep::Fixed score;
#else
    std::int32_t score = 0;
#endif

    void tick(instep::Tick<Input>& /*tick*/) {}
    static void fields(auto& self, auto& f) {
        f("score", self.score);
    }
};

struct Products {
    std::unique_ptr<instep::Session<Counter>> session;
    std::unique_ptr<instep::Simulation> counter;
    std::unique_ptr<instep::Simulation> stale;
    /// Of a type named Private, in the library's unnamed namespace.
    std::unique_ptr<instep::Simulation> unnamed;
};

}  // namespace plugin

extern "C" __attribute__((visibility("default"))) void make_plugin_products(plugin::Products& products);
