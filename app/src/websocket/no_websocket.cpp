#include "websocket/websocket_port.hpp"

namespace instep::app {

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Result<WebSocketListener> add_websocket_port(std::unique_ptr<DatagramSocket> /*udp*/,
                                             const WebSocketOptions& /*options*/) {
    return Error{"this program was built without libwebsockets, which --websocket-port needs"};
}

}  // namespace instep::app
