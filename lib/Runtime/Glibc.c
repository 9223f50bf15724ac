// What glibc 2.28 lacks, and the archives of LLVM and libstdc++ from a later system use.

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

// NOLINTBEGIN(readability-identifier-naming)

/// Zero is always safe.
char __libc_single_threaded = 0; // NOLINT(misc-use-internal-linkage): libstdc++ reads it.

uint32_t arc4random(void) {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof(bits)) != 0)
    abort();
  return bits;
}

/// LLVM asks for it only to time its passes, which tgraph does not have it do.
struct mallinfo2 mallinfo2(void) { return (struct mallinfo2){0}; }

// NOLINTEND(readability-identifier-naming)
