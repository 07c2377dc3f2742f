#include "jobs/spin_wait.hpp"

#include <thread>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace instep::physics {

void SpinWait::pause() {
    if (++pauses_ > max_spins) {
        std::this_thread::yield();
        return;
    }
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__ volatile("isb");
#elif defined(_M_ARM64)
    __yield();
#elif defined(_M_X64) || defined(_M_IX86)
    _mm_pause();
#endif
}

}  // namespace instep::physics
