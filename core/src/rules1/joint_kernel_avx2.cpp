#include "rules1/joint_kernel.hpp"
#include "simd/lanes_avx2.hpp"

namespace instep::physics::rules1 {

#if INSTEP_HAS_AVX2
const JointKernels JointKernels::avx2 = JointKernel<EightLanes>::table();
#endif

}  // namespace instep::physics::rules1
