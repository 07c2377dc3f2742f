#pragma once

// A stand-in for a platform's network, such as Steam's or a console's: unreliable messages between accounts.
// It lives in one process, and loses every tenth message.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

using Account = std::uint64_t;

struct Message {
    Account sender = 0;
    std::vector<std::uint8_t> bytes;
};

class Service {
public:
    /// The largest message that is sent in one piece.
    static constexpr std::size_t max_message_bytes = 1000;

    /// While set, every message is lost.
    bool down = false;

    void send(Account recipient, Message message) {
        if (!down && ++sent_ % 10 != 0 && message.bytes.size() <= max_message_bytes) {
            inboxes_[recipient].push_back(std::move(message));
        }
    }

    std::optional<Message> poll(Account recipient) {
        std::deque<Message>& inbox = inboxes_[recipient];
        if (inbox.empty()) {
            return std::nullopt;
        }
        Message message = std::move(inbox.front());
        inbox.pop_front();
        return message;
    }

private:
    std::map<Account, std::deque<Message>> inboxes_;
    std::uint64_t sent_ = 0;
};
