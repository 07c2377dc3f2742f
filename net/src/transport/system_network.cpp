#include "transport/system_network.hpp"

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include <instep/replay/text.hpp>

#include "transport/address.hpp"

namespace instep::net {
namespace {

constexpr int socket_buffer_bytes = 4 << 20;
// Oversized datagrams and errors that one call skips.
constexpr int max_receive_attempts = 256;
constexpr std::size_t max_remembered_senders = std::size_t{1} << 16U;

#ifdef _WIN32
using NativeSocket = SOCKET;
constexpr int error_port_taken = WSAEADDRINUSE;
constexpr int error_would_block = WSAEWOULDBLOCK;

int last_socket_error() {
    return WSAGetLastError();
}

// Winsock counts its users, so each socket and each look-up starts and stops it.
void start_sockets() {
    WSADATA data;
    WSAStartup(MAKEWORD(2, 2), &data);
}

void stop_sockets() {
    WSACleanup();
}

NativeSocket open_socket(int family) {
    const NativeSocket made = WSASocketW(family, SOCK_DGRAM, IPPROTO_UDP, nullptr, 0,
                                         WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (u_long on = 1; made != INVALID_SOCKET) {
        ioctlsocket(made, static_cast<long>(FIONBIO), &on);
    }
    return made;
}

void close_socket(NativeSocket handle) {
    closesocket(handle);
}

// The standard library's message is in the user's code page, and this is UTF-8.
std::string socket_error_text(int code) {
    std::array<wchar_t, 512> wide{};
    const DWORD length = FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
        static_cast<DWORD>(code), 0, wide.data(), static_cast<DWORD>(wide.size()), nullptr);
    std::string text(3 * wide.size(), '\0');
    text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(length), text.data(),
                                    static_cast<int>(text.size()), nullptr, nullptr));
    text.erase(text.find_last_not_of(". ") + 1);
    return text.empty() ? "Winsock error " + std::to_string(code) : text;
}

std::string resolver_message(int code) {
    return socket_error_text(code);
}
#else
using NativeSocket = int;
constexpr int error_port_taken = EADDRINUSE;
constexpr int error_would_block = EWOULDBLOCK;

int last_socket_error() {
    return errno;
}

void start_sockets() {}

void stop_sockets() {}

NativeSocket open_socket(int family) {
    const NativeSocket made = socket(family, SOCK_DGRAM, 0);
    if (made >= 0) {
        fcntl(made, F_SETFD, FD_CLOEXEC);
        fcntl(made, F_SETFL, O_NONBLOCK);
    }
    return made;
}

void close_socket(NativeSocket handle) {
    ::close(handle);
}

std::string socket_error_text(int code) {
    return std::system_category().message(code);
}

std::string resolver_message(int code) {
    return gai_strerror(code);
}
#endif

NativeSocket native_socket(SystemSocket::Handle handle) {
    return static_cast<NativeSocket>(handle);
}

void set_socket_option(SystemSocket::Handle handle, int level, int name, int value) {
    setsockopt(native_socket(handle), level, name, reinterpret_cast<const char*>(&value), sizeof(value));
}

struct SocketAddress {
    sockaddr_storage storage{};
    socklen_t size = sizeof(storage);

    sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

SocketAddress to_socket_address(const Endpoint& endpoint) {
    SocketAddress result;
    const auto store = [&](const auto& address) {
        std::memcpy(&result.storage, &address, sizeof(address));
        result.size = sizeof(address);
    };
    if (endpoint.is_ipv4()) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(endpoint.port);
        std::memcpy(&address.sin_addr, std::span(endpoint.address).last<4>().data(), 4);
        store(address);
    } else {
        sockaddr_in6 address{};
        address.sin6_family = AF_INET6;
        address.sin6_port = htons(endpoint.port);
        std::memcpy(&address.sin6_addr, endpoint.address.data(), endpoint.address.size());
        store(address);
    }
    return result;
}

Endpoint to_endpoint(const in_addr& address, std::uint16_t port) {
    std::array<std::uint8_t, 4> bytes{};
    std::memcpy(bytes.data(), &address, bytes.size());
    return ipv4_endpoint(bytes, port);
}

Endpoint to_endpoint(const in6_addr& address, std::uint16_t port) {
    Endpoint endpoint{.port = port};
    std::memcpy(endpoint.address.data(), &address, endpoint.address.size());
    return endpoint;
}

// Its family must be AF_INET or AF_INET6.
Endpoint to_endpoint(const sockaddr* any) {
    if (any->sa_family == AF_INET) {
        sockaddr_in address{};
        std::memcpy(&address, any, sizeof(address));
        return to_endpoint(address.sin_addr, ntohs(address.sin_port));
    }
    sockaddr_in6 address{};
    std::memcpy(&address, any, sizeof(address));
    return to_endpoint(address.sin6_addr, ntohs(address.sin6_port));
}

#ifdef __linux__
// One datagram with its IP_PKTINFO or IPV6_PKTINFO, which names the local address.
class AddressedMessage {
public:
    AddressedMessage(SocketAddress& remote, void* data, std::size_t size) : data_{data, size} {
        header_.msg_name = remote.get();
        header_.msg_namelen = remote.size;
        header_.msg_iov = &data_;
        header_.msg_iovlen = 1;
        header_.msg_control = control_.data();
        header_.msg_controllen = control_.size();
    }
    AddressedMessage(const AddressedMessage&) = delete;
    AddressedMessage& operator=(const AddressedMessage&) = delete;

    msghdr* get() { return &header_; }

    std::optional<Endpoint> local() {
        const cmsghdr* item = CMSG_FIRSTHDR(&header_);
        if (item == nullptr) {
            return std::nullopt;
        }
        return item->cmsg_level == IPPROTO_IP ? to_endpoint(read<in_pktinfo>(item).ipi_spec_dst, 0)
                                              : to_endpoint(read<in6_pktinfo>(item).ipi6_addr, 0);
    }

    void set_local(const Endpoint& local) {
        if (local.is_ipv4()) {
            in_pktinfo info{};
            std::memcpy(&info.ipi_spec_dst, std::span(local.address).last<4>().data(), 4);
            write(IPPROTO_IP, IP_PKTINFO, info);
        } else {
            in6_pktinfo info{};
            std::memcpy(&info.ipi6_addr, local.address.data(), local.address.size());
            write(IPPROTO_IPV6, IPV6_PKTINFO, info);
        }
    }

private:
    template <class Info>
    static Info read(const cmsghdr* item) {
        Info info{};
        std::memcpy(&info, CMSG_DATA(item), sizeof(info));
        return info;
    }

    template <class Info>
    void write(int level, int type, const Info& info) {
        auto* item = reinterpret_cast<cmsghdr*>(control_.data());
        item->cmsg_level = level;
        item->cmsg_type = type;
        item->cmsg_len = CMSG_LEN(sizeof(info));
        std::memcpy(CMSG_DATA(item), &info, sizeof(info));
        header_.msg_controllen = CMSG_SPACE(sizeof(info));
    }

    iovec data_;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo))> control_{};
    msghdr header_{};
};
#endif

}  // namespace

SystemSocket::SystemSocket(const Endpoint& local) : local_(local) {
    start_sockets();
    handle_ = static_cast<Handle>(open_socket(local.is_ipv4() ? AF_INET : AF_INET6));
    if (handle_ == -1) {
        error_ = last_socket_error();
        return;
    }
    if (!local.is_ipv4()) {
        // IPv4 has a socket of its own, which ENet may need.
        set_socket_option(handle_, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    }
    set_socket_option(handle_, SOL_SOCKET, SO_RCVBUF, socket_buffer_bytes);
    set_socket_option(handle_, SOL_SOCKET, SO_SNDBUF, socket_buffer_bytes);
    SocketAddress address = to_socket_address(local);
    if (::bind(native_socket(handle_), address.get(), address.size) != 0 ||
        getsockname(native_socket(handle_), address.get(), &address.size) != 0) {
        error_ = last_socket_error();
        return;
    }
    local_ = to_endpoint(address.get());
}

SystemSocket::~SystemSocket() {
    if (handle_ != -1) {
        close_socket(native_socket(handle_));
    }
    stop_sockets();
}

bool SystemSocket::port_was_taken() const {
    return error_ == error_port_taken;
}

Error SystemSocket::failure() const {
    return {"cannot listen on " + local_.text() + ": " +
            (port_was_taken() ? "the port is in use"
                              : "the port is not allowed, or the address is not this machine's (" +
                                    socket_error_text(error_) + ")")};
}

std::vector<Endpoint> SystemSocket::interface_endpoints() const {
    std::vector<Endpoint> found;
    const auto add = [&](const sockaddr* address) {
        if (address != nullptr && address->sa_family == (local_.is_ipv4() ? AF_INET : AF_INET6)) {
            found.push_back({to_endpoint(address).address, local_.port});
        }
    };
#ifdef _WIN32
    std::vector<std::uint64_t> buffer(1024);
    DWORD size = 0;
    if (WSAIoctl(native_socket(handle_), SIO_ADDRESS_LIST_QUERY, nullptr, 0, buffer.data(),
                 static_cast<DWORD>(buffer.size() * sizeof(buffer[0])), &size, nullptr, nullptr) == 0) {
        const auto* list = reinterpret_cast<const SOCKET_ADDRESS_LIST*>(buffer.data());
        for (const SOCKET_ADDRESS& item :
             std::span(&list->Address[0], static_cast<std::size_t>(list->iAddressCount))) {
            add(item.lpSockaddr);
        }
    }
    found.push_back(loopback_endpoint(local_.is_ipv4(), local_.port));
#else
    if (ifaddrs* list = nullptr; getifaddrs(&list) == 0) {
        for (const ifaddrs* item = list; item != nullptr; item = item->ifa_next) {
            add((item->ifa_flags & IFF_UP) != 0 ? item->ifa_addr : nullptr);
        }
        freeifaddrs(list);
    }
#endif
    return found;
}

void SystemSocket::answer_from_asked_address() {
#ifdef __linux__
    if (local_.is_ipv4()) {
        set_socket_option(handle_, IPPROTO_IP, IP_PKTINFO, 1);
    } else {
        set_socket_option(handle_, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
    }
#endif
}

void SystemSocket::remember_asked(const Endpoint& sender, const Address& asked) {
    if (asked_.size() >= max_remembered_senders) {
        asked_earlier_ = std::move(asked_);
        asked_.clear();
    }
    asked_[sender] = asked;
}

const SystemSocket::Address* SystemSocket::asked_by(const Endpoint& sender) const {
    for (const auto* generation : {&asked_, &asked_earlier_}) {
        if (const auto found = generation->find(sender); found != generation->end()) {
            return &found->second;
        }
    }
    return nullptr;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the socket.
void SystemSocket::send(const Endpoint& to, std::span<const std::uint8_t> bytes) {
    if (bytes.size() > max_datagram_bytes) {
        return;
    }
    SocketAddress address = to_socket_address(to);
#ifdef __linux__
    if (const Address* asked = asked_by(to)) {
        AddressedMessage message(address, const_cast<std::uint8_t*>(bytes.data()), bytes.size());
        message.set_local({*asked});
        // It fails if the machine has lost that address.
        if (sendmsg(native_socket(handle_), message.get(), 0) >= 0) {
            return;
        }
    }
#endif
    sendto(native_socket(handle_), reinterpret_cast<const char*>(bytes.data()),
           static_cast<int>(bytes.size()), 0, address.get(), address.size);
}

bool SystemSocket::receive(Datagram& datagram) {
    // One byte more shows that a datagram was cut.
    std::array<std::uint8_t, max_datagram_bytes + 1> buffer;
    for (int attempt = 0; attempt < max_receive_attempts; ++attempt) {
        SocketAddress sender;
        std::optional<Endpoint> asked;
#ifdef __linux__
        AddressedMessage message(sender, buffer.data(), buffer.size());
        const auto size = recvmsg(native_socket(handle_), message.get(), 0);
        asked = size >= 0 ? message.local() : std::nullopt;
#else
        const auto size = recvfrom(native_socket(handle_), reinterpret_cast<char*>(buffer.data()),
                                   static_cast<int>(buffer.size()), 0, sender.get(), &sender.size);
#endif
        if (size < 0 && last_socket_error() == error_would_block) {
            return false;
        }
        // Windows reports here that an earlier datagram found a closed port.
        if (size < 0 || static_cast<std::size_t>(size) > max_datagram_bytes) {
            continue;
        }
        datagram.from = to_endpoint(sender.get());
        datagram.bytes.assign(buffer.begin(), buffer.begin() + size);
        if (asked) {
            remember_asked(datagram.from, asked->address);
        }
        return true;
    }
    return false;
}

void SystemSocket::wait(const SystemSocket* first, const SystemSocket* second,
                        std::chrono::nanoseconds limit) {
    using namespace std::chrono_literals;
    std::array<pollfd, 2> entries{};
    unsigned count = 0;
    for (const SystemSocket* socket : {first, second}) {
        if (socket != nullptr) {
            entries[count++] = {native_socket(socket->handle_), POLLIN, 0};
        }
    }
    const auto milliseconds = static_cast<int>(
        std::chrono::ceil<std::chrono::milliseconds>(std::clamp<std::chrono::nanoseconds>(limit, 0s, 1h))
            .count());
#ifdef _WIN32
    WSAPoll(entries.data(), count, milliseconds);
#else
    poll(entries.data(), count, milliseconds);
#endif
}

Result<std::vector<Endpoint>> resolve_name(const std::string& name, std::uint16_t port) {
    start_sockets();
    addrinfo hints{};
    hints.ai_socktype = SOCK_DGRAM;
    addrinfo* list = nullptr;
    const int outcome = getaddrinfo(name.c_str(), nullptr, &hints, &list);
    std::vector<Endpoint> found;
    if (outcome == 0) {
        for (const addrinfo* item = list; item != nullptr; item = item->ai_next) {
            if (item->ai_family == AF_INET || item->ai_family == AF_INET6) {
                const Endpoint endpoint{to_endpoint(item->ai_addr).address, port};
                if (std::find(found.begin(), found.end(), endpoint) == found.end()) {
                    found.push_back(endpoint);
                }
            }
        }
        freeaddrinfo(list);
    }
    stop_sockets();
    if (found.empty()) {
        return Error{"cannot find an address for " + in_quotes(name) +
                     (outcome != 0 ? ": " + resolver_message(outcome) : "")};
    }
    std::stable_partition(found.begin(), found.end(), [](const Endpoint& each) { return each.is_ipv4(); });
    return found;
}

}  // namespace instep::net
