#include "rules1/joint_kernel.hpp"

#include "simd/lanes_neon.hpp"
#include "simd/lanes_portable.hpp"
#include "simd/lanes_wasm.hpp"

namespace instep::physics::rules1 {

const JointKernels JointKernels::portable = JointKernel<OneLane>::table();

#if INSTEP_HAS_NEON
const JointKernels JointKernels::neon = JointKernel<FourLanes>::table();
#elif defined(__wasm_simd128__)
const JointKernels JointKernels::simd128 = JointKernel<WasmLanes>::table();
#endif

}  // namespace instep::physics::rules1
