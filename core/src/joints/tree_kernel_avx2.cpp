#include "joints/tree_kernel.hpp"
#include "simd/lanes_avx2_packed.hpp"

namespace instep::physics {

#if INSTEP_HAS_AVX2
const TreeKernels TreeKernels::avx2 = TreeKernel<PackedLanes>::table();
#endif

}  // namespace instep::physics
