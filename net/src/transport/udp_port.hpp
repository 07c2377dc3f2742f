#pragma once

#include <functional>
#include <map>
#include <memory>

#include "transport/name_lookup.hpp"
#include "transport/system_network.hpp"

namespace instep::net {

/// Names that one socket looks up at once. Further ones wait.
inline constexpr std::size_t max_lookups = 16;

/// What to bind for an address or a name. It blocks while a name is looked up.
Result<Endpoint> local_endpoint(const std::string& address, std::uint16_t port);

/// One port number on IPv4, IPv6 or both.
class UdpPort final : public DatagramSocket {
public:
    /// Both families if `address` is empty, or else that one address or name.
    static Result<std::unique_ptr<UdpPort>> open(const std::string& address, std::uint16_t port);
    static Result<std::unique_ptr<UdpPort>> open(const Endpoint& local);

    [[nodiscard]] std::uint16_t number() const { return (ipv4_ ? ipv4_ : ipv6_)->local().port; }
    /// Null if it has no IPv4.
    [[nodiscard]] const std::shared_ptr<SystemSocket>& ipv4() const { return ipv4_; }

    /// Leaves the reading of the IPv4 socket to ENet, which passes on what is not its own.
    void read_ipv4_through(std::function<bool(Datagram&)> reader) { ipv4_reader_ = std::move(reader); }
    /// See `SystemSocket`.
    void answer_from_asked_address();

    void send(const Endpoint& to, std::span<const std::uint8_t> bytes) override;
    bool receive(Datagram& datagram) override;
    void wait(std::chrono::nanoseconds limit) override;
    [[nodiscard]] std::vector<Endpoint> local_endpoints() const override;
    [[nodiscard]] std::optional<NameLookup::Answer> look_up(std::string_view address,
                                                            std::uint16_t port_if_none) override;

private:
    static Result<std::unique_ptr<UdpPort>> open_both(std::uint16_t port);

    [[nodiscard]] SystemSocket* socket_for(const Endpoint& to) const {
        return (to.is_ipv4() ? ipv4_ : ipv6_).get();
    }
    bool receive_from_current(Datagram& datagram);

    std::shared_ptr<SystemSocket> ipv4_;
    std::shared_ptr<SystemSocket> ipv6_;
    std::function<bool(Datagram&)> ipv4_reader_;
    bool reading_ipv4_ = true;
    int reads_in_turn_ = 0;
    std::map<std::pair<std::string, std::uint16_t>, NameLookup> lookups_;
};

}  // namespace instep::net
