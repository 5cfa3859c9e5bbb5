// SPDX-License-Identifier: GPL-2.0
/* ptrace() would give all the registers, but it makes calls such as epoll_wait() fail. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "record/perf_plan.h"
#include "record/sleeper.h"
#include "target/threads.h"
#include "unwind/sampled.h"

static const struct event layout = { .attr.sample_regs_user = LEAST_UNWINDING_REGS };

/* The file says "running", or else ends in these two numbers. */
static enum sleeper_result read_pointers(pid_t pid, pid_t tid, uint64_t *sp, uint64_t *ip)
{
	FILE *file = open_of_thread(pid, tid, "syscall");
	char text[256], *last;
	ssize_t size = -1;

	if (file) {
		size = read(fileno(file), text, sizeof(text) - 1);
		fclose(file);
	}
	if (size <= 0)
		return SLEEPER_REFUSED;
	text[size] = '\0';
	last = strrchr(text, ' ');
	if (!last)
		return SLEEPER_AWAKE;
	*ip = strtoull(last, NULL, 16);
	*last = '\0';
	*sp = strtoull(strrchr(text, ' ') ?: "", NULL, 16);
	return *ip ? SLEEPER_READ : SLEEPER_IN_KERNEL;
}

static void add_word(struct buffer *room, uint64_t word)
{
	buffer_add(room, &word, sizeof(word));
}

/* Each line is like "[<0>] function+0x1d3/0x2a0". Adds all of the frames, or none. */
static void add_kernel_chain(struct buffer *room, struct running_kernel *kernel, pid_t pid,
			     pid_t tid)
{
	FILE *file = open_of_thread(pid, tid, "stack");
	uint64_t offset;
	char name[512];

	if (!file)
		return;
	while (fscanf(file, "%*s %511[^+\n]+%" SCNx64 "%*[^\n]", name, &offset) == 2) {
		uint64_t start = running_kernel_address(kernel, name);
		bool is_first = !room->size;

		if (!start) {
			room->size = 0;
			break;
		}
		if (is_first)
			add_word(room, PERF_CONTEXT_KERNEL);
		/* All are return addresses, but after a marker comes an instruction's. */
		add_word(room, start + offset - is_first);
	}
	fclose(file);
}

/* Most stacks end soon, so @room grows only by what has been read. */
static size_t add_stack(struct buffer *room, pid_t tid, uint64_t sp)
{
	static char copy[PERF_MAX_STACK_SIZE];
	struct iovec here = { copy, sizeof(copy) }, there = { (void *)sp, sizeof(copy) };
	ssize_t done = process_vm_readv(tid, &here, 1, &there, 1, 0);

	buffer_add(room, copy, MAX(done, 0));
	return MAX(done, 0);
}

/* @room gets the chain, and for unwinding the two registers and the stack. */
enum sleeper_result sleeper_read(pid_t pid, pid_t tid, const struct sleeper_view *view,
				 struct sample *sample, struct buffer *room)
{
	uint64_t sp = 0, ip = 0;
	enum sleeper_result result = read_pointers(pid, tid, &sp, &ip);

	if (result == SLEEPER_AWAKE)
		return result;
	if (result != SLEEPER_READ && !process_of(tid))
		return SLEEPER_GONE;
	room->size = 0;
	if (view->kernel && (view->with_callers || result == SLEEPER_IN_KERNEL))
		add_kernel_chain(room, view->kernel, pid, tid);
	*sample = (struct sample){
		.event = &layout,
		.misc = room->size ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
	};
	if (ip)
		buffer_add(room, (uint64_t[]){ PERF_CONTEXT_USER, ip }, 2 * sizeof(ip));
	if (!room->size || result == SLEEPER_REFUSED)
		return result;

	sample->chain_len = buffer_count(room, uint64_t);
	if (ip && view->with_callers) {
		add_word(room, sp);
		add_word(room, ip);
		sample->stack_size = add_stack(room, tid, sp);
		sample->regs_abi = (sp | ip) >> 32 ? PERF_SAMPLE_REGS_ABI_64 :
						     PERF_SAMPLE_REGS_ABI_32;
	}
	sample->chain = (const void *)room->data;
	sample->ip = sample->chain[1];
	sample->regs = sample->chain + sample->chain_len;
	sample->stack = sample->regs + 2;
	return SLEEPER_READ;
}
