#pragma once
#include <instep/core/detail/push_macros.hpp>

// Every size and rate that a session bounds.

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace instep {

/// Peers with different protocol versions refuse each other.
inline constexpr std::uint16_t protocol_version = 2;

/// The most players that share one machine.
inline constexpr std::uint32_t max_local_players = 8;
/// The most spectators of a match.
inline constexpr std::uint32_t max_spectators = 256;

/// The longest input delay, in ticks.
inline constexpr std::uint32_t max_input_delay = 120;
/// The widest rollback window, in ticks.
inline constexpr std::uint32_t max_rollback = 60;
/// The largest catch-up budget, in ticks.
inline constexpr std::uint32_t max_catch_up_ticks = 240;
/// A peer that sends an input for more than this many ticks after the last confirmed one is dropped.
inline constexpr std::uint32_t max_input_lead = 512;
/// The longest clip, in seconds.
inline constexpr std::uint32_t max_clip_seconds = 60;
/// The slowest and the fastest speed of a match, in percent.
inline constexpr std::uint32_t min_speed_percent = 10;
inline constexpr std::uint32_t max_speed_percent = 800;
/// The shortest and the longest timeout.
inline constexpr std::chrono::milliseconds min_timeout{500};
inline constexpr std::chrono::milliseconds max_timeout{600'000};

/// The most bytes in a profile.
inline constexpr std::size_t max_profile_bytes = 1024;
/// The most bytes in a command.
inline constexpr std::size_t max_command_bytes = std::size_t{64} * 1024;
/// The most bytes of one seat's commands that are submitted and not yet confirmed. Here and in the rate
/// below, a command counts `command_overhead_bytes` more than its size.
inline constexpr std::size_t max_pending_command_bytes = std::size_t{256} * 1024;
/// The bytes of one seat's commands that the host confirms in a second. The rest are deferred.
inline constexpr std::size_t max_command_bytes_per_second = std::size_t{64} * 1024;
/// What a command costs besides its bytes.
inline constexpr std::size_t command_overhead_bytes = 64;

/// The most bytes in a message.
inline constexpr std::size_t max_message_bytes = 1024;
/// Messages and other requests (ready, profile, pause) that a client may make in a second, and at once.
inline constexpr std::uint32_t max_messages_per_second = 10;
inline constexpr std::uint32_t max_message_burst = 30;

/// Connection attempts from one address that a host answers in a second, and at once.
inline constexpr std::uint32_t max_attempts_per_second = 8;
inline constexpr std::uint32_t max_attempt_burst = 32;
/// The most connections that a host has not yet admitted or refused, in all and from one address, and how
/// long each may take.
inline constexpr std::size_t max_handshakes = 256;
inline constexpr std::size_t max_handshakes_per_address = 80;
inline constexpr std::chrono::seconds max_handshake_time{8};
/// The longest that a peer may take to load a snapshot that has arrived. Receiving one may take any time, as
/// long as it never stands still for twice the timeout, or 5 s if that is longer.
inline constexpr std::chrono::seconds max_loading_time{120};
/// A peer with more bytes than this sent to it and not acknowledged, snapshots aside, is dropped.
inline constexpr std::size_t max_backlog_bytes = std::size_t{16} * 1024 * 1024;

/// The most desync reports that a session makes.
inline constexpr std::uint32_t max_desync_reports = 16;
/// The most bytes of reports that a client takes from its host in a session.
inline constexpr std::size_t max_received_report_bytes = std::size_t{64} * 1024 * 1024;

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
