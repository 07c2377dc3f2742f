#include "transport/enet_host.hpp"

namespace instep::net {

bool has_enet() {
    return false;
}

Result<std::unique_ptr<Transport>> enet_client(const std::shared_ptr<SystemSocket>& /*socket*/,
                                               const Endpoint& /*host*/) {
    return Error{"this build has no ENet; use udp_connect"};
}

Result<std::unique_ptr<Transport>> enet_host(const std::shared_ptr<SystemSocket>& /*socket*/,
                                             const UdpListenOptions& /*limits*/,
                                             std::function<bool(Datagram&)>* /*others*/) {
    return Error{"this build has no ENet; use udp_listen"};
}

}  // namespace instep::net
