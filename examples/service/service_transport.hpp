#pragma once

// A Transport over a service that knows accounts but no connections. To use a real one, replace the two calls
// to `service_`. The session brings its own acknowledgements, encryption and timeouts.

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <tuple>

#include <instep/net/transport.hpp>

#include "service.hpp"

class ServiceTransport final : public instep::Transport {
public:
    /// A guest names the host's account, and a host names none.
    ServiceTransport(Service& service, Account own, std::optional<Account> host = std::nullopt)
        : service_(&service), own_(own), host_(host) {}

    instep::Result<instep::ConnectionId> connect() override {
        if (!host_) {
            return instep::Error{"a host does not connect"};
        }
        Link link{.account = *host_};
        std::random_device random;
        std::generate(link.tag.begin(), link.tag.end(), [&] { return static_cast<std::uint8_t>(random()); });
        return add(link);
    }

    bool receive(std::chrono::nanoseconds /*now*/, instep::Arrival& arrival) override {
        while (const std::optional<Message> message = service_->poll(own_)) {
            if (message->bytes.size() < sizeof(Tag)) {
                continue;
            }
            Link link{.account = message->sender};
            std::copy_n(message->bytes.begin(), sizeof(Tag), link.tag.begin());
            const auto known = ids_.find(link);
            if (known != ids_.end() || !host_) {
                arrival = {.connection = known != ids_.end() ? known->second : add(link),
                           .bytes = {message->bytes.begin() + sizeof(Tag), message->bytes.end()}};
                return true;
            }
        }
        return false;
    }

    void send(instep::ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        if (const auto found = links_.find(connection); found != links_.end()) {
            const Link& link = found->second;
            Message message{own_, std::vector<std::uint8_t>(sizeof(Tag) + bytes.size())};
            std::copy(bytes.begin(), bytes.end(),
                      std::copy(link.tag.begin(), link.tag.end(), message.bytes.begin()));
            service_->send(link.account, std::move(message));
        }
    }

    void close(instep::ConnectionId connection) override {
        if (const auto link = links_.extract(connection)) {
            ids_.erase(link.mapped());
        }
    }

    /// The host limits attempts to join by this name, and `approve` sees it.
    [[nodiscard]] std::string address(instep::ConnectionId connection) const override {
        const auto found = links_.find(connection);
        return found != links_.end() ? "account " + std::to_string(found->second.account) : "";
    }

    [[nodiscard]] std::size_t packet_limit(instep::ConnectionId /*connection*/) const override {
        return Service::max_message_bytes - sizeof(Tag);
    }

    [[nodiscard]] std::size_t packet_overhead() const override { return sizeof(Tag); }

private:
    /// Each message begins with a tag that the guest has drawn, so that the host can tell a new connection
    /// from the last one of the same account.
    using Tag = std::array<std::uint8_t, 4>;

    struct Link {
        Account account = 0;
        Tag tag{};

        bool operator<(const Link& other) const {
            return std::tie(account, tag) < std::tie(other.account, other.tag);
        }
    };

    instep::ConnectionId add(const Link& link) {
        links_[++last_id_] = link;
        ids_[link] = last_id_;
        return last_id_;
    }

    Service* service_;
    Account own_;
    std::optional<Account> host_;
    std::map<instep::ConnectionId, Link> links_;
    std::map<Link, instep::ConnectionId> ids_;
    instep::ConnectionId last_id_ = 0;
};
