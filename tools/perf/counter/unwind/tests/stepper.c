// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stepper STRIDE PROGRAM [ARG]...
 *
 * Follows PROGRAM one instruction at a time, from one int3 to the next, and notes
 * each call and return. At every STRIDEth instruction it plays the kernel to the
 * recorder, and checks the chain that comes out against those notes, unless it is marked.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/snapshot.h"
#include "record/pipeline.h"
#include "unwind/state.h"
#include "util/util.h"

#define BLOCK_SIZE		64
#define MAX_DEPTH		64
#define MAX_INSTRUCTION_SIZE	15
#define CODE_SEGMENT_32		0x23

/* How much of the stacks is sent: below the first trap's frame, and of a handler's own. */
#define BELOW_START		(32 << 10)
#define ABOVE_START		1024
#define SIGNAL_STACK_SIZE	(16 << 10)

static pid_t child;
static struct pipeline pipeline;
static struct buffer records;
static struct perf_counter_state_event state;
static struct architecture arch;
static uint64_t start_sp, interrupted_sp;

/* The calls that have not returned, since the first trap. */
static struct call {
	uint64_t returns_to;
	uint64_t sp;		/* is higher than this by then */
} calls[MAX_DEPTH];
static size_t depth;

/* The callers of the function that has the traps, as found at the first. */
static uint64_t base[MAX_DEPTH];
static size_t base_depth;
static unsigned long nr_checked, nr_marked;

static size_t peek(uint64_t address, void *data, size_t size)
{
	struct iovec here = { data, size }, there = { (void *)address, size };

	return process_vm_readv(child, &here, 1, &there, 1, 0) == (ssize_t)size ? size : 0;
}

static uint64_t word_at(uint64_t address)
{
	uint64_t word = 0;

	peek(address, &word, arch.word_size);
	return word;
}

static void read_registers(void)
{
	struct user_regs_struct r;

	ptrace(PTRACE_GETREGS, child, NULL, &r);
	state = (struct perf_counter_state_event){
		.header = { PERF_COUNTER_EVENT_USER_STATE, 0, sizeof(state) },
		.pid = child,
		.tid = child,
		.regs = { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
			  r.r11, r.r12, r.r13, r.r14, r.r15, r.rip },
	};
	arch = architecture(r.cs == CODE_SEGMENT_32);
	if (r.cs == CODE_SEGMENT_32) {
		uint64_t regs[] = { r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi, r.rip };

		state.header.flags = PERF_COUNTER_FLAG_32BIT;
		memcpy(state.regs, regs, sizeof(regs));
	}
}

static void check_chain(const struct raw_sample *sample)
{
	bool is_cut = ((const struct perf_event_header *)sample)->misc & SAMPLE_CHAIN_CUT;
	uint64_t found[MAX_DEPTH];
	size_t nr = 0;

	nr_marked += is_cut;
	if (is_cut)
		return;
	for (size_t i = 2; i < sample->nr && nr < MAX_DEPTH; i++) {
		if (sample->chain[i] != PERF_CONTEXT_USER)
			found[nr++] = sample->chain[i];
	}
	if (!nr_checked++) {
		base_depth = nr;
		memcpy(base, found, nr * sizeof(*found));
	}

	if (nr != depth + base_depth)
		die("at %" PRIx64 ": %zu callers, not %zu", sample->ip, nr, depth + base_depth);
	for (size_t i = 0; i < nr; i++) {
		if (found[i] != (i < depth ? calls[depth - 1 - i].returns_to : base[i - depth]))
			die("at %" PRIx64 ": caller %zu is not %" PRIx64, sample->ip, i, found[i]);
	}
}

static void check_records(__always_unused void *arg)
{
	const struct perf_event_header *record;

	for (size_t at = 0; at < records.size; at += record->size) {
		record = (const void *)(records.data + at);
		if (record->type == PERF_RECORD_SAMPLE)
			check_chain((const void *)record);
	}
	records.size = 0;
}

/* Of the first stack, only the blocks that the recorder does not have. */
static void send_stack(int index, uint64_t start, uint64_t end)
{
	static char known[BELOW_START + ABOVE_START];
	static uint64_t known_start = UINT64_MAX;
	uint64_t room[(sizeof(struct perf_counter_stack_event) + BLOCK_SIZE) / 8];
	struct perf_counter_stack_event *part = (void *)room;
	uint64_t lowest = start_sp - BELOW_START, at;

	*part = (struct perf_counter_stack_event){
		{ PERF_COUNTER_EVENT_USER_STACK, 0, sizeof(room) }, child, child, 0,
	};
	for (at = start & -BLOCK_SIZE; at < end && peek(at, part->data, BLOCK_SIZE);
	     at += BLOCK_SIZE) {
		char *copy = at - lowest < sizeof(known) ? known + (at - lowest) : NULL;

		part->address = at;
		if (!copy || at < known_start || memcmp(copy, part->data, BLOCK_SIZE))
			pipeline_add(&part->header, &pipeline);
		if (copy)
			memcpy(copy, part->data, BLOCK_SIZE);
	}
	if (start - lowest < sizeof(known))
		known_start = start;
	state.stacks[index].start = start;
	state.stacks[index].end = at;
}

static void take_sample(void)
{
	uint64_t sp = state.regs[arch.sp];
	uint16_t flags = PERF_COUNTER_FLAG_USER | PERF_COUNTER_FLAG_STATE_FOLLOWS;
	struct raw_sample sample = {
		.header = { PERF_COUNTER_EVENT_SAMPLE, flags, sizeof(sample) },
		.ip = state.regs[arch.ip], .pid = child, .tid = child,
	};

	pipeline_add(&sample.header, &pipeline);
	if (sp - (start_sp - BELOW_START) < BELOW_START + ABOVE_START) {
		send_stack(0, sp, start_sp + ABOVE_START);
	} else {
		send_stack(0, sp, sp + SIGNAL_STACK_SIZE);
		send_stack(1, interrupted_sp, start_sp + ABOVE_START);
	}
	pipeline_add(&state.header, &pipeline);
	translate_end_round(&pipeline.translator);
}

/* Return: the signal that the child stopped with. */
static int resume(int request, int signal)
{
	int status;

	ptrace(request, child, NULL, signal);
	if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
		die("the program has ended before its second trap");
	read_registers();
	return WSTOPSIG(status);
}

static void step(void)
{
	uint64_t old_ip = state.regs[arch.ip], old_sp = state.regs[arch.sp], ip, sp;
	int signal = resume(PTRACE_SINGLESTEP, 0);

	ip = state.regs[arch.ip];
	sp = state.regs[arch.sp];
	if (signal != SIGTRAP) {
		calls[depth++] = (struct call){ ip, sp - 1 };
		interrupted_sp = sp;
		resume(PTRACE_SINGLESTEP, signal);
		calls[depth++] = (struct call){ word_at(state.regs[arch.sp]), state.regs[arch.sp] };
	} else if (depth && ip == calls[depth - 1].returns_to && sp > calls[depth - 1].sp) {
		depth--;
	} else if (sp == old_sp - arch.word_size && word_at(sp) != ip &&
		   word_at(sp) - old_ip - 1 < MAX_INSTRUCTION_SIZE) {
		calls[depth++] = (struct call){ word_at(sp), sp };
	}
}

int main(int argc, char **argv)
{
	unsigned long stride = argc > 2 ? atol(argv[1]) : 0, nr_steps = 0;
	const struct record_sink sink = { &records, check_records, NULL };
	struct site site = {};
	struct target target = { .sites = &site, .nr_sites = 1 };

	if (!stride)
		die("usage: stepper STRIDE PROGRAM [ARG]...");
	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execv(argv[2], argv + 2);
		die("cannot run %s: %m", argv[2]);
	}
	waitpid(child, NULL, 0);
	ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);
	resume(PTRACE_CONT, 0);
	start_sp = state.regs[arch.sp] & -BLOCK_SIZE;

	site.tgid = child;
	pipeline_start(&pipeline, &(struct events){}, &sink, NULL);
	snapshot_target(&target, pipeline_add, &pipeline);
	for (; (uint8_t)word_at(state.regs[arch.ip]) != 0xcc; step()) {
		if (!(nr_steps++ % stride))
			take_sample();
	}
	printf("%lu chains, with %zu callers in common, and %lu marked\n", nr_checked, base_depth,
	       nr_marked);
	return 0;
}
