// Runs a command until a file appears, and then treats it as Windows does when its console is closed: calls
// its handlers on a new thread, and ends it as soon as they return. Wine has no console to close without a
// screen. It returns the command's exit status.

#include <windows.h>

#include <cstdio>

namespace {

constexpr DWORD patience_ms = 120'000;
constexpr DWORD hold_ms = 1000;
constexpr DWORD poll_ms = 50;
constexpr UINT status_killed = 99;

bool wait_for_file(const char* path, HANDLE process) {
    for (DWORD waited = 0; GetFileAttributesA(path) == INVALID_FILE_ATTRIBUTES; waited += poll_ms) {
        if (waited > patience_ms || WaitForSingleObject(process, poll_ms) != WAIT_TIMEOUT) {
            return false;
        }
    }
    return true;
}

HANDLE send_close_event(HANDLE process) {
    // The system's libraries lie at the same address in every process.
    auto* routine =
        reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine"));
    return CreateRemoteThread(process, nullptr, 0, reinterpret_cast<LPTHREAD_START_ROUTINE>(routine),
                              reinterpret_cast<void*>(CTRL_CLOSE_EVENT), 0, nullptr);
}

/// The main thread is held meanwhile, so that it cannot finish by luck before handlers that do not wait for
/// it.
bool handlers_wait(const PROCESS_INFORMATION& child) {
    SuspendThread(child.hThread);
    const bool waiting = WaitForSingleObject(send_close_event(child.hProcess), hold_ms) == WAIT_TIMEOUT;
    return waiting && ResumeThread(child.hThread) == 1;
}

}  // namespace

int main(int argc, char** argv) {
    STARTUPINFOA startup{};
    startup.cb = sizeof(startup);
    PROCESS_INFORMATION child{};
    if (argc != 3 || CreateProcessA(nullptr, argv[2], nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup,
                                    &child) == 0) {
        std::fputs("usage: instep_close_console FILE COMMAND\n", stderr);
        return 2;
    }
    if (!wait_for_file(argv[1], child.hProcess) || !handlers_wait(child) ||
        WaitForSingleObject(child.hProcess, patience_ms) == WAIT_TIMEOUT) {
        TerminateProcess(child.hProcess, status_killed);
    }
    DWORD status = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return static_cast<int>(status);
}
