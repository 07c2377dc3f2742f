#include "simd/dispatch.hpp"

#include <array>
#include <cstdlib>

#if INSTEP_HAS_AVX2 && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace instep {
namespace physics {
namespace {

#if INSTEP_HAS_AVX2
bool processor_has_avx2() {
#ifdef _MSC_VER
    // The processor must have it, and the system must save the wide registers.
    std::array<int, 4> features{};
    __cpuid(features.data(), 1);
    const bool saved = (features[2] & (1 << 27)) != 0 && (_xgetbv(0) & 6) == 6;
    __cpuidex(features.data(), 7, 0);
    return saved && (features[1] & (1 << 5)) != 0;
#else
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") != 0;
#endif
}
#endif

}  // namespace

bool is_available(Kernel kernel) {
#if INSTEP_HAS_AVX2
    return kernel == Kernel::portable || (kernel == Kernel::avx2 && processor_has_avx2());
#elif INSTEP_HAS_NEON
    return kernel == Kernel::portable || kernel == Kernel::neon;
#elif defined(__wasm_simd128__)
    return kernel == Kernel::portable || kernel == Kernel::simd128;
#else
    return kernel == Kernel::portable;
#endif
}

}  // namespace physics

std::string_view to_string(Kernel kernel) {
    if (kernel == Kernel::portable) {
        return "portable";
    }
    if (kernel == Kernel::simd128) {
        return "simd128";
    }
    return kernel == Kernel::avx2 ? "avx2" : "neon";
}

Kernel best_kernel() {
    const char* wish = std::getenv("INSTEP_SIMD");
    if (wish == nullptr || std::string_view(wish) != "off") {
        for (const Kernel kernel : {Kernel::avx2, Kernel::neon, Kernel::simd128}) {
            if (physics::is_available(kernel)) {
                return kernel;
            }
        }
    }
    return Kernel::portable;
}

}  // namespace instep
