// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

/* Linux's flags */
#define LINUX_CLONE_VM		0x100
#define LINUX_O_DSYNC		0x1000	/* O_SYNC has it too */
#define LINUX_MAP_ANONYMOUS	0x20
#define LINUX_MAP_LOCKED	0x2000
#define LINUX_MAP_POPULATE	0x8000
#define LINUX_POPULATE_READ	22
#define LINUX_POPULATE_WRITE	23
#define LINUX_MAX_ERRNO		4095

/* A fault that reads a file maps the pages around it too. */
#define FAULT_AROUND_BYTES	(16 * PAGE_BYTES)

/* A thread that is in a system call is known by its space and its stack pointer. */
struct timing_pending_call {
	uint32_t space;
	struct timing_call call;
	const struct timing_syscall *syscall;
	struct timing_block *block;
};

static void *allocate_aligned(size_t size)
{
	void *memory = aligned_alloc(LINE_BYTES, size);

	if (!memory)
		abort();
	return memset(memory, 0, size);
}

struct timing_machine *timing_new_machine(void)
{
	struct timing_machine *machine = allocate_aligned(sizeof(*machine));

	machine->elsewhere = timing_allocate(sizeof(*machine->elsewhere));
	return machine;
}

struct timing_cpu *timing_add_cpu(struct timing_machine *machine)
{
	struct timing_cpu *cpu = allocate_aligned(sizeof(*cpu));

	cpu->machine = machine;
	cpu->index = machine->nr_cpus++;
	cpu->core.memory.shared = &machine->shared;
	timing_change_code(&cpu->core.memory);
	machine->cpus[cpu->index] = cpu;
	machine->shared.cpus[cpu->index] = &cpu->core.memory;
	return cpu;
}

void timing_free_machine(struct timing_machine *machine)
{
	for (int i = 0; i < machine->nr_cpus; i++)
		free(machine->cpus[i]);
	free(machine->spaces.list);
	free(machine->pending);
	free(machine->elsewhere);
	free(machine);
}

void timing_empty_caches(struct timing_machine *machine)
{
	timing_empty_last_level(&machine->shared);
	for (int i = 0; i < machine->nr_cpus; i++) {
		struct timing_cpu *cpu = machine->cpus[i];

		if (cpu->emptied == cpu->core.retired)
			continue;
		cpu->emptied = cpu->core.retired;
		timing_empty_memory(&cpu->core.memory);
		memset(&cpu->core.predictor, 0, sizeof(cpu->core.predictor));
	}
}

static void charge(struct timing_cpu *cpu, struct timing_block *block, uint64_t cycles)
{
	timing_run_kernel(&cpu->core, block, TICKS(cycles));
}

void timing_count_calls(struct timing_calls **list, const struct timing_syscall *syscall,
			uint64_t count)
{
	struct timing_calls **link = list;

	while (*link && (*link)->syscall != syscall)
		link = &(*link)->next;
	if (!*link) {
		*link = timing_allocate(sizeof(**link));
		(*link)->syscall = syscall;
	}
	(*link)->count += count;
}

/* Move the call of the thread with this @stack to @to, and return whether there is one. */
static bool take_pending(struct timing_cpu *cpu, uint64_t stack, struct timing_pending_call *to)
{
	struct timing_machine *machine = cpu->machine;

	for (size_t i = machine->nr_pending; i--;) {
		if (machine->pending[i].call.stack != stack ||
		    machine->pending[i].space != cpu->space)
			continue;
		*to = machine->pending[i];
		machine->pending[i] = machine->pending[--machine->nr_pending];
		return true;
	}
	return false;
}

/* A signal handler that does not return leaves its thread's call behind, so that is replaced. */
static void add_pending(struct timing_cpu *cpu, struct timing_pending_call pending)
{
	struct timing_machine *machine = cpu->machine;
	struct timing_pending_call stale;

	take_pending(cpu, pending.call.stack, &stale);
	machine->pending = reallocarray(machine->pending, machine->nr_pending + 1, sizeof(pending));
	if (!machine->pending)
		abort();
	machine->pending[machine->nr_pending++] = pending;
}

static bool copies_space(const struct timing_machine *machine, enum timing_effect effect,
			 const struct timing_call *call)
{
	if (effect == SYSCALL_CLONES)
		return !(call->arguments[0] & LINUX_CLONE_VM);
	if (effect == SYSCALL_CLONES_3)
		return !(machine->read_word(call->arguments[0]) & LINUX_CLONE_VM);
	return effect == SYSCALL_FORKS;
}

/* Return the price of each page that the call maps at once, or 0 if it maps none. */
static uint64_t page_cycles(enum timing_effect effect, const struct timing_call *call)
{
	uint64_t advice = call->arguments[2], flags = call->arguments[3];

	if (effect == SYSCALL_MAPS && flags & (LINUX_MAP_POPULATE | LINUX_MAP_LOCKED))
		return flags & LINUX_MAP_ANONYMOUS ? NEW_PAGE_CYCLES : MAPPED_PAGE_CYCLES;
	if (effect == SYSCALL_ADVISES && advice == LINUX_POPULATE_READ)
		return MAPPED_PAGE_CYCLES;
	if (effect == SYSCALL_ADVISES && advice == LINUX_POPULATE_WRITE)
		return NEW_PAGE_CYCLES;
	return effect == SYSCALL_LOCKS ? NEW_PAGE_CYCLES : 0;
}

static bool may_free_memory(enum timing_effect effect)
{
	return effect == SYSCALL_FREES || effect == SYSCALL_MAPS || effect == SYSCALL_ADVISES ||
	       effect == SYSCALL_EXECUTES || effect == SYSCALL_EXITS;
}

void timing_enter_syscall(struct timing_cpu *cpu, struct timing_block *block,
			  const struct timing_call *call)
{
	const struct timing_syscall *syscall = timing_find_syscall(call->number, call->is_32_bit);
	struct timing_spaces *spaces = &cpu->machine->spaces;
	enum timing_effect effect = syscall->effect;

	timing_count_calls(&block->calls, syscall, 1);
	charge(cpu, block, SYSCALL_CYCLES + syscall->cycles);
	if (may_free_memory(effect))
		timing_update_peak(spaces);
	if (effect == SYSCALL_EXECUTES)
		timing_forget_ended_spaces(spaces);
	if (copies_space(cpu->machine, effect, call)) {
		timing_forget_ended_spaces(spaces);
		charge(cpu, block, PROCESS_CYCLES);
		charge(cpu, block,
		       MAPPED_PAGE_CYCLES * timing_count_pages(spaces, cpu->thread.root));
	}
	if (effect == SYSCALL_EXECUTES || effect == SYSCALL_EXITS || effect == SYSCALL_RESUMES)
		return;
	add_pending(cpu, (struct timing_pending_call){ cpu->space, *call, syscall, block });
}

void timing_page_fault(struct timing_cpu *cpu, struct timing_block *block, uint64_t address,
		       bool is_write)
{
	uint64_t bytes = is_write ? PAGE_BYTES : FAULT_AROUND_BYTES;

	for (uint64_t at = 0; at < bytes; at += PAGE_BYTES)
		timing_note_fresh_page(&cpu->machine->shared,
				       address - address % bytes + at + cpu->core.offset);
	block->costs[TIMING_PAGE_FAULTS]++;
	charge(cpu, block, PAGE_FAULT_CYCLES);
	cpu->machine->spaces.pages++;
}

static uint64_t descriptor_bit(uint64_t fd)
{
	return (uint32_t)fd < 64 ? 1ULL << (uint32_t)fd : 0;
}

static bool writes(enum timing_effect effect)
{
	return effect == SYSCALL_WRITES || effect == SYSCALL_PRINTS;
}

/* Return whether a call that has given @result waits for the disk, and note which later will. */
static bool syncs(struct timing_space *space, enum timing_effect effect,
		  const struct timing_call *call, int64_t result)
{
	const uint64_t *arguments = call->arguments;

	if ((effect == SYSCALL_OPENS && arguments[1] & LINUX_O_DSYNC) ||
	    (effect == SYSCALL_OPENS_AT && arguments[2] & LINUX_O_DSYNC))
		space->synced_files |= descriptor_bit(result);
	if (effect == SYSCALL_CLOSES)
		space->synced_files &= ~descriptor_bit(arguments[0]);
	return effect == SYSCALL_SYNCS ||
	       (writes(effect) && space->synced_files & descriptor_bit(arguments[0]));
}

static void finish_call(struct timing_cpu *cpu, struct timing_space *space,
			const struct timing_pending_call *pending, int64_t result)
{
	enum timing_effect effect = pending->syscall->effect;
	uint64_t each_page = page_cycles(effect, &pending->call);
	struct timing_block *block = pending->block;

	if (result < 0 && result >= -LINUX_MAX_ERRNO)
		return;
	if (effect == SYSCALL_PRINTS && cpu->machine->note_write)
		cpu->machine->note_write(cpu->space, pending->call.arguments[0],
					 pending->call.arguments[1], result);
	if (effect == SYSCALL_READS || writes(effect)) {
		block->costs[TIMING_KERNEL_BYTES] += result;
		charge(cpu, block, result / (effect == SYSCALL_READS ? READ_BYTES_PER_CYCLE :
								       WRITE_BYTES_PER_CYCLE));
	}
	if (syncs(space, effect, &pending->call, result)) {
		block->costs[TIMING_IDLE_NS] += SYNC_CYCLES / CYCLES_PER_NS;
		cpu->waited += TICKS(SYNC_CYCLES);
	}
	if (each_page) {
		uint64_t pages = pending->call.arguments[1] / PAGE_BYTES;

		charge(cpu, block, each_page * pages);
		cpu->machine->spaces.pages += pages;
	}
}

/* An odd number of pages, which keeps the lines of different spaces far apart */
static uint64_t offset_of(const struct timing_space *space)
{
	return (space->id - 1) * 0x278dde7ULL * PAGE_BYTES;
}

static void enter_space(struct timing_cpu *cpu, struct timing_space *space)
{
	struct timing_machine *machine = cpu->machine;

	if (space->id == cpu->space)
		return;
	cpu->space = space->id;
	cpu->core.offset = offset_of(space);
	timing_change_code(&cpu->core.memory);
	space->cpus |= 1ULL << cpu->index;
	for (int i = 0; i < machine->nr_cpus; i++)
		if (machine->cpus[i]->space == space->id)
			machine->cpus[i]->core.memory.peers = space->cpus & ~(1ULL << i);
}

struct timing_block *timing_return(struct timing_cpu *cpu, const struct timing_thread *thread,
				   int64_t result)
{
	struct timing_machine *machine = cpu->machine;
	struct timing_pending_call call = { .block = machine->elsewhere };
	uint32_t space_before = cpu->space;
	struct timing_space *space;

	space = timing_find_space(&machine->spaces, thread->root, thread->stack);
	enter_space(cpu, space);
	if (take_pending(cpu, thread->stack, &call))
		finish_call(cpu, space, &call, result);
	if (cpu->has_halted || cpu->space != space_before ||
	    thread->local_storage != cpu->thread.local_storage) {
		call.block->costs[TIMING_SWITCHES]++;
		charge(cpu, call.block, SWITCH_CYCLES);
	}
	if (cpu->has_halted)
		cpu->waited += TICKS(WAKE_UP_CYCLES);
	timing_touch(&machine->shared, call.block);
	call.block->costs[TIMING_IDLE_NS] += machine->idle_ns;
	machine->idle_ns = 0;
	cpu->has_halted = false;
	cpu->thread = *thread;
	return call.block;
}
