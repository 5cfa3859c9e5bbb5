// SPDX-License-Identifier: GPL-2.0
/*
 * While a CPU runs, the host's MXCSR has the guest's modes and gathers its
 * flags, so that the host's instructions can stand for the guest's. Exceptions
 * stay masked, as they do in QEMU's own arithmetic. The CPU leaves for each
 * translation, each device and each helper that uses floating point of its own,
 * since they would raise flags.
 */
#include "qemu/osdep.h"
#include <immintrin.h>
#include "mxcsr.h"
#include "speed.h"
#include "suspend.h"

#define FLAGS		0x003f
#define MASKS		0x1f80
#define MODES		0xe040

static __thread CPUX86State *running, *suspended;

void speed_enter(CPUX86State *env)
{
	if (running)
		return;
	running = env;
	speed_load_mxcsr(env);
}

void speed_leave(CPUX86State *env)
{
	speed_gather_mxcsr(env);
	_mm_setcsr(MASKS);
	running = NULL;
}

void speed_suspend(void)
{
	suspended = running;
	if (suspended)
		speed_leave(suspended);
}

void speed_resume(void)
{
	if (suspended)
		speed_enter(suspended);
	suspended = NULL;
}

void speed_load_mxcsr(CPUX86State *env)
{
	if (env == running)
		_mm_setcsr((env->mxcsr & (MODES | FLAGS)) | MASKS);
}

void speed_gather_mxcsr(CPUX86State *env)
{
	if (env == running)
		env->mxcsr |= _mm_getcsr() & FLAGS;
}

/* These take an integer register, which an operation of avx.h cannot. */
uint64_t helper_to_double(int64_t value)
{
	return _mm_cvtsi128_si64(_mm_castpd_si128(_mm_cvtsi64_sd(_mm_setzero_pd(), value)));
}

uint64_t helper_to_float(int64_t value)
{
	return _mm_cvtsi128_si64(_mm_castps_si128(_mm_cvtsi64_ss(_mm_setzero_ps(), value)));
}
