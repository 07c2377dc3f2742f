#include "joints/tree_kernel.hpp"

#include "simd/lanes_neon.hpp"
#include "simd/lanes_portable.hpp"
#include "simd/lanes_wasm.hpp"

namespace instep::physics {

const TreeKernels TreeKernels::portable = TreeKernel<OneLane>::table();

#if INSTEP_HAS_NEON
const TreeKernels TreeKernels::neon = TreeKernel<FourLanes>::table();
#elif defined(__wasm_simd128__)
const TreeKernels TreeKernels::simd128 = TreeKernel<WasmLanes>::table();
#endif

}  // namespace instep::physics
