#pragma once

#include <instep/net/relay.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace instep::app {

/// The longest side of a rendered picture, in pixels.
inline constexpr std::uint32_t max_picture_side = 8192;

/// The command line, checked for form and range. Each command reads the members of its own flags.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, and it is grouped by topic.
struct Arguments {
    /// The program's name, without its folder.
    std::string program;
    std::string command;
    bool json = false;
    bool force = false;

    /// The one file, scene or address; empty if it may be left out and is.
    std::string subject;
    std::vector<std::string> files;
    std::optional<std::uint32_t> ticks;
    std::optional<std::uint32_t> every;
    std::uint32_t fields = 40;
    bool check_start = false;
    bool embedded_context = false;
    bool one_process = false;

    /// Empty for every interface of IPv4 and IPv6.
    std::string bind;
    std::optional<std::uint16_t> port;
    std::optional<std::uint32_t> players;
    std::optional<std::uint32_t> max_players;
    std::optional<std::uint32_t> spectators;
    std::optional<std::uint32_t> input_delay;
    std::optional<std::uint32_t> rollback;
    bool dedicated = false;
    bool repeat_late_inputs = false;
    /// In seconds.
    std::optional<double> timeout;
    std::optional<double> connect_timeout;
    std::optional<double> seat_hold;
    std::optional<double> stats;

    std::vector<std::string> relays;
    bool relay_only = false;
    bool is_public = false;
    std::string room_text;
    bool no_migration = false;
    bool never_host = false;
    bool agones = false;
    std::optional<double> empty_timeout;
    std::optional<double> sidecar_timeout;
    RelayOptions relay_limits;
    std::optional<std::uint16_t> websocket_port;
    std::string websocket_bind;
    std::string websocket_proxy;

    std::optional<std::uint64_t> bot;
    std::uint64_t seed = 1;
    bool headless = false;
    bool spectate = false;
    std::string record;
    std::string reports;
    std::string password;
    std::string ticket;
    std::optional<std::string> profile;
    std::string save;
    std::string resume;
    std::optional<std::uint32_t> inject_desync;

    std::optional<std::uint32_t> tick;
    std::string output;
    std::uint32_t width = 1280;
    std::uint32_t height = 720;
    std::vector<std::string> overlays;
    std::optional<std::uint32_t> body;
    bool paused = false;
};

}  // namespace instep::app
