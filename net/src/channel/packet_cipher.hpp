#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <string_view>

#include <instep/core/result.hpp>
#include "channel/basics.hpp"

namespace instep::net {

using Key = std::array<std::uint8_t, 32>;
using Token = std::array<std::uint8_t, 16>;

/// An X25519 pair, made for one connection.
struct KeyPair {
    Key public_key{};
    Key secret_key{};
};

/// Must succeed before anything else in this file is used.
Status start_cryptography();

KeyPair make_key_pair();
Token random_token();

/// BLAKE2b of a ticket. It recognises the ticket, and cannot be used in its place.
Token ticket_digest(const Token& ticket);

/// Compares in constant time.
bool same_token(const Token& a, const Token& b);

/// Argon2id, which takes 64 MiB and about a tenth of a second. No password gives the key of all zeros.
Result<Key> stretch_password(std::string_view password, const Token& salt);

/// A stretched password. Both parts are zeros if there is none.
struct PasswordKey {
    Token salt{};
    Key key{};
};

enum class Side : std::uint8_t { host, client };

/// Encrypts and authenticates the packets of one connection, and opens each at most once.
/// A sealed packet is the low 15 bits of its number and a set bit, the ChaCha20 text, and the Poly1305 tag.
class PacketCipher {
public:
    static constexpr std::size_t overhead = 2 + 16;
    /// A packet is refused once one with a number this much higher has been opened.
    static constexpr std::size_t replay_window = 4096;
    /// The receiver can restore a packet's whole number only if fewer than this many in a row were lost.
    static constexpr std::uint64_t max_gap = (1U << 15U) - replay_window;

    /// Both ends get the same keys only if they have the same password key. Fails on a weak public key.
    static std::optional<PacketCipher> agree(Side side, const KeyPair& own, const Key& other,
                                             const Key& password);

    /// False for the packets of the handshake.
    static bool is_sealed(ByteView packet) { return !packet.empty() && (packet[0] & 1U) != 0; }

    /// Equal on both ends if their keys are, and of no use on any other connection.
    [[nodiscard]] const Token& proof() const { return proof_; }

    /// Seals `payload` into `packet` and returns its number. Numbers count from 1.
    std::uint64_t close(ByteView payload, Bytes& packet);

    /// The number that the next packet will get.
    [[nodiscard]] std::uint64_t next_number() const { return sent_ + 1; }

    /// Returns the packet's number, or nothing if it is forged, damaged, repeated or very old.
    std::optional<std::uint64_t> open(ByteView packet, Bytes& payload);

private:
    Key send_key_{};
    Key receive_key_{};
    Token proof_{};
    std::uint64_t sent_ = 0;
    std::uint64_t newest_ = 0;
    std::bitset<replay_window> seen_;
};

}  // namespace instep::net
