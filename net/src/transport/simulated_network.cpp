#include <instep/net/simulated_network.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <tuple>
#include <utility>

namespace instep {
namespace detail {

// The packets in flight, shared by the network and its transports.
class SimulatedWires {
public:
    using Time = std::chrono::nanoseconds;
    static constexpr std::size_t overhead = 10;

    struct Flight {
        Time due;
        std::uint64_t order;
        Arrival arrival;

        static bool later(const Flight& a, const Flight& b) {
            return std::tie(a.due, a.order) > std::tie(b.due, b.order);
        }
    };
    // A heap, with the earliest flight on top.
    using Inbox = std::vector<Flight>;

    struct Direction {
        Time down_until{};
        Time busy_until{};
        std::uint64_t bytes = 0;
    };

    struct Link {
        LinkOptions options;
        Direction up;
        Direction down;
        // The client's clock showed `clock` at `clock_set`.
        Time clock{};
        Time clock_set{};
    };

    // An end that has hung up or is gone has no inbox.
    struct Route {
        std::size_t link = 0;
        Inbox* client = nullptr;
        bool host_open = true;
    };

    explicit SimulatedWires(std::uint64_t seed) : random_(seed) {}

    [[nodiscard]] Time now() const { return now_; }
    void advance(Time duration) { now_ += std::max(duration, Time{}); }
    void set_host(Inbox* inbox) { host_ = inbox; }

    std::size_t add_link() {
        links_.emplace_back();
        return links_.size() - 1;
    }

    Link* link(std::size_t index) { return index < links_.size() ? &links_[index] : nullptr; }

    const Route* route(ConnectionId connection) const {
        const auto found = routes_.find(connection);
        return found != routes_.end() ? &found->second : nullptr;
    }

    ConnectionId open(std::size_t link_index, Inbox& client) {
        routes_[++last_id_] = {.link = link_index, .client = &client};
        return last_id_;
    }

    [[nodiscard]] bool is_open(ConnectionId connection, bool on_host) const {
        const Route* found = route(connection);
        return found != nullptr && (on_host ? found->host_open : found->client != nullptr);
    }

    void shut(ConnectionId connection, bool on_host) {
        const auto found = routes_.find(connection);
        if (found == routes_.end()) {
            return;
        }
        Route& ends = found->second;
        if (on_host) {
            ends.host_open = false;
        } else {
            ends.client = nullptr;
        }
        if (!ends.host_open && ends.client == nullptr) {
            routes_.erase(found);
        }
    }

    void transmit(bool from_host, const Arrival& arrival) {
        if (!is_open(arrival.connection, from_host)) {
            return;
        }
        const Route& ends = *route(arrival.connection);
        Link& wire = links_[ends.link];
        const LinkOptions& options = wire.options;
        Direction& direction = from_host ? wire.down : wire.up;
        const std::size_t size = arrival.bytes.size() + overhead;
        direction.bytes += size;
        if (now_ >= direction.down_until && chance(options.bursts)) {
            direction.down_until = now_ + options.burst_length;
        }
        Inbox* inbox = from_host ? ends.client : host_;
        if (inbox == nullptr || now_ < direction.down_until || arrival.bytes.size() > options.packet_limit ||
            direction.busy_until > now_ + std::chrono::seconds(1) || chance(options.loss)) {
            return;
        }
        direction.busy_until = std::max(direction.busy_until, now_);
        if (options.bytes_per_second != 0) {
            direction.busy_until += Time(std::chrono::seconds(size)) / options.bytes_per_second;
        }
        for (int copies = chance(options.duplicates) ? 2 : 1; copies > 0; --copies) {
            const auto wobble = std::chrono::duration_cast<Time>(options.jitter * (2 * fraction() - 1));
            inbox->push_back({direction.busy_until + options.round_trip / 2 + wobble, ++order_, arrival});
            std::push_heap(inbox->begin(), inbox->end(), Flight::later);
        }
    }

private:
    // The standard fixes the engine's output but not the distributions', so they are not used.
    double fraction() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
    bool chance(double probability) { return probability > 0 && fraction() < probability; }

    std::mt19937_64 random_;
    Time now_{};
    Inbox* host_ = nullptr;
    std::vector<Link> links_;
    std::map<ConnectionId, Route> routes_;
    ConnectionId last_id_ = 0;
    std::uint64_t order_ = 0;
};

}  // namespace detail

namespace {

using detail::SimulatedWires;

class SimulatedTransport final : public Transport {
public:
    // The host's end has no link.
    SimulatedTransport(std::shared_ptr<SimulatedWires> wires, std::optional<std::size_t> link)
        : wires_(std::move(wires)), link_(link) {
        if (is_host()) {
            wires_->set_host(&inbox_);
        }
    }

    SimulatedTransport(const SimulatedTransport&) = delete;
    SimulatedTransport(SimulatedTransport&&) = delete;
    SimulatedTransport& operator=(const SimulatedTransport&) = delete;
    SimulatedTransport& operator=(SimulatedTransport&&) = delete;

    ~SimulatedTransport() override {
        if (is_host()) {
            wires_->set_host(nullptr);
        }
        for (const ConnectionId connection : opened_) {
            wires_->shut(connection, false);
        }
    }

    Result<ConnectionId> connect() override {
        if (!link_ || wires_->link(*link_) == nullptr) {
            return Error{"only the client's end of a link made by add_link can connect"};
        }
        opened_.push_back(wires_->open(*link_, inbox_));
        return opened_.back();
    }

    bool receive(std::chrono::nanoseconds /*now*/, Arrival& arrival) override {
        while (!inbox_.empty() && inbox_.front().due <= wires_->now()) {
            std::pop_heap(inbox_.begin(), inbox_.end(), SimulatedWires::Flight::later);
            arrival = std::move(inbox_.back().arrival);
            inbox_.pop_back();
            if (wires_->is_open(arrival.connection, is_host())) {
                if (arrival.closed) {
                    shut(arrival.connection);
                }
                return true;
            }
        }
        return false;
    }

    void send(ConnectionId connection, std::span<const std::uint8_t> bytes) override {
        outgoing_.connection = connection;
        outgoing_.bytes.assign(bytes.begin(), bytes.end());
        wires_->transmit(is_host(), outgoing_);
    }

    void close(ConnectionId connection) override {
        wires_->transmit(is_host(), {.connection = connection, .closed = true});
        shut(connection);
    }

    [[nodiscard]] std::string address(ConnectionId connection) const override {
        const SimulatedWires::Route* route = wires_->route(connection);
        return is_host() && route != nullptr ? "link-" + std::to_string(route->link) + ":1"
                                             : "simulated-host:1";
    }

    [[nodiscard]] std::size_t packet_limit(ConnectionId connection) const override {
        const SimulatedWires::Route* route = wires_->route(connection);
        return route != nullptr ? wires_->link(route->link)->options.packet_limit : max_packet_bytes;
    }

    [[nodiscard]] std::size_t packet_overhead() const override { return SimulatedWires::overhead; }

private:
    [[nodiscard]] bool is_host() const { return !link_; }

    void shut(ConnectionId connection) {
        wires_->shut(connection, is_host());
        std::erase(opened_, connection);
    }

    std::shared_ptr<SimulatedWires> wires_;
    std::optional<std::size_t> link_;
    SimulatedWires::Inbox inbox_;
    std::vector<ConnectionId> opened_;
    Arrival outgoing_;
};

}  // namespace

SimulatedNetwork::SimulatedNetwork(std::uint64_t seed) : wires_(std::make_shared<SimulatedWires>(seed)) {}

std::unique_ptr<Transport> SimulatedNetwork::host() {
    return std::make_unique<SimulatedTransport>(wires_, std::nullopt);
}

std::size_t SimulatedNetwork::add_link(const LinkOptions& options) {
    const std::size_t link = wires_->add_link();
    set_link(link, options);
    return link;
}

std::unique_ptr<Transport> SimulatedNetwork::client(std::size_t link) {
    return std::make_unique<SimulatedTransport>(wires_, link);
}

void SimulatedNetwork::set_link(std::size_t link, const LinkOptions& options) {
    if (SimulatedWires::Link* wire = wires_->link(link)) {
        wire->clock = now(link);
        wire->clock_set = now();
        wire->options = options;
        wire->options.clock_drift = std::clamp(options.clock_drift, -0.5, 0.5);
        wire->options.packet_limit = std::clamp(options.packet_limit, min_packet_bytes, max_packet_bytes);
    }
}

void SimulatedNetwork::cut(std::size_t link, std::chrono::nanoseconds duration) {
    if (SimulatedWires::Link* wire = wires_->link(link)) {
        wire->up.down_until = std::max(wire->up.down_until, now() + duration);
        wire->down.down_until = std::max(wire->down.down_until, now() + duration);
    }
}

void SimulatedNetwork::advance(std::chrono::nanoseconds duration) {
    wires_->advance(duration);
}

std::chrono::nanoseconds SimulatedNetwork::now() const {
    return wires_->now();
}

std::chrono::nanoseconds SimulatedNetwork::now(std::size_t link) const {
    const SimulatedWires::Link* wire = wires_->link(link);
    if (wire == nullptr) {
        return now();
    }
    const std::chrono::nanoseconds passed = now() - wire->clock_set;
    return wire->clock + passed +
           std::chrono::duration_cast<std::chrono::nanoseconds>(passed * wire->options.clock_drift);
}

LinkTraffic SimulatedNetwork::traffic(std::size_t link) const {
    const SimulatedWires::Link* wire = wires_->link(link);
    return wire != nullptr ? LinkTraffic{wire->up.bytes, wire->down.bytes} : LinkTraffic{};
}

}  // namespace instep
