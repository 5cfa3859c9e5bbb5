// SPDX-License-Identifier: GPL-2.0
/* The work that is measured, with counters open and without. */
#include <sys/mman.h>
#include <sys/wait.h>

#include "bench.h"

asm("	.pushsection .text\n"
"	.globl	spin, spin_end, touch, touch_end\n"
"spin:	dec	%rdi\n"
"	jnz	spin\n"
"spin_end:\n"
"	ret\n"
"touch:	movb	(%rdi), %al\n"
"touch_end:\n"
"	ret\n"
/* The chain of frames ends in zero, as a thread's does. */
"	.globl	spin_below\n"
"spin_below:\n"
"	push	%rbp\n"
"	xor	%ebp, %ebp\n"
"	call	1f\n"
"	pop	%rbp\n"
"	ret\n"
"1:	push	%rbp\n"
"	mov	%rsp, %rbp\n"
"	sub	$48, %rsp\n"
"	dec	%rsi\n"
"	jz	2f\n"
"	call	1b\n"
"	leave\n"
"	ret\n"
"2:	call	spin\n"
"	leave\n"
"	ret\n"
"	.popsection\n");

void run_loop(void)
{
	spin(LOOP_TURNS);
}

bool fork_and_wait(void (*work)(void))
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		if (work)
			work();
		_exit(EXIT_SUCCESS);
	}
	return pid > 0 && waitpid(pid, &status, 0) == pid && !status;
}

struct cost cost_of_fork(void)
{
	return CHEAPEST(nr_runs, fork_and_wait(NULL));
}

/* Reading one maps the page of zeros: a fault that allocates nothing. */
char *untouched_pages(size_t nr)
{
	char *pages = mmap(NULL, nr * PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu pages", nr);
	madvise(pages, nr * PAGE_BYTES, MADV_NOHUGEPAGE);
	return pages;
}

struct cost cost_of_open_close(const struct call *call)
{
	return CHEAPEST(nr_runs,
			!close(syscall(call->number, call->event, call->pid, call->cpu, -1, 0UL)));
}
