#include "windows/fine_timer.hpp"

#ifdef _WIN32

#include <windows.h>

#include <mmsystem.h>

namespace instep::app::windows {
namespace {

constexpr UINT timer_period_ms = 1;

}  // namespace

FineTimer::FineTimer() {
    timeBeginPeriod(timer_period_ms);
#ifdef PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION
    // Windows 11 otherwise ignores the period while the window is minimised or covered. Older ones refuse
    // this.
    PROCESS_POWER_THROTTLING_STATE throttling{.Version = PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                              .ControlMask = PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
                                              .StateMask = 0};
    SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, &throttling, sizeof(throttling));
#endif
}

FineTimer::~FineTimer() {
    timeEndPeriod(timer_period_ms);
}

}  // namespace instep::app::windows

#endif
