#pragma once

// A kernel is only fast if all of it lies in one function, where its values can stay in registers.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define INSTEP_INLINE_LAMBDA __attribute__((always_inline))
#else
#define INSTEP_INLINE_LAMBDA
#endif
#define INSTEP_INLINE INSTEP_INLINE_LAMBDA inline

// Inlines all that a function calls.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define INSTEP_FLATTEN __attribute__((flatten))
#else
#define INSTEP_FLATTEN
#endif

// Hides a value from the optimiser, which would otherwise turn arithmetic on a condition back into a branch.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__wasm__)
#define INSTEP_OPAQUE(variable) __asm__("" : "+r"(variable))
#else
#define INSTEP_OPAQUE(variable) static_cast<void>(variable)
#endif

// Asks for memory that will be needed a few iterations from now.
#ifdef __GNUC__
#define INSTEP_PREFETCH(address) __builtin_prefetch(address)
#else
#define INSTEP_PREFETCH(address) static_cast<void>(address)
#endif
