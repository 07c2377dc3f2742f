#pragma once

// What the commands that use the network have in common.

#include "common/invocation.hpp"

#include <instep/net/room.hpp>

#include <chrono>

namespace instep::app {

std::chrono::milliseconds from_seconds(double seconds);

/// Prints the `listening` event.
void announce_port(Console& console, const std::string& address, std::uint16_t port);

/// The relays and the room that the flags describe.
RoomOptions room_options(const Invocation& call);

/// A socket on a free port, to reach rooms from.
std::unique_ptr<DatagramSocket> room_socket(const Arguments& arguments);

/// Runs a search to its end, and throws if it fails. Returns false if `StopSignals` ended it.
bool finish_search(RoomSearch& search);

}  // namespace instep::app
