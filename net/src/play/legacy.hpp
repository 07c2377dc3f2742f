#pragma once

#include "play/stream_log.hpp"
#include "protocol/to_host.hpp"

namespace instep::net {

/// What a role leaves to the next when a client becomes the host, or the reverse. The rest is in the
/// `SessionState`, whose playback is at the end of the match's stream.
struct Legacy {
    struct Match {
        std::uint32_t number = 0;
        StreamLog log;
        StreamCoder coder;
        /// Those of the local players that have not landed.
        std::vector<SubmitCommand> commands;
    };

    Charter charter;
    Token ticket{};
    std::string password;
    PasswordKey password_key;
    std::function<Status(const PeerInfo&)> approve;
    std::optional<Match> match;
};

}  // namespace instep::net
