// SPDX-License-Identifier: GPL-2.0
/*
 * REP MOVS and REP STOS, which QEMU does an element at a time. These helpers go
 * ahead of its loop and do all that is plain, a page at a time: forwards and in
 * RAM. They leave it at least one element, and every fault.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/translation-block.h"
#include "lines/lines.h"
#include "repeatable/repeatable.h"
#include "speed.h"

/* Interrupts wait for a helper, so it must not go on for long. */
#define MAX_PAGES	1024

/* Segments are flat, and addresses as wide as the mode. */
static target_ulong get_register(CPUX86State *env, int reg)
{
	return env->hflags & HF_CS64_MASK ? env->regs[reg] : (uint32_t)env->regs[reg];
}

static void add_to_register(CPUX86State *env, int reg, target_long amount)
{
	env->regs[reg] += amount;
	env->regs[reg] = get_register(env, reg);
}

/* Under -icount each element takes a tick, as it would in QEMU's loop. */
static bool takes_time(CPUX86State *env)
{
	return env_cpu(env)->tcg_cflags & CF_USE_ICOUNT && !repeatable_is_timeless(env->hflags);
}

static size_t elements_allowed(CPUX86State *env)
{
	size_t count = get_register(env, R_ECX) - 1;

	return takes_time(env) ? MIN(count, env_cpu(env)->neg.icount_decr.u16.low) : count;
}

static void count_elements(CPUX86State *env, size_t count)
{
	add_to_register(env, R_ECX, -count);
	if (takes_time(env))
		env_cpu(env)->neg.icount_decr.u16.low -= count;
}

/* Cut @count down to the page that @reg points into, and find that in the host. */
static void *find_elements(CPUX86State *env, int reg, MMUAccessType access, int shift,
			   size_t *count)
{
	target_ulong address = get_register(env, reg);

	*count = MIN(*count, -(address | TARGET_PAGE_MASK) >> shift);
	if (!*count || env->df < 0)
		return NULL;
	return tlb_vaddr_to_host(env, address, access, cpu_mmu_index(env_cpu(env), false));
}

static bool copy_page(CPUX86State *env, uint32_t shift)
{
	size_t count = elements_allowed(env), bytes;
	char *from, *to;

	from = find_elements(env, R_ESI, MMU_DATA_LOAD, shift, &count);
	to = from ? find_elements(env, R_EDI, MMU_DATA_STORE, shift, &count) : NULL;
	bytes = count << shift;

	/* A copy into its own source repeats a pattern. */
	if (!to || (to > from && to < from + bytes))
		return false;
	lines_touch(env, get_register(env, R_ESI), from, bytes, false);
	lines_touch(env, get_register(env, R_EDI), to, bytes, true);
	memmove(to, from, bytes);
	add_to_register(env, R_ESI, bytes);
	add_to_register(env, R_EDI, bytes);
	count_elements(env, count);
	return true;
}

static bool fill_page(CPUX86State *env, uint32_t shift)
{
	size_t count = elements_allowed(env), bytes;
	uint64_t value = env->regs[R_EAX];
	char *to;

	to = find_elements(env, R_EDI, MMU_DATA_STORE, shift, &count);
	if (!to)
		return false;
	bytes = count << shift;
	lines_touch(env, get_register(env, R_EDI), to, bytes, true);
	if (!shift || !value)
		memset(to, value, bytes);
	else
		for (size_t done = 0; done < bytes; done += 1 << shift)
			stn_le_p(to + done, 1 << shift, value);
	add_to_register(env, R_EDI, bytes);
	count_elements(env, count);
	return true;
}

void helper_bulk_movs(CPUX86State *env, uint32_t shift)
{
	for (int i = 0; i < MAX_PAGES && copy_page(env, shift); i++)
		continue;
}

void helper_bulk_stos(CPUX86State *env, uint32_t shift)
{
	for (int i = 0; i < MAX_PAGES && fill_page(env, shift); i++)
		continue;
}
