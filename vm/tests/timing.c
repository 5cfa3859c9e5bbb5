// SPDX-License-Identifier: GPL-2.0
/* The timing model by itself, on loops whose time follows from its constants. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "../qemu/timing/kernel.h"
#include "test.h"

#define LAPS		1000
#define CODE		0x400000
#define DATA		0x10000000
#define STACK		0x7ffffffff000
#define MIB		(1 << 20)

enum { A = REG_INTEGER, B, C, D };

#define COMPUTE(what, to, from)	{ .class = what, .bytes = 4, .reads = { from }, .writes = { to } }
#define ACCESS(what, to, from, at, size, stores)					\
	{ .class = what, .bytes = 4, .reads = { from }, .writes = { to }, .base = at,	\
	  .nr_accesses = 1, .accesses = { { size, stores } } }
#define LOAD(to, at, size)	ACCESS(CLASS_MOVE, to, REG_NONE, at, size, false)
#define STORE(from, size)	ACCESS(CLASS_MOVE, REG_NONE, from, REG_NONE, size, true)

#define BLOCK(...)								\
	timing_make_block((struct timing_insn[]){ __VA_ARGS__ },		\
			  ARRAY_SIZE(((struct timing_insn[]){ __VA_ARGS__ })))

static struct timing_machine *machine;
static struct timing_cpu *cpu, *other_cpu;

/* The guest's memory, which holds only page tables */
static uint64_t frames[16][512];

static void read_memory(uint64_t address, void *bytes, size_t size)
{
	memcpy(bytes, (char *)frames + address, size);
}

/* Let @on run the process whose top table is in this @frame. */
static void resume(struct timing_cpu *on, int frame, int64_t result)
{
	timing_return(on, &(struct timing_thread){ .root = frame * PAGE_BYTES, .stack = STACK },
		      result);
}

static void start_machine(void)
{
	machine = timing_new_machine();
	cpu = timing_add_cpu(machine);
	other_cpu = timing_add_cpu(machine);
	resume(cpu, 0, 0);
	resume(other_cpu, 0, 0);
}

/* All accesses of the block go to @address. */
static void play(struct timing_cpu *on, struct timing_block *block, uint64_t address,
		 uint64_t outcome)
{
	static struct timing_trace trace = { .address = CODE };

	trace.block = block;
	for (int i = 0; i < block->whole.accesses; i++)
		trace.accesses[i] = address;
	timing_play(&on->core, &trace, outcome);
}

/* Return the cycles of a hundred laps, once the loop is warm. */
static uint64_t time_loop(struct timing_block *block)
{
	uint64_t start = 0;

	start_machine();
	for (int lap = 0; lap < 2 * LAPS; lap++) {
		if (lap == LAPS)
			start = cpu->core.retired;
		play(cpu, block, DATA, true);
	}
	return (cpu->core.retired - start) * 100 / TICKS(LAPS);
}

enum order { IN_ORDER, SCATTERED };

/* Use each line of @bytes, a power of two, once. Return the cycles for each line, rounded. */
static uint64_t walk(struct timing_block *block, uint64_t bytes, enum order order)
{
	uint64_t start = cpu->core.retired, lines = bytes / LINE_BYTES;

	memset(block->costs, 0, sizeof(block->costs));
	for (uint64_t i = 0; i < lines; i++) {
		uint64_t line = order == IN_ORDER ? i : i * (i + 1) / 2 * 2654435761 % lines;

		play(cpu, block, DATA + line * LINE_BYTES, true);
	}
	return (cpu->core.retired - start + TICKS(lines) / 2) / TICKS(lines);
}

static uint64_t walk_again(struct timing_block *block, uint64_t bytes)
{
	start_machine();
	walk(block, bytes, SCATTERED);
	return walk(block, bytes, SCATTERED);
}

TEST(a_chain_takes_its_latencies_and_independent_work_its_ports)
{
	struct timing_insn a = COMPUTE(CLASS_MULTIPLY, A, A), b = COMPUTE(CLASS_MULTIPLY, B, B);
	struct timing_insn c = COMPUTE(CLASS_MULTIPLY, C, C), d = COMPUTE(CLASS_MULTIPLY, D, D);
	struct timing_insn nop = { .class = CLASS_MOVE, .bytes = 1 };

	CHECK_EQ(time_loop(BLOCK(a, a, a, a)), 4 * 300);
	CHECK_EQ(time_loop(BLOCK(a, b, c, d)), 4 * 100);
	CHECK_EQ(time_loop(BLOCK(nop, nop, nop, nop, nop, nop, nop, nop, nop, nop, nop, nop)),
		 12 * 100 / ISSUE_WIDTH);
}

/* B takes A before its last multiplication, and gives it back. */
TEST(a_value_that_is_read_midway_is_not_delayed)
{
	CHECK_EQ(time_loop(BLOCK(COMPUTE(CLASS_MULTIPLY, A, B), COMPUTE(CLASS_SIMPLE, B, A),
				 COMPUTE(CLASS_MULTIPLY, A, A))), 400);
}

TEST(divisions_queue_for_the_divider)
{
	CHECK_EQ(time_loop(BLOCK(COMPUTE(CLASS_DIVIDE_64, A, A))), 1500);
	CHECK_EQ(time_loop(BLOCK(COMPUTE(CLASS_DIVIDE_64, A, B))), 1000);
}

TEST(atomics_do_not_overlap)
{
	CHECK_EQ(time_loop(BLOCK(ACCESS(CLASS_ATOMIC, A, B, REG_NONE, 8, false))),
		 100 * ATOMIC_CYCLES);
}

TEST(a_store_is_forwarded_only_if_it_covers_the_load)
{
	CHECK_EQ(time_loop(BLOCK(STORE(A, 8), LOAD(A, REG_NONE, 8))), 100 * FORWARD_WORD_CYCLES);
	CHECK_EQ(time_loop(BLOCK(STORE(A, 2), LOAD(A, REG_NONE, 1))), 100 * FORWARD_BYTE_CYCLES);
	CHECK_EQ(time_loop(BLOCK(STORE(A, 1), LOAD(A, REG_NONE, 8))),
		 100 * (FORWARD_BYTE_CYCLES + FAILED_FORWARD_CYCLES));
}

TEST(a_list_waits_for_each_level)
{
	struct timing_block *chase = BLOCK(LOAD(A, A, 8));

	CHECK_EQ(walk_again(chase, L1_BYTES), L1_CYCLES);
	CHECK_EQ(walk_again(chase, TLB1_ENTRIES * PAGE_BYTES), L2_CYCLES);
	/* By chance, a few lines have their page at hand or look like a stream. */
	CHECK_RANGE(walk_again(chase, TLB2_ENTRIES * PAGE_BYTES), LL_CYCLES + TLB2_CYCLES - 1,
		    LL_CYCLES + TLB2_CYCLES);
	CHECK_EQ(chase->costs[TIMING_TLB_MISSES], 0);
	CHECK_GE(walk_again(chase, 2 * LL_BYTES), MEMORY_CYCLES + PAGE_WALK_CYCLES);
	CHECK_EQ(chase->costs[TIMING_LL_MISSES], 2 * LL_BYTES / LINE_BYTES);
}

TEST(independent_misses_overlap)
{
	CHECK_EQ(walk_again(BLOCK(LOAD(A, B, 8)), TLB2_ENTRIES * PAGE_BYTES),
		 (LL_CYCLES + TLB2_CYCLES + MISSES_IN_FLIGHT / 2) / MISSES_IN_FLIGHT);
}

TEST(a_stream_is_prefetched)
{
	struct timing_block *chase = BLOCK(LOAD(A, A, 8));

	start_machine();
	CHECK_EQ(walk(chase, 4 * MIB, IN_ORDER), MEMORY_STREAM_CYCLES);
	CHECK_EQ(cpu->core.memory.events[EVENT_LL_MISSES + TIMING_LOAD], 4 * MIB / LINE_BYTES);
	CHECK_LE(chase->costs[TIMING_UNPREFETCHED], 4);
}

TEST(patterns_are_learnt_and_coins_are_not)
{
	struct timing_block *loop = BLOCK({ .class = CLASS_JUMP_IF, .bytes = 2 });
	struct timing_block *dispatch = BLOCK({ .class = CLASS_JUMP_INDIRECT, .bytes = 2 });
	uint64_t bits = 1;

	start_machine();
	for (int i = 0; i < 30 * LAPS; i++)
		play(cpu, loop, 0, i % 30 != 0);
	CHECK_LE(loop->costs[TIMING_MISPREDICTIONS], 10);
	for (int i = 0; i < 7 * LAPS; i++)
		play(cpu, dispatch, 0, CODE + i % 7 * 100);
	CHECK_LE(dispatch->costs[TIMING_MISPREDICTIONS], 50);
	for (int i = 0; i < 10 * LAPS; i++) {
		bits = bits * 6364136223846793005 + 1;
		play(cpu, loop, 0, bits >> 63);
	}
	CHECK_RANGE(loop->costs[TIMING_MISPREDICTIONS], 4700, 5300);
}

TEST(a_line_moves_only_if_it_is_written)
{
	struct timing_block *read = BLOCK(LOAD(A, B, 8)), *write = BLOCK(STORE(A, 8));

	start_machine();
	for (int lap = 0; lap < LAPS; lap++) {
		play(lap % 2 ? cpu : other_cpu, read, DATA, true);
		play(lap % 2 ? cpu : other_cpu, write, DATA + LINE_BYTES + lap % 2 * 8, true);
	}
	CHECK_EQ(read->costs[TIMING_TRANSFERS], 0);
	CHECK_EQ(write->costs[TIMING_TRANSFERS], LAPS - 1);
}

TEST(processes_share_no_lines)
{
	struct timing_block *read = BLOCK(LOAD(A, B, 8));

	start_machine();
	for (int lap = 0; lap < LAPS; lap++) {
		resume(cpu, lap % 3, 0);
		play(cpu, read, DATA, true);
	}
	/* A line of code and a line of data for each */
	CHECK_EQ(read->costs[TIMING_LL_MISSES], 3 * 2);
}

static void enter(struct timing_block *block, int number, uint64_t first, uint64_t second)
{
	struct timing_call call = { .number = number, .arguments = { first, second } };

	call.stack = STACK;
	timing_enter_syscall(cpu, block, &call);
}

TEST(a_call_pays_for_its_bytes_wherever_it_returns)
{
	struct timing_block *block = BLOCK({ .class = CLASS_JUMP, .bytes = 2 });
	const struct timing_syscall *read = timing_find_syscall(SYS_read, false);

	start_machine();
	enter(block, SYS_read, 0, 0);
	resume(cpu, 0, -EAGAIN);
	enter(block, SYS_read, 0, 0);
	other_cpu->has_halted = true;
	machine->idle_ns = 77;
	resume(other_cpu, 0, 4000);

	CHECK(!strcmp(block->calls->syscall->name, "read"));
	CHECK(timing_find_syscall(3, true) == read);
	CHECK_EQ(block->calls->count, 2);
	CHECK_EQ(block->costs[TIMING_IDLE_NS], 77);
	CHECK_EQ(block->costs[TIMING_KERNEL_TICKS],
		 TICKS(2 * (SYSCALL_CYCLES + read->cycles) + 4000 / READ_BYTES_PER_CYCLE +
		       SWITCH_CYCLES));
}

TEST(only_the_writes_to_a_synchronous_file_wait)
{
	struct timing_block *block = BLOCK({ .class = CLASS_JUMP, .bytes = 2 });
	static const int calls[][4] = {
		/* The number, two arguments and the result */
		{ SYS_open, 0, O_SYNC, 3 }, { SYS_write, 3, 0, 1 }, { SYS_write, 1, 0, 1 },
		{ SYS_close, 3, 0, 0 }, { SYS_open, 0, 0, 3 }, { SYS_write, 3, 0, 1 },
	};

	start_machine();
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		enter(block, calls[i][0], calls[i][1], calls[i][2]);
		resume(cpu, 0, calls[i][3]);
	}
	CHECK_EQ(cpu->waited, TICKS(SYNC_CYCLES));
}

/* Four tables from frame @top on map 10 written pages from frame @first on, and one clean page. */
static void make_space(int top, int first)
{
	const int present_user = 0x05, dirty = 0x40;

	frames[top][255] = (top + 1) * PAGE_BYTES | present_user;
	frames[top + 1][0] = (top + 2) * PAGE_BYTES | present_user;
	frames[top + 2][0] = (top + 3) * PAGE_BYTES | present_user;
	for (int i = 0; i <= 10; i++)
		frames[top + 3][i] = (first + i) * PAGE_BYTES | present_user | (i < 10 ? dirty : 0);
	machine->spaces.pages += 10;
	resume(cpu, top, 0);
}

TEST(the_peak_is_of_all_living_processes_and_counts_a_page_once)
{
	machine = timing_new_machine();
	machine->spaces = (struct timing_spaces){ .read_memory = read_memory, .levels = 4 };
	cpu = timing_add_cpu(machine);
	make_space(0, 100);
	make_space(4, 107);
	timing_update_peak(&machine->spaces);
	CHECK_EQ(machine->spaces.peak_pages, 17);

	/* The second ends, and its tables are used again by a third. */
	frames[4][255] = 0;
	timing_forget_ended_spaces(&machine->spaces);
	make_space(4, 200);
	timing_update_peak(&machine->spaces);
	CHECK_EQ(cpu->space, 3);
	CHECK_EQ(machine->spaces.peak_pages, 20);
}
