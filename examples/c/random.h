/* Seeded random numbers: SplitMix64, and the Box-Muller transform. */

#ifndef OSRE_EXAMPLES_RANDOM_H
#define OSRE_EXAMPLES_RANDOM_H

#include <math.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state) {
  uint64_t bits = *state += 0x9e3779b97f4a7c15u;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
  return bits ^ (bits >> 31);
}

/* Strictly between 0 and 1. */
static inline double random_uniform(uint64_t *state) { return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-52; }

static inline double random_normal(uint64_t *state) {
  double radius = sqrt(-2 * log(random_uniform(state)));
  return radius * cos(6.283185307179586 * random_uniform(state));
}

#endif
