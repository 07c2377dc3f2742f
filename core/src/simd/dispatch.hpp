#pragma once

#include <instep/core/world.hpp>

namespace instep::physics {

/// Whether this build and this processor can run a kernel.
bool is_available(Kernel kernel);

/// The functions of an available kernel. `Table` has static members `portable`, `avx2`, `neon` and `simd128`,
/// of which only those that the build has are defined.
template <class Table>
const Table& kernels_for([[maybe_unused]] Kernel kernel) {
#if INSTEP_HAS_AVX2
    return kernel == Kernel::avx2 ? Table::avx2 : Table::portable;
#elif INSTEP_HAS_NEON
    return kernel == Kernel::neon ? Table::neon : Table::portable;
#elif defined(__wasm_simd128__)
    return kernel == Kernel::simd128 ? Table::simd128 : Table::portable;
#else
    return Table::portable;
#endif
}

}  // namespace instep::physics
