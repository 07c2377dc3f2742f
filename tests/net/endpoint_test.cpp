// Reading and printing addresses, beside the C library where there is one.

#include <instep/core/random.hpp>
#include <instep/net/socket.hpp>

#include "support/catch.hpp"

#ifdef __linux__
#include <arpa/inet.h>
#endif

namespace instep::test {

TEST_CASE("endpoints are printed as RFC 5952 says") {
    const std::pair<const char*, const char*> cases[] = {
        {"192.0.2.1", "192.0.2.1:7"},
        {"192.0.2.1:65535", "192.0.2.1:65535"},
        {"::ffff:192.0.2.1", "192.0.2.1:7"},
        {"::", "[::]:7"},
        {"[::1]", "[::1]:7"},
        {"[2001:0DB8::0001]:80", "[2001:db8::1]:80"},
        {"2001:db8:0:1:1:1:1:1", "[2001:db8:0:1:1:1:1:1]:7"},
        {"2001:0:0:1:0:0:0:1", "[2001:0:0:1::1]:7"},
        {"2001:db8:0:0:1:0:0:1", "[2001:db8::1:0:0:1]:7"},
    };
    for (const auto& [typed, printed] : cases) {
        CHECK(Endpoint::parse(typed, 7).value().text() == printed);
    }
}

TEST_CASE("a mistyped address is an error that quotes it") {
    for (const char* text : {"",           ":",        ":80",      "1.2.3",         "1.2.3.4.5",
                             "1.2.3.256",  "1.2.3.04", "1.2.3.4:", "1.2.3.4:65536", "1.2.3.4:-1",
                             "[",          "[]",       "[::1",     "[::1]80",       "[::1]:",
                             "[1.2.3.4]",  "1::2::3",  ":::",      "fe80::1%eth0",  "a b",
                             "example.org"}) {
        INFO(text);
        CHECK(Endpoint::parse(text).error().message.find('"' + std::string(text) + '"') != std::string::npos);
    }
    CHECK(Endpoint::parse(std::string(100'000, 'a')).error().message.find("253") != std::string::npos);
    CHECK(Endpoint::parse("\x1b[2J").error().message.find('\x1b') == std::string::npos);
}

TEST_CASE("one subscriber has an IPv4 address or an IPv6 /64") {
    const auto subscriber = [](const char* text) {
        return Endpoint::parse(text).value().subscriber().text();
    };
    CHECK(subscriber("192.0.2.1:80") == "192.0.2.1:0");
    CHECK(subscriber("[2001:db8:1:2:3:4:5:6]:80") == "[2001:db8:1:2::]:0");
    CHECK(Endpoint::parse("127.9.9.9")->is_loopback());
    CHECK(Endpoint::parse("[::1]:5")->is_loopback());
    CHECK_FALSE(Endpoint::parse("::127.0.0.1")->is_loopback());
}

#ifdef __linux__
TEST_CASE("IPv6 addresses are read and printed as the C library does") {
    constexpr std::array pieces{"0", "0", "1", "fF0", "abcd", "12345", "g", "", "1.2.3.4", "0.0.0"};
    Random random(5);
    int valid = 0;
    for (int round = 0; round < 50'000; ++round) {
        std::string text;
        for (std::uint32_t count = 3 + random.below(7); count > 0; --count) {
            text += pieces[random.below(random.below(3) == 0 ? 10 : 5)];
            text += count > 1 ? ":" : "";
        }
        std::array<std::uint8_t, 16> expected{};
        const Result<Endpoint> read = Endpoint::parse(text);
        INFO(text);
        REQUIRE(read.ok() == (inet_pton(AF_INET6, text.c_str(), expected.data()) == 1));
        if (read) {
            ++valid;
            REQUIRE(read->address == expected);
            std::array<char, INET6_ADDRSTRLEN> buffer{};
            const std::string printed = inet_ntop(AF_INET6, expected.data(), buffer.data(), buffer.size());
            // It prints the obsolete IPv4-compatible addresses with dots.
            REQUIRE((printed.find('.') != std::string::npos || read->text() == "[" + printed + "]:0"));
        }
    }
    CHECK(valid > 3000);
}
#endif

}  // namespace instep::test
