// host --agones, beside a mock of the sidecar. Its answers are those of Agones 1.57's `sdk-server --local`.

#include "match.hpp"

#include "support/catch.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <set>

namespace app_test {
namespace {

class Sidecar {
public:
    enum class Mood { sound, silent, garbled, without_list };

    explicit Sidecar(Mood at_first = Mood::sound) : mood(at_first) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socklen_t size = sizeof(address);
        REQUIRE(bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
        REQUIRE(getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
        REQUIRE(listen(listener_, 16) == 0);
        fcntl(listener_, F_SETFD, FD_CLOEXEC);
        port_ = ntohs(address.sin_port);
        thread_ = std::thread(&Sidecar::serve, this);
    }
    Sidecar(const Sidecar&) = delete;
    Sidecar& operator=(const Sidecar&) = delete;

    ~Sidecar() {
        open_ = false;
        thread_.join();
        close(listener_);
    }

    [[nodiscard]] Launch launch() const {
        return {.environment = {"AGONES_SDK_HTTP_PORT=" + std::to_string(port_)}};
    }

    void set_state(const std::string& state) {
        const std::lock_guard lock(mutex_);
        state_ = state;
    }

    /// How often a request such as "POST /health" has come.
    std::size_t count(const std::string& request) {
        const std::lock_guard lock(mutex_);
        return requests_.count(request);
    }

    std::set<std::string> players() {
        const std::lock_guard lock(mutex_);
        return players_;
    }

    std::atomic<Mood> mood;

private:
    static std::pair<int, std::string> refusal(const std::string& message) {
        return {500, Json{{"code", 2}, {"message", message}, {"details", Json::array()}}.dump()};
    }

    std::pair<int, std::string> answer(const std::string& request, const std::string& body) {
        const std::lock_guard lock(mutex_);
        requests_.insert(request);
        if (request == "GET /gameserver") {
            const Json status{{"state", state_}, {"address", "127.0.0.1"}, {"players", nullptr}};
            const Json whole{{"object_meta", {{"name", "local"}, {"labels", {{"state", "Allocated"}}}}},
                             {"status", status}};
            return {200, mood == Mood::garbled ? std::string(50'000, '[') : whole.dump()};
        }
        if (request.starts_with("POST /v1beta1/lists/players:")) {
            if (mood == Mood::without_list) {
                return refusal("not found. players List not found");
            }
            const std::string value = Json::parse(body).at("value");
            const bool changed =
                request.ends_with(":addValue") ? players_.insert(value).second : players_.erase(value) != 0;
            return changed ? std::pair(200, Json{{"name", "players"}, {"values", players_}}.dump())
                           : refusal("no change");
        }
        if (request == "POST /ready" || request == "POST /shutdown") {
            state_ = request == "POST /ready" ? "Ready" : "Shutdown";
        } else if (request != "POST /health") {
            return {404, "{}"};
        }
        return {200, "{}"};
    }

    void serve_one(int connection) {
        std::string text;
        const auto is_whole = [&] {
            return text.starts_with("GET") ? text.ends_with("\r\n\r\n") : text.ends_with('}');
        };
        for (std::array<char, 1024> block{}; !is_whole();) {
            const ssize_t size = read(connection, block.data(), block.size());
            if (size <= 0) {
                return;
            }
            text.append(block.data(), static_cast<std::size_t>(size));
        }
        const auto [status, body] =
            answer(text.substr(0, text.find(" HTTP/")), text.substr(text.find("\r\n\r\n")));
        const std::string response =
            "HTTP/1.1 " + std::to_string(status) +
            " \r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: " +
            std::to_string(body.size()) + "\r\n\r\n" + body;
        send(connection, response.data(), response.size(), MSG_NOSIGNAL);
    }

    void serve() {
        while (open_) {
            pollfd waiting{listener_, static_cast<short>(mood == Mood::silent ? 0 : POLLIN), 0};
            if (poll(&waiting, 1, 10) > 0) {
                const int connection = accept(listener_, nullptr, nullptr);
                serve_one(connection);
                shutdown(connection, SHUT_RDWR);
                close(connection);
            }
        }
    }

    int listener_ = socket(AF_INET, SOCK_STREAM, 0);
    std::uint16_t port_ = 0;
    std::mutex mutex_;
    std::string state_ = "Scheduled";
    std::multiset<std::string> requests_;
    std::set<std::string> players_;
    std::atomic<bool> open_ = true;
    std::thread thread_;
};

const std::string fleet_host = "host --bind 127.0.0.1 --port 0 --dedicated --agones ";

}  // namespace

TEST_CASE("a fleet's host reports its life, starts on allocation and ends when it is empty") {
    const Folder folder;
    Sidecar sidecar;
    Match match(folder, "--dedicated --agones --players 2 --empty-timeout 0.2", sidecar.launch());
    Process& first = match.join("--bot 1");
    Process& second = match.join("--bot 2");
    REQUIRE(eventually([&] { return sidecar.players() == std::set<std::string>{"seat-0", "seat-1"}; }));
    const std::size_t health = sidecar.count("POST /health");
    REQUIRE(eventually([&] { return sidecar.count("POST /health") > health; }));
    CHECK(match.host().events("started").empty());

    sidecar.set_state("Allocated");
    const int seat = second.event("started").at("player");
    first.signal(SIGTERM);
    CHECK(eventually([&] { return sidecar.players() == std::set{"seat-" + std::to_string(seat)}; }));
    CHECK(sidecar.count("POST /shutdown") == 0);
    second.signal(SIGTERM);
    CHECK(match.host().wait() == 0);
    CHECK(sidecar.count("POST /ready") == 1);
    CHECK(sidecar.count("POST /shutdown") == 1);
    CHECK(match.host().events("agones").back().at("state") == "Shutdown");
}

TEST_CASE("a fleet's resumed match waits for all who were playing") {
    const Folder folder;
    {
        Match saved(folder, "--dedicated --players 2 --max-players 3 --ticks 10 --save match.iss");
        saved.join("--bot 1 --ticket one").event("admitted");
        saved.join("--bot 2 --ticket two");
        REQUIRE(saved.host().wait() == 0);
    }
    Sidecar sidecar;
    Match match(folder, "--dedicated --agones --resume match.iss --ticks 20", sidecar.launch());
    match.host().event("agones");
    sidecar.set_state("Allocated");
    match.host().event("agones", [](const Json& event) { return event.at("state") == "Allocated"; });
    Process& first = match.join("--bot 1 --ticket one");
    // The host decides on the start in every update, and this takes it several.
    REQUIRE(eventually([&] { return sidecar.players().size() == 1; }));
    Process& second = match.join("--bot 2 --ticket two");
    CHECK(second.event("started") == Json{{"event", "started"}, {"tick", 10}, {"player", 1}});
    require_agreement({&match.host(), &first, &second});
    CHECK(match.host().events("left").empty());
}

TEST_CASE("a fleet's match outlasts a sidecar that is silent, garbled or has no list") {
    const auto mood = GENERATE(Sidecar::Mood::silent, Sidecar::Mood::garbled, Sidecar::Mood::without_list);
    const Folder folder;
    Sidecar sidecar;
    Match match(folder, "--dedicated --agones --players 1 --ticks 75 --timeout 1.5", sidecar.launch());
    match.host().event("agones");
    sidecar.set_state("Allocated");
    match.host().event("agones", [](const Json& event) { return event.at("state") == "Allocated"; });
    sidecar.mood = mood;
    Process& guest = match.join("--bot 1");
    CHECK(guest.event("finished").at("tick") == 75);
    CHECK(guest.events("reconnecting").empty());
    sidecar.mood = Sidecar::Mood::sound;
    CHECK(match.host().wait() == 0);
    CHECK(sidecar.count("POST /shutdown") == 1);
    CHECK(contains(match.host().errors(), "List not found") == (mood == Sidecar::Mood::without_list));
}

TEST_CASE("a fleet's host ends when it is deleted or told to stop") {
    const Folder folder;
    Sidecar sidecar;
    Match match(folder, "--dedicated --agones", sidecar.launch());
    match.host().event("agones");
    if (GENERATE(true, false)) {
        sidecar.set_state("Shutdown");
    } else {
        match.host().signal(SIGTERM);
    }
    CHECK(match.host().wait() == 0);
    CHECK(sidecar.count("POST /shutdown") == 1);
}

TEST_CASE("a fleet's host without a sidecar says so") {
    const Folder folder;
    const Sidecar sidecar(Sidecar::Mood::silent);
    require_refusal(folder, fleet_host + "--sidecar-timeout 0.5", "did not accept this server within 0.5 s",
                    3, sidecar.launch());
    require_refusal(folder, fleet_host, "AGONES_SDK_HTTP_PORT is \"x\"", 2,
                    {.environment = {"AGONES_SDK_HTTP_PORT=x"}});
    require_refusal(folder, "host --bind 127.0.0.1 --port 0 --agones", "--dedicated");
}

}  // namespace app_test
