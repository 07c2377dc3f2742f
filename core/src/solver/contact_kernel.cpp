#include "solver/contact_kernel.hpp"

#include "simd/lanes_neon.hpp"
#include "simd/lanes_portable.hpp"

namespace instep::physics {

const ContactKernels ContactKernels::portable = ContactKernel<OneLane>::table();

#if INSTEP_HAS_NEON
const ContactKernels ContactKernels::neon = ContactKernel<FourLanes>::table();
#endif

}  // namespace instep::physics
