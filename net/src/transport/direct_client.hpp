#pragma once

#include <memory>

#include <instep/net/transport.hpp>

#include "transport/name_lookup.hpp"

namespace instep::net {

/// Which protocols a client may try.
enum class DirectProtocols : std::uint8_t { enet_only, all };

/// A client that looks its host up in the background, and then tries each way to it until one answers.
/// For ENet alone it looks the host up at once, since `enet_connect` returns an error for an unknown name.
Result<std::unique_ptr<Transport>> direct_client(const std::string& address, std::uint16_t port,
                                                 DirectProtocols protocols,
                                                 NameLookup::Resolver resolver = resolve_name);

}  // namespace instep::net
