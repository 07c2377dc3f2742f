#include "solver/contact_kernel.hpp"

#include "simd/lanes_neon.hpp"
#include "simd/lanes_portable.hpp"
#include "simd/lanes_wasm.hpp"

namespace instep::physics {

const ContactKernels ContactKernels::portable = ContactKernel<OneLane>::table();

#if INSTEP_HAS_NEON
const ContactKernels ContactKernels::neon = ContactKernel<FourLanes>::table();
#elif defined(__wasm_simd128__)
const ContactKernels ContactKernels::simd128 = ContactKernel<WasmLanes>::table();
#endif

}  // namespace instep::physics
