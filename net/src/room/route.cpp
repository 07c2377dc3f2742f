#include "room/route.hpp"

#include <algorithm>

#include <instep/core/fields.hpp>

#include "transport/address.hpp"

namespace instep::net::relay {
namespace {

constexpr std::array<Time, 6> round_steps{0ms, 100ms, 250ms, 500ms, 900ms, 1500ms};
// It doubles with each round that fails.
constexpr Time first_retry_wait = 5s;

// A path that fails only one way still seems to work for `hearing_time`, so the two add up to under a second.
constexpr Time hearing_time = 200ms;
constexpr Time path_timeout = 650ms;
constexpr Time probe_interval = 100ms;

template <class Paths>
bool has_addresses(const Paths& paths, const std::vector<WireEndpoint>& addresses) {
    return std::equal(paths.begin(), paths.end(), addresses.begin(), addresses.end(),
                      [](const auto& path, const Endpoint& address) { return path.address == address; });
}

}  // namespace

void RouteContext::send(const Endpoint& to, PacketCipher& cipher, ByteView frame) {
    write_envelope(DatagramKind::direct, self_, cipher, frame, datagram_);
    socket_->send(to, datagram_);
}

bool RouteContext::is_worth_probing(const Endpoint& address) const {
    if (address.port == 0) {
        return false;
    }
    // Two peers can share a loopback only if they share it with the relay.
    if (address.is_loopback()) {
        return relay().endpoint().is_loopback();
    }
    const auto& bytes = address.address;
    if (address.is_ipv4()) {
        return bytes[12] != 0 && bytes[12] < 224 && !is_link_local(address);
    }
    // Global and unique local addresses.
    return (bytes[0] & 0xE0U) == 0x20 || (bytes[0] & 0xFEU) == 0xFC;
}

const std::vector<WireEndpoint>& RouteContext::addresses(Time now) {
    if (now - listed_at_ < 1s && listed_for_ == public_address()) {
        return addresses_;
    }
    listed_at_ = now;
    listed_for_ = public_address();
    addresses_ = {WireEndpoint{listed_for_}};
    // The families take turns, so that many interfaces of one do not crowd out the other.
    std::array<std::vector<Endpoint>, 2> families;
    for (const Endpoint& local : socket_->local_endpoints()) {
        if (local != listed_for_ && is_worth_probing(local)) {
            families[local.is_ipv4() ? 0 : 1].push_back(local);
        }
    }
    for (std::size_t i = 0; i < Offer::max_addresses; ++i) {
        for (const std::vector<Endpoint>& family : families) {
            if (i < family.size() && addresses_.size() < Offer::max_addresses) {
                addresses_.push_back({family[i]});
            }
        }
    }
    return addresses_;
}

bool RouteContext::may_probe(const Endpoint& address, Time now) {
    constexpr std::size_t max_targets = 2048;
    if (now - pruned_at_ >= 1s) {
        pruned_at_ = now;
        for (auto entry = probes_.begin(); entry != probes_.end();) {
            entry = entry->second.is_full(now) ? probes_.erase(entry) : std::next(entry);
        }
    }
    const Endpoint target = address.subscriber();
    return (probes_.size() < max_targets || probes_.contains(target)) &&
           probes_.try_emplace(target, max_probes_per_second, max_probe_burst).first->second.take(now);
}

void RouteContext::refund_probe(const Endpoint& address) {
    if (const auto found = probes_.find(address.subscriber()); found != probes_.end()) {
        found->second.spend(-1);
    }
}

void Route::allow_direct(Time now) {
    if (!keys_) {
        keys_ = make_key_pair();
        serial_ = context_->next_serial();
        retry_wait_ = first_retry_wait;
        agree_keys();
        start_round(true, now);
    }
}

void Route::agree_keys() {
    if (keys_ && theirs_.serial != 0) {
        const Side side = context_->self() < peer_ ? Side::host : Side::client;
        cipher_ = PacketCipher::agree(side, *keys_, theirs_.public_key, {});
        newest_packet_ = 0;
    }
}

bool Route::is_direct(Time now) const {
    return proven_ && now - confirmed_at_ < path_timeout;
}

void Route::send_direct(const Endpoint& to, Bytes& frame, Time now) {
    if (now - heard_at_ < hearing_time) {
        frame[0] |= hearing_flag;
    }
    if (cipher_) {
        context_->send(to, *cipher_, frame);
    }
}

void Route::send_nonce(FrameType type, const Endpoint& to, std::uint64_t nonce, Time now) {
    Bytes frame = to_bytes(std::pair(type, nonce));
    send_direct(to, frame, now);
}

void Route::send(Bytes& frame, Time now) {
    if (proven_ && is_direct(now)) {
        send_direct(proven_->address, frame, now);
    } else {
        context_->relay().forward(peer_, frame);
    }
}

void Route::start_round(bool invites, Time now) {
    offered_address_ = context_->public_address();
    retry_at_ = now + retry_wait_;
    if (keys_ && rounds_.take(now)) {
        round_ = Round{.started_at = now, .invites = invites};
    }
}

void Route::run_round(Round& round, Time now) {
    // Even a peer that is content answers once, since the other may lack its key.
    if (round.step == round_steps.size() || (round.step != 0 && is_direct(now))) {
        round_.reset();
        return;
    }
    if (!keys_ || now - round.started_at < round_steps[round.step]) {
        return;
    }
    ++round.step;
    const Offer offer{serial_, keys_->public_key, context_->addresses(now), round.invites};
    context_->relay().forward(peer_, to_bytes(std::pair(FrameType::offer, offer)));
    for (const Path& path : offered_) {
        if (cipher_ && context_->may_probe(path.address, now)) {
            send_nonce(FrameType::probe, path.address, path.nonce, now);
        }
    }
}

// While packets flow both ways, their flags confirm the path. A path that has died is still tried, ever less
// often, since with the relay gone it is the only way back.
void Route::keep_alive(const Path& path, Time now) {
    const Time doubt = now - confirmed_at_;
    const Time interval = std::clamp<Time>(doubt / 32, probe_interval, 2s);
    if (doubt >= hearing_time && now - proven_probed_at_ >= interval) {
        proven_probed_at_ = now;
        send_nonce(FrameType::probe, path.address, path.nonce, now);
    }
}

void Route::update(Time now) {
    if (!keys_) {
        return;
    }
    if (proven_) {
        keep_alive(*proven_, now);
    }
    const bool direct = is_direct(now);
    const bool lost = std::exchange(was_direct_, direct) && !direct;
    if (!direct && (lost || offered_address_ != context_->public_address())) {
        retry_wait_ = first_retry_wait;
        start_round(true, now);
    } else if (!direct && !round_ && now >= retry_at_) {
        retry_wait_ = std::min<Time>(2 * retry_wait_, 1h);
        start_round(true, now);
    }
    if (round_) {
        run_round(*round_, now);
    }
}

void Route::on_offer(ByteView frame, Time now) {
    Result<Offer> offer = from_bytes<Offer>(frame.subspan(1));
    if (!offer || offer->serial < theirs_.serial || offer->addresses.size() > Offer::max_addresses) {
        return;
    }
    std::erase_if(offer->addresses, [&](const Endpoint& at) { return !context_->is_worth_probing(at); });
    const bool new_key = offer->serial != theirs_.serial;
    const bool moved = !has_addresses(offered_, offer->addresses);
    // A new key costs a key exchange.
    if (new_key && theirs_.serial != 0 && !rounds_.take(now)) {
        return;
    }
    theirs_ = std::move(*offer);
    if (new_key) {
        proven_.reset();
        agree_keys();
    }
    if (moved) {
        offered_.clear();
        for (const Endpoint& address : theirs_.addresses) {
            offered_.push_back({address});
        }
    }
    if (new_key || moved || (theirs_.invites && !round_ && now - answered_at_ >= probe_interval)) {
        answered_at_ = now;
        start_round(round_ && round_->invites, now);
    }
}

// The first path to answer is the fastest, and is kept for as long as it works.
void Route::on_echo(std::uint64_t nonce, Time now) {
    if (proven_ && proven_->nonce == nonce) {
        confirmed_at_ = now;
        return;
    }
    const auto offered = std::ranges::find(offered_, nonce, &Path::nonce);
    const std::optional<Path> path = offered != offered_.end() ? std::optional(*offered) : observed_;
    if (path && path->nonce == nonce && (!proven_ || now - confirmed_at_ >= hearing_time)) {
        context_->refund_probe(path->address);
        proven_ = path;
        confirmed_at_ = now;
    }
}

bool Route::open(ByteView sealed, const Endpoint& from, Bytes& frame, Time now) {
    const std::optional<std::uint64_t> number = cipher_ ? cipher_->open(sealed, frame) : std::nullopt;
    if (!number) {
        return false;
    }
    heard_at_ = now;
    const FrameType type = type_of(frame);
    if (type == FrameType::probe || type == FrameType::echo) {
        const Result<std::uint64_t> nonce = from_bytes<std::uint64_t>(ByteView(frame).subspan(1));
        if (nonce && type == FrameType::probe) {
            send_nonce(FrameType::echo, from, *nonce, now);
        } else if (nonce) {
            on_echo(*nonce, now);
        }
    }
    const bool newest = *number > newest_packet_;
    newest_packet_ = std::max(newest_packet_, *number);
    if (proven_ && from == proven_->address) {
        confirmed_at_ = newest && (frame[0] & hearing_flag) != 0 ? now : confirmed_at_;
    } else if (newest && (!proven_ || now - confirmed_at_ >= hearing_time) &&
               now - observed_probed_at_ >= probe_interval && context_->may_probe(from, now)) {
        if (!observed_ || observed_->address != from) {
            observed_ = Path{from};
        }
        observed_probed_at_ = now;
        send_nonce(FrameType::probe, from, observed_->nonce, now);
    }
    return type == FrameType::data || type == FrameType::hang_up;
}

}  // namespace instep::net::relay
