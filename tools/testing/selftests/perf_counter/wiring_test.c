// SPDX-License-Identifier: GPL-2.0
/* Raw events that a model counts rightly on one counter alone, or on none. */
#include <cpuid.h>

#include "helpers.h"
#include "test.h"

#define PENRYN		0x17
#define HASWELL		0x3c
#define SKYLAKE		0x5e

#define RAW(code)	USER_EVENT(PERF_COUNTER_RAW(code))

static bool is_model(unsigned int model)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return is_intel() && machine()->family == 6 &&
	       ((eax >> 4 & 0x0f) | (eax >> 12 & 0xf0)) == model;
}

/* @code has one counter, which is not that of @other. */
static void check_one_counter(__u64 code, __u64 other)
{
	int leader = open_self(RAW(code));

	CHECK_ERRNO(try_open(RAW(code), 0, -1, leader), ENOSPC);
	close(open_member(RAW(other), leader));
	close(leader);
}

TEST_IF(core2, is_model(PENRYN))
{
	check_one_counter(0x0010, 0x0012);
	check_one_counter(0x0012, 0x01cb);
}

TEST_IF(haswell, is_model(HASWELL))
{
	check_one_counter(0x0148, 0x01cd);
	check_one_counter(0x0ca3, 0x04a3);
}

TEST_IF(skylake, is_model(SKYLAKE))
{
	check_one_counter(0x01c0, 0x00c4);
}

TEST_IF(zen_pairs, is_amd() && machine()->family >= 0x17)
{
	CHECK_ERRNO(try_open_self(RAW(0xff03)), ENOENT);
	CHECK_ERRNO(try_open_self(RAW(0xf000000ff)), ENOENT);
}

TEST_IF(northbridge, is_amd() && machine()->family >= 0x0f && machine()->family < 0x17)
{
	CHECK_ERRNO(try_open_self(RAW(0x07e0)), ENOENT);
}
