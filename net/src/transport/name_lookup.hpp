#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "transport/address.hpp"
#include "transport/system_network.hpp"

namespace instep::net {

/// The endpoints of one address, found on a thread of its own if it is a name. No call blocks, and neither
/// does the destructor: the system's resolver cannot be interrupted, so the thread is left to end by itself.
class NameLookup {
public:
    using Answer = Result<std::vector<Endpoint>>;
    using Resolver = std::function<Answer(const std::string& name, std::uint16_t port)>;

    explicit NameLookup(const HostAndPort& address, Resolver resolver = resolve_name);

    /// Null while the answer is awaited.
    [[nodiscard]] const Answer* answer() const { return state_->done ? &state_->answer : nullptr; }

private:
    struct State {
        std::atomic<bool> done = false;
        Answer answer = Error{};
    };

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace instep::net
