#pragma once

// Marks a loop worth compiling twice on x86-64: for any such processor, and for those with AVX2.
// The loader picks one, before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define BQEMU_VECTORIZED __attribute__((target_clones("default", "arch=x86-64-v3")))
#else
#define BQEMU_VECTORIZED
#endif
