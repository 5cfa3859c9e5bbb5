// SPDX-License-Identifier: GPL-2.0
/* The meter of cache lines, against arithmetic. It needs --icount and two CPUs. */
#include <cpuid.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "../qemu/lines/guest.h"
#include "test.h"

#define LINE	64
#define PAGE	4096
#define TRIES	10

static char memory[4 * PAGE] __attribute__((__aligned__(PAGE)));

static __u32 ask(__u32 request, enum lines_figure figure)
{
	__u32 regs[LINES_FIGURES];

	__cpuid_count(LINES_LEAF, request, regs[0], regs[1], regs[2], regs[3]);
	return regs[figure];
}

/* @code starts at a line. An interrupt can only add to a figure, so this is the least. */
#define FIGURE(figure, prepare, code, from, to, count)					\
({											\
	__u32 least = -1;								\
											\
	CHECK_EQ(ask(LINES_ON, 0), 0);							\
	for (int try = 0; try < TRIES; try++) {						\
		const char *si = (from), *di = (to);					\
		long cx = (count);							\
											\
		prepare;								\
		ask(LINES_READ, 0);							\
		asm volatile(".balign 64; rdtsc; jmp 9f; .balign 64; 9:" code "; rdtsc"	\
			     : "+S"(si), "+D"(di), "+c"(cx) : : "rax", "rdx", "memory");\
		__u32 found = ask(LINES_READ, figure);					\
											\
		least = MIN(least, found);						\
	}										\
	CHECK_EQ(ask(LINES_OFF, 0), 0);							\
	least;										\
})

#define CODE(code)		FIGURE(LINES_CODE, (void)0, code, NULL, NULL, 3)
#define DATA(...)		FIGURE(LINES_DATA, (void)0, __VA_ARGS__)
#define TAKEN(prepare, code)	FIGURE(LINES_TAKEN, prepare, code, memory, NULL, 5)

#define LOAD_EACH	"1: mov (%%rsi), %%al; add $64, %%rsi; loop 1b"
#define STORE_EACH	"1: mov %%al, (%%rsi); add $64, %%rsi; loop 1b"

/* One more is the line of the jump. */
TEST(lines_of_code)
{
	CHECK_EQ(CODE(".fill 62, 1, 0x90"), 1 + 1);
	CHECK_EQ(CODE(".fill 63, 1, 0x90"), 1 + 2);
	CHECK_EQ(CODE(".fill 200, 1, 0x90"), 1 + 4);
	CHECK_EQ(CODE("1: .fill 100, 1, 0x90; loop 1b"), 1 + 2);
	CHECK_EQ(CODE("jmp 1f; .fill 640, 1, 0x90; 1:"), 1 + 2);
}

TEST(lines_of_data)
{
	/* Until they are written, all its pages are one. */
	memset(memory, 1, sizeof(memory));
	CHECK_EQ(DATA("nop", NULL, NULL, 0), 0);
	CHECK_EQ(DATA(LOAD_EACH, memory, NULL, 100), 100);
	CHECK_EQ(DATA("mov (%%rsi), %%rax; mov %%rax, (%%rdi)", memory, memory + 56, 0), 1);
	CHECK_EQ(DATA("mov (%%rsi), %%rax", memory + LINE - 4, NULL, 0), 2);
	CHECK_EQ(DATA("mov (%%rsi), %%rax", memory + PAGE - 4, NULL, 0), 2);
	CHECK_EQ(DATA("rep stosb", NULL, memory + 1, PAGE), PAGE / LINE + 1);
	CHECK_EQ(DATA("rep movsb", memory, memory + 2 * PAGE, 5000), 2 * howmany(5000, LINE));
}

TEST(two_mappings_have_the_same_lines)
{
	int fd = CHECK_SYS(memfd_create("lines", 0));
	char *views[2];

	CHECK_SYS(ftruncate(fd, PAGE));
	for (int i = 0; i < 2; i++)
		views[i] = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
	CHECK_EQ(DATA("mov (%%rsi), %%al; mov (%%rdi), %%al", views[0], views[1], 0), 1);
}

TEST(locked)
{
	CHECK_EQ(FIGURE(LINES_LOCKED, (void)0,
			"1: lock incb (%%rsi); incb (%%rsi); xchg %%al, (%%rsi); loop 1b",
			memory, NULL, 7), 2 * 7);
}

static void access_on(int cpu, bool is_store)
{
	cpu_set_t set = {};

	CPU_SET(cpu, &set);
	CHECK_SYS(sched_setaffinity(0, sizeof(set), &set));
	for (volatile char *line = memory; line < memory + 3 * LINE; line += LINE) {
		if (is_store)
			*line = 1;
		else
			(void)*line;
	}
}

static void access_on_other(bool is_store)
{
	cpu_set_t first = {};

	access_on(1, is_store);
	CPU_SET(0, &first);
	CHECK_SYS(sched_setaffinity(0, sizeof(first), &first));
}

/* The other CPU has used three of the five lines. */
TEST(taken)
{
	CHECK_EQ(TAKEN(access_on_other(true), LOAD_EACH), 3);
	CHECK_EQ(TAKEN(access_on_other(true), STORE_EACH), 3);
	CHECK_EQ(TAKEN(access_on_other(false), STORE_EACH), 3);
	CHECK_EQ(TAKEN(access_on_other(false), LOAD_EACH), 0);
	CHECK_EQ(TAKEN((access_on_other(true), access_on(0, false)), LOAD_EACH), 0);
	CHECK_EQ(TAKEN((access_on_other(true), access_on(0, false)), STORE_EACH), 3);
}

TEST(unknown_request)
{
	CHECK_EQ(ask(LINES_OFF + 1, 0), EINVAL);
}
