#include "simd/lanes_avx2.hpp"
#include "solver/contact_kernel.hpp"

namespace instep::physics {

#if INSTEP_HAS_AVX2
const ContactKernels ContactKernels::avx2 = ContactKernel<EightLanes>::table();
#endif

}  // namespace instep::physics
