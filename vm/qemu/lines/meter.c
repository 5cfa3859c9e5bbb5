// SPDX-License-Identifier: GPL-2.0
/*
 * The meter. Its caches never run out of room, so a CPU holds a line from its first
 * access until another CPU writes there. It takes a line if it writes one that another
 * holds, or reads one that another has written since it last held it.
 *
 * A line of data is known by its place in the host, so that all mappings of it are one.
 */
#include "qemu/osdep.h"
#include "qemu/log.h"
#include "lines.h"
#include "exec/cpu_ldst.h"
#include "exec/memopidx.h"
#include "exec/tb-flush.h"
#include "hw/boards.h"

#define HELPER_H "lines/helpers.h.inc"
#include "exec/helper-proto.h.inc"

#define MAX_CPUS	64

struct line {
	uint64_t holders;	/* a bit for each CPU */
	bool written;
};

struct stretch {
	bool begun;
	uint64_t last_code;
	GHashTable *counted[LINES_FIGURES];	/* sets of lines */
	uint32_t so_far[LINES_FIGURES], at_clock[LINES_FIGURES];
};

bool lines_are_metered;

static GHashTable *directory;		/* of each struct line */
static struct stretch stretches[MAX_CPUS];

/* scripts/bench-profile reads the log. */
static void count(struct stretch *stretch, enum lines_figure figure, uint64_t address)
{
	static const char *const names[] = { "code", "data", "locked", "taken" };

	stretch->so_far[figure]++;
	qemu_log_mask(CPU_LOG_EXEC, "Line %s %016" PRIx64 "\n", names[figure], address);
}

static void count_once(struct stretch *stretch, enum lines_figure figure, uint64_t line,
		       uint64_t address)
{
	if (stretch->begun && g_hash_table_add(stretch->counted[figure], (void *)line))
		count(stretch, figure, address);
}

static void read_clock(struct stretch *stretch)
{
	if (!stretch->begun) {
		*stretch = (struct stretch){ .begun = true };
		for (int i = 0; i < LINES_FIGURES; i++)
			stretch->counted[i] = g_hash_table_new(NULL, NULL);
	}
	memcpy(stretch->at_clock, stretch->so_far, sizeof(stretch->at_clock));
}

static void end_stretch(struct stretch *stretch)
{
	for (int i = 0; stretch->begun && i < LINES_FIGURES; i++)
		g_hash_table_destroy(stretch->counted[i]);
	*stretch = (struct stretch){};
}

void helper_lines_insn(CPUX86State *env, uint64_t address, uint32_t traits)
{
	struct stretch *stretch = &stretches[env_cpu(env)->cpu_index];
	uint64_t line = address / LINES_BYTES;

	if (line != stretch->last_code)
		count_once(stretch, LINES_CODE, line, address);
	stretch->last_code = line;
	if (traits & LINES_IS_LOCKED && stretch->begun)
		count(stretch, LINES_LOCKED, address);
	if (traits & LINES_IS_CLOCK)
		read_clock(stretch);
}

/* Return whether @cpu has had to take the line. */
static bool hold(int cpu, uint64_t number, bool is_store)
{
	struct line *line = g_hash_table_lookup(directory, (void *)number);
	uint64_t self = BIT_ULL(cpu);
	bool taken;

	if (!line) {
		line = g_new0(struct line, 1);
		g_hash_table_insert(directory, (void *)number, line);
	}
	taken = is_store ? line->holders & ~self : line->written && !(line->holders & self);
	line->holders = is_store ? self : line->holders | self;
	line->written |= is_store;
	return taken;
}

/* The guest accesses @bytes at @address, which lie in one page, at @host. */
void lines_touch(CPUX86State *env, uint64_t address, const void *host, size_t bytes,
		 bool is_store)
{
	int cpu = env_cpu(env)->cpu_index;

	for (size_t at = 0; lines_are_metered && at < bytes;
	     at += LINES_BYTES - (address + at) % LINES_BYTES) {
		uint64_t line = ((uintptr_t)host + at) / LINES_BYTES;

		count_once(&stretches[cpu], LINES_DATA, line, address + at);
		if (hold(cpu, line, is_store))
			count_once(&stretches[cpu], LINES_TAKEN, line, address + at);
	}
}

/* A device has no lines, and an access to a missing page will be made again. */
void helper_lines_access(CPUX86State *env, uint64_t address, uint32_t how, uint32_t is_store)
{
	size_t bytes;

	for (size_t left = memop_size(get_memop(how)); left; left -= bytes, address += bytes) {
		const void *host = tlb_vaddr_to_host(env, address, MMU_DATA_LOAD, get_mmuidx(how));

		bytes = MIN(left, -(address | TARGET_PAGE_MASK));
		if (host)
			lines_touch(env, address, host, bytes, is_store);
	}
}

/* No CPU is in a block. All caches start empty. */
static void turn(CPUState *cpu, run_on_cpu_data on)
{
	g_clear_pointer(&directory, g_hash_table_destroy);
	for (int i = 0; i < MAX_CPUS; i++)
		end_stretch(&stretches[i]);
	if (on.host_int)
		directory = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (lines_are_metered != on.host_int)
		tb_flush(cpu);
	lines_are_metered = on.host_int;
}

static int ask_to_turn(CPUState *cpu, uint32_t request)
{
	if (request != LINES_ON && request != LINES_OFF)
		return -EINVAL;
	if (qemu_tcg_mttcg_enabled() || current_machine->smp.max_cpus > MAX_CPUS)
		return -EOPNOTSUPP;
	async_safe_run_on_cpu(cpu, turn, RUN_ON_CPU_HOST_INT(request == LINES_ON));
	return 0;
}

void lines_request(CPUX86State *env, uint32_t request)
{
	static const int regs[LINES_FIGURES] = { R_EAX, R_EBX, R_ECX, R_EDX };
	CPUState *cpu = env_cpu(env);

	for (int i = 0; i < LINES_FIGURES; i++)
		env->regs[regs[i]] = 0;
	if (request != LINES_READ) {
		env->regs[R_EAX] = -ask_to_turn(cpu, request);
	} else if (lines_are_metered) {
		for (int i = 0; i < LINES_FIGURES; i++)
			env->regs[regs[i]] = stretches[cpu->cpu_index].at_clock[i];
		end_stretch(&stretches[cpu->cpu_index]);
	}
}
