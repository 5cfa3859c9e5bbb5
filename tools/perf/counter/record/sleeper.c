// SPDX-License-Identifier: GPL-2.0
/* ptrace() would give all the registers, but it makes calls such as epoll_wait() fail. */
#include <fcntl.h>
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

/* The stack follows it. */
struct position {
	uint64_t regs[2];
	uint64_t chain[2];
};

/* The file says "running", or else ends in these two numbers. */
static enum sleeper_result read_pointers(pid_t pid, pid_t tid, uint64_t *sp, uint64_t *ip)
{
	char text[256], *last;
	ssize_t size = -1;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/task/%d/syscall", pid, tid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		size = read(fd, text, sizeof(text) - 1);
		close(fd);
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

/* Most stacks end soon, so @room grows only by what has been read. */
static void read_stack_of(pid_t tid, uint64_t sp, size_t size, struct buffer *room)
{
	static char copy[PERF_MAX_STACK_SIZE];
	struct iovec here = { copy, size }, there = { (void *)sp, size };
	ssize_t done = size ? process_vm_readv(tid, &here, 1, &there, 1, 0) : 0;

	buffer_add(room, copy, MAX(done, 0));
}

enum sleeper_result sleeper_read(pid_t pid, pid_t tid, bool with_stack, struct sample *sample,
				 struct buffer *room)
{
	uint64_t sp, ip;
	enum sleeper_result result = read_pointers(pid, tid, &sp, &ip);
	const struct position *position;

	if (result != SLEEPER_READ)
		return result == SLEEPER_AWAKE || process_of(tid) ? result : SLEEPER_GONE;
	room->size = 0;
	buffer_add(room, &(struct position){ { sp, ip }, { PERF_CONTEXT_USER, ip } },
		   sizeof(*position));
	read_stack_of(tid, sp, with_stack ? PERF_MAX_STACK_SIZE : 0, room);

	position = (const void *)room->data;
	*sample = (struct sample){
		.event = &layout,
		.misc = PERF_RECORD_MISC_USER,
		.ip = ip,
		.chain = position->chain,
		.chain_len = 2,
		.regs = position->regs,
		.stack = position + 1,
		.stack_size = room->size - sizeof(*position),
	};
	if (with_stack)
		sample->regs_abi = (sp | ip) >> 32 ? PERF_SAMPLE_REGS_ABI_64 :
						     PERF_SAMPLE_REGS_ABI_32;
	return SLEEPER_READ;
}
