#include "channel/packet_cipher.hpp"

#include <sodium.h>

namespace instep::net {
namespace {

constexpr std::size_t packet_number_bytes = 2;
constexpr std::uint64_t packet_number_span = PacketCipher::max_gap + PacketCipher::replay_window;
static_assert(PacketCipher::overhead == packet_number_bytes + crypto_aead_chacha20poly1305_ietf_ABYTES);
static_assert(Token{}.size() == crypto_pwhash_SALTBYTES && Key{}.size() == crypto_kx_PUBLICKEYBYTES);

using Nonce = std::array<std::uint8_t, crypto_aead_chacha20poly1305_ietf_NPUBBYTES>;

Nonce nonce_for(std::uint64_t number) {
    Nonce nonce{};
    for (std::size_t i = 0; i < sizeof number; ++i) {
        nonce[i] = static_cast<std::uint8_t>(number >> (8 * i));
    }
    return nonce;
}

// BLAKE2b of a purpose and the password key, keyed by a key from the exchange.
template <class Output>
Output derive_secret(const Key& exchanged, const Key& password, std::uint8_t purpose) {
    crypto_generichash_state state;
    Output output{};
    crypto_generichash_init(&state, exchanged.data(), exchanged.size(), output.size());
    crypto_generichash_update(&state, &purpose, 1);
    crypto_generichash_update(&state, password.data(), password.size());
    crypto_generichash_final(&state, output.data(), output.size());
    return output;
}

}  // namespace

Status start_cryptography() {
    return sodium_init() >= 0 ? Status{} : Error{"cannot start libsodium"};
}

Token ticket_digest(const Token& ticket) {
    Token digest{};
    crypto_generichash(digest.data(), digest.size(), ticket.data(), ticket.size(), nullptr, 0);
    return digest;
}

KeyPair make_key_pair() {
    KeyPair pair;
    crypto_kx_keypair(pair.public_key.data(), pair.secret_key.data());
    return pair;
}

Token random_token() {
    Token token{};
    randombytes_buf(token.data(), token.size());
    return token;
}

bool same_token(const Token& a, const Token& b) {
    static_assert(Token{}.size() == crypto_verify_16_BYTES);
    return crypto_verify_16(a.data(), b.data()) == 0;
}

Result<Key> stretch_password(std::string_view password, const Token& salt) {
    // Spelled out, because libsodium's named presets may change between its versions.
    constexpr unsigned passes = 2;
    constexpr std::size_t memory_bytes = std::size_t{64} << 20U;
    Key key{};
    if (!password.empty() &&
        crypto_pwhash(key.data(), key.size(), password.data(), password.size(), salt.data(), passes,
                      memory_bytes, crypto_pwhash_ALG_ARGON2ID13) != 0) {
        return Error{"cannot get the 64 MiB of memory that checking a password takes"};
    }
    return key;
}

std::optional<PacketCipher> PacketCipher::agree(Side side, const KeyPair& own, const Key& other,
                                                const Key& password) {
    const auto exchange = side == Side::host ? crypto_kx_server_session_keys : crypto_kx_client_session_keys;
    Key inward{};
    Key outward{};
    if (exchange(inward.data(), outward.data(), own.public_key.data(), own.secret_key.data(), other.data()) !=
        0) {
        return std::nullopt;
    }
    PacketCipher cipher;
    cipher.send_key_ = derive_secret<Key>(outward, password, 'k');
    cipher.receive_key_ = derive_secret<Key>(inward, password, 'k');
    cipher.proof_ = derive_secret<Token>(side == Side::host ? inward : outward, password, 'p');
    sodium_memzero(inward.data(), inward.size());
    sodium_memzero(outward.data(), outward.size());
    return cipher;
}

std::uint64_t PacketCipher::close(ByteView payload, Bytes& packet) {
    const std::uint64_t number = ++sent_;
    packet.resize(payload.size() + overhead);
    packet[0] = static_cast<std::uint8_t>(number << 1U | 1U);
    packet[1] = static_cast<std::uint8_t>(number >> 7U);
    crypto_aead_chacha20poly1305_ietf_encrypt(&packet[packet_number_bytes], nullptr, payload.data(),
                                              payload.size(), nullptr, 0, nullptr, nonce_for(number).data(),
                                              send_key_.data());
    return number;
}

std::optional<std::uint64_t> PacketCipher::open(ByteView packet, Bytes& payload) {
    if (packet.size() <= overhead || !is_sealed(packet)) {
        return std::nullopt;
    }
    // The one number with these low bits from the oldest that the window remembers onwards.
    const std::uint64_t low =
        static_cast<std::uint64_t>(packet[0]) >> 1U | static_cast<std::uint64_t>(packet[1]) << 7U;
    const std::uint64_t oldest = newest_ >= replay_window ? newest_ - replay_window + 1 : 1;
    const std::uint64_t number = oldest + (low - oldest) % packet_number_span;
    if (number <= newest_ && seen_[number % replay_window]) {
        return std::nullopt;
    }
    const ByteView text = packet.subspan(packet_number_bytes);
    payload.resize(packet.size() - overhead);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(payload.data(), nullptr, nullptr, text.data(), text.size(),
                                                  nullptr, 0, nonce_for(number).data(),
                                                  receive_key_.data()) != 0) {
        return std::nullopt;
    }
    while (newest_ < number) {
        seen_[++newest_ % replay_window] = false;
    }
    seen_[number % replay_window] = true;
    return number;
}

}  // namespace instep::net
