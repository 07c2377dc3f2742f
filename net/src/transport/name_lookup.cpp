#include "transport/name_lookup.hpp"

#include <thread>

namespace instep::net {

NameLookup::NameLookup(const HostAndPort& address, Resolver resolver) {
    if (address.numeric) {
        state_->answer = std::vector{*address.numeric};
        state_->done = true;
        return;
    }
    std::thread([state = state_, address, resolver = std::move(resolver)] {
        state->answer = resolver(address.host, address.port);
        state->done = true;
    }).detach();
}

}  // namespace instep::net
