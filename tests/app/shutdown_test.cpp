// What becomes of a match and its replay when the process is told to stop, is killed or loses its streams.

#include "match.hpp"

#include "support/catch.hpp"

#include <csignal>

namespace app_test {

TEST_CASE("a vanished terminal ends a host's match and its replay") {
    const Folder folder;
    Match match(folder, "--bot 1 --record host.isr", {.terminal = true});
    Process& guest = match.join("--bot 2 --stats 0.1");
    await_tick(guest, 5);
    match.host().close_streams();
    match.host().signal(SIGHUP);
    match.host().signal(SIGHUP);
    CHECK(guest.wait() == 0);
    // It could not print its last events.
    CHECK(match.host().wait() == 2);
    const Json verified = result_of(folder, "verify host.isr");
    CHECK(verified.at("complete") == true);
    CHECK(verified.at("hash") == guest.event("finished").at("hash"));
}

TEST_CASE("a host started by nohup plays on after SIGHUP, and a guest leaves with a whole replay") {
    const Folder folder;
    Match match(folder, "--bot 1 --stats 0.1", {.ignore_hangup = true});
    Process& guest = match.join("--bot 2 --record guest.isr");
    guest.event("joined");
    match.host().signal(SIGHUP);
    guest.signal(SIGHUP);
    CHECK(guest.wait() == 0);
    CHECK(result_of(folder, "verify guest.isr").at("complete") == true);
    await_tick(match.host(), match.host().event("left").at("tick").get<int>() + 20);
}

TEST_CASE("a host whose output is no longer read plays to the end") {
    const Folder folder;
    Match match(folder, "--bot 1 --ticks 20 --record host.isr");
    match.host().close_streams();
    CHECK(match.join("--bot 2").wait() == 0);
    CHECK(match.host().wait() == 2);
    CHECK(result_of(folder, "verify host.isr").at("tick") == 20);
}

TEST_CASE("nothing is printed into a replay when the standard streams are closed") {
    const Folder folder;
    const Words line{"-c",
                     "exec \"$0\" host --bind 127.0.0.1 --port 0 --players 1 --bot 1 --ticks 5 "
                     "--record host.isr <&- >&- 2>&-",
                     INSTEP_PROGRAM};
    CHECK(Process(folder, line, {.program = "/bin/sh"}).wait() == 2);
    CHECK(result_of(folder, "verify host.isr").at("complete") == true);
}

TEST_CASE("a kill in the lobby leaves no file, costs no old one and does not block the next run") {
    const Folder folder;
    const auto kill_in_lobby = [&](const std::string& host_flags) {
        Match match(folder, "--dedicated --players 3 --record host.isr " + host_flags);
        Process& guest = match.join("--bot 1 --record guest.isr");
        guest.event("admitted");
        for (Process* peer : {&match.host(), &guest}) {
            peer->signal(SIGKILL);
            CHECK(peer->wait() == -SIGKILL);
        }
    };
    kill_in_lobby("");
    CHECK(std::filesystem::is_empty(folder.path()));

    folder.write("host.isr", "");
    CHECK(Match(folder, "--players 1 --bot 1 --ticks 3 --record host.isr").host().wait() == 0);
    kill_in_lobby("--force");
    CHECK(result_of(folder, "verify host.isr").at("tick") == 3);
}

}  // namespace app_test
