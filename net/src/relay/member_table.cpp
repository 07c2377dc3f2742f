#include "relay/member_table.hpp"

#include <sodium.h>

namespace instep::net::relay {
namespace {

// A cookie is good in the period in which it was made, and in the next.
constexpr Time cookie_period = 8s;
constexpr Time path_check_interval = 100ms;
// Opening a packet takes time for each number that its sender skipped.
constexpr std::uint64_t skipped_numbers_per_request = 4096;

TokenBucket turnover_of(std::uint32_t held) {
    return {held / seconds(turnover_time), 2.0 * held};
}

}  // namespace

Account::Account(const RelayOptions& options)
    : bytes(options.max_bytes_per_second_per_address,
            std::max(options.max_bytes_per_second_per_address / 2.0, 2.0 * max_wire_bytes)),
      links(turnover_of(options.max_members_per_address)),
      openings(turnover_of(options.max_rooms_per_address)) {}

MemberTable::MemberTable(DatagramSocket& socket, const RelayOptions& options, RelayStats& stats)
    : socket_(&socket), options_(options), stats_(&stats) {}

// SipHash under a key that dies with the relay.
std::uint64_t MemberTable::keyed_hash(std::uint8_t purpose, const Endpoint& endpoint, std::uint64_t a,
                                      std::uint64_t b) const {
    static_assert(Token{}.size() == crypto_shorthash_KEYBYTES);
    std::array<std::uint64_t, 5> words{a, b, std::uint64_t{endpoint.port} << 8U | purpose};
    std::memcpy(&words[3], endpoint.address.data(), endpoint.address.size());
    std::array<std::uint8_t, sizeof words> input{};
    std::memcpy(input.data(), words.data(), input.size());
    std::array<std::uint8_t, crypto_shorthash_BYTES> hash{};
    crypto_shorthash(hash.data(), input.data(), input.size(), hash_key_.data());
    std::uint64_t number = 0;
    std::memcpy(&number, hash.data(), sizeof number);
    return number;
}

std::uint64_t MemberTable::cookie(const Endpoint& endpoint, std::uint64_t nonce, Time now) const {
    return keyed_hash('c', endpoint, nonce, static_cast<std::uint64_t>(now / cookie_period));
}

bool MemberTable::is_cookie(std::uint64_t value, const Endpoint& from, std::uint64_t nonce, Time now) const {
    return value == cookie(from, nonce, now) || value == cookie(from, nonce, now - cookie_period);
}

std::uint64_t MemberTable::pseudonym(const Member& member, Code code) const {
    return keyed_hash('p', member.address.subscriber(), code, 0);
}

// An account outlives its members until its rates have recovered, so there may be more accounts than members.
Account* MemberTable::account_of(const Endpoint& address) {
    const Endpoint key = address.subscriber();
    if (accounts_.size() / 2 > options_.max_members && !accounts_.contains(key)) {
        return nullptr;
    }
    return &accounts_.try_emplace(key, options_).first->second;
}

void MemberTable::greet(const Datagram& datagram, Time now) {
    const std::optional<Greeting> question = decode_greeting(datagram.bytes);
    const auto* ping = question ? std::get_if<Ping>(&question->body) : nullptr;
    const auto* request = question ? std::get_if<Register>(&question->body) : nullptr;
    if (!question || (ping == nullptr && (request == nullptr || !is_cookie(request->cookie, datagram.from,
                                                                           question->nonce, now)))) {
        ++stats_->packets_invalid;
        return;
    }
    Greeting reply{.nonce = question->nonce};
    if (question->version != relay_protocol_version) {
        reply.body = Refusal{Reason::version};
    } else if (ping != nullptr) {
        reply.body = Pong{ping->stamp, cookie(datagram.from, question->nonce, now), keys_.public_key};
    } else if (const auto added = add(datagram.from, question->nonce, request->public_key, now);
               const auto* refusal = std::get_if<Refusal>(&added)) {
        reply.body = *refusal;
    } else {
        reply.body = *std::get_if<Registered>(&added);
    }
    stats_->refusals += std::holds_alternative<Refusal>(reply.body) ? 1 : 0;
    if (const Bytes bytes = encode_greeting(reply); bytes.size() <= datagram.bytes.size()) {
        socket_->send(datagram.from, bytes);
    }
}

std::variant<Registered, Refusal> MemberTable::add(const Endpoint& from, std::uint64_t nonce, const Key& key,
                                                   Time now) {
    if (const auto repeated = registrations_.find({from, nonce}); repeated != registrations_.end()) {
        return repeated->second;
    }
    Account* account = members_.size() < options_.max_members ? account_of(from) : nullptr;
    if (account == nullptr) {
        return Refusal{Reason::too_many_members, options_.max_members};
    }
    if (account->members >= options_.max_members_per_address) {
        return Refusal{Reason::too_many_members_of_address, options_.max_members_per_address};
    }
    if (!account->links.take(now)) {
        return Refusal{Reason::too_fast};
    }
    Registered registration{.salt = random_token()};
    const std::optional<PacketCipher> cipher = agree_link(Side::host, keys_, key, registration.salt);
    if (!cipher) {
        return Refusal{Reason::version};
    }
    do {
        registration.link = static_cast<std::uint32_t>(random_number());
    } while (members_.contains(registration.link));
    members_.emplace(registration.link, Member{.id = member_id_of(key),
                                               .public_key = key,
                                               .serial = ++last_serial_,
                                               .registration = registration,
                                               .registered_by = {from, nonce},
                                               .address = from,
                                               .account = account,
                                               .cipher = *cipher,
                                               .registered_at = now,
                                               .heard_at = now});
    registrations_[{from, nonce}] = registration;
    ++account->members;
    ++stats_->members;
    return registration;
}

MemberTable::Opened MemberTable::open(const Datagram& datagram, Bytes& body, Time now) {
    const std::optional<Envelope> envelope = read_envelope(DatagramKind::link, datagram.bytes);
    const auto found = envelope ? members_.find(envelope->id) : members_.end();
    if (!envelope || found == members_.end()) {
        ++stats_->packets_invalid;
        return {};
    }
    Member& member = found->second;
    if (member.requests.available(now) < 0) {
        ++stats_->packets_limited;
        return {};
    }
    const std::optional<std::uint64_t> number = member.cipher.open(envelope->sealed, body);
    if (!number) {
        ++stats_->packets_invalid;
        return {};
    }
    if (*number > member.newest_packet) {
        member.requests.spend(static_cast<double>(*number - member.newest_packet - 1) /
                              skipped_numbers_per_request);
        member.newest_packet = *number;
        member.heard_at = now;
        if (datagram.from != member.address) {
            check_path(member, datagram, now);
        }
    }
    return {&member, *number};
}

void MemberTable::check_path(Member& member, const Datagram& datagram, Time now) {
    if (now - member.path_checked_at < path_check_interval) {
        return;
    }
    const Bytes check = encode_answer(PathCheck{cookie(datagram.from, member.serial, now)});
    if (Envelope::overhead + check.size() <= datagram.bytes.size()) {
        member.path_checked_at = now;
        send_to(datagram.from, member, check);
    }
}

bool MemberTable::move(Member& member, const Endpoint& to, const PathCheck& check, Time now) {
    if (to == member.address || !is_cookie(check.cookie, to, member.serial, now)) {
        return false;
    }
    Account* account = account_of(to);
    if (account == nullptr ||
        (account != member.account && account->members >= options_.max_members_per_address)) {
        return false;
    }
    --member.account->members;
    ++account->members;
    member.account = account;
    member.address = to;
    return true;
}

void MemberTable::send_to(const Endpoint& to, Member& member, ByteView body) {
    write_envelope(DatagramKind::link, member.registration.link, member.cipher, body, datagram_);
    socket_->send(to, datagram_);
}

void MemberTable::refuse(Member& member, const Refusal& refusal) {
    ++stats_->refusals;
    answer(member, refusal);
}

void MemberTable::answer_all(const Answer& answer) {
    const Bytes body = encode_answer(answer);
    for (auto& [link, member] : members_) {
        send(member, body);
    }
}

std::vector<Member*> MemberTable::silent(Time now) {
    std::vector<Member*> found;
    for (auto& [link, member] : members_) {
        if (now - member.heard_at > (member.room != nullptr ? max_member_silence : max_visitor_silence)) {
            found.push_back(&member);
        }
    }
    std::ranges::sort(found, {}, &Member::serial);
    return found;
}

void MemberTable::remove(Member& member) {
    const std::uint32_t link = member.registration.link;
    --member.account->members;
    --stats_->members;
    registrations_.erase(member.registered_by);
    members_.erase(link);
}

void MemberTable::forget_idle_accounts(Time now) {
    for (auto entry = accounts_.begin(); entry != accounts_.end();) {
        Account& account = entry->second;
        const bool idle = account.members == 0 && account.rooms == 0 && account.bytes.is_full(now) &&
                          account.links.is_full(now) && account.openings.is_full(now) &&
                          account.guesses.is_full(now) && account.searches.is_full(now);
        entry = idle ? accounts_.erase(entry) : std::next(entry);
    }
}

}  // namespace instep::net::relay
