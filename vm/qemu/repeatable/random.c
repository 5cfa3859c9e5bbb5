// SPDX-License-Identifier: GPL-2.0
/*
 * The random numbers of the guest's programs. Its kernel mixes its own build into any
 * seed, so an unrelated change would give a program's hash tables other keys.
 */
#include "qemu/osdep.h"
#include "repeatable.h"

static GRand *generator;

void repeatable_start_random(uint32_t seed)
{
	generator = g_rand_new_with_seed(seed);
}

/* A byte at a time, so that it does not matter where a request is cut. */
int64_t repeatable_random(char *bytes, size_t size)
{
	if (!generator)
		return -ENODEV;
	for (size_t i = 0; i < size; i++)
		bytes[i] = g_rand_int(generator);
	return size;
}
