// SPDX-License-Identifier: GPL-2.0
/* User stacks: the image that a reader builds from the records is the thread's memory. */
#include "records.h"
#include "test.h"

#define IMAGE_BYTES	(512 << 10)
#define FRAME_WORDS	60
#define MAX_DEPTH	300		/* past what one record can hold, in either width */
#define RING_PAGES	128

#ifdef __x86_64__
enum { SP = 7, IP = 16, WIDTH_FLAG = 0 };
#else
enum { SP = 4, IP = 8, WIDTH_FLAG = PERF_COUNTER_FLAG_32BIT };
#endif

/* Of the memory below @top, where the test's own frames are. */
static struct image {
	unsigned long top;
	char bytes[IMAGE_BYTES];
} images[2];

static struct ring *ring;
static enum source source;
static struct perf_counter_state_event state;
static __u64 sampled_ip;
static size_t bytes_sent;

static char *in_image(struct image *image, __u64 address)
{
	__u64 below = image->top - address;

	return below - 1 < IMAGE_BYTES ? image->bytes + IMAGE_BYTES - below : NULL;
}

static void write_images(const struct perf_counter_stack_event *record)
{
	for (struct image *image = images; image < images + ARRAY_SIZE(images); image++) {
		for (size_t i = 0; i < record->header.size - sizeof(*record); i++) {
			char *byte = in_image(image, record->address + i);

			if (byte)
				*byte = record->data[i];
		}
	}
}

/* A reader may drop what lies outside the ranges, so this one does. */
static void drop_the_rest(void)
{
	for (struct image *image = images; image < images + ARRAY_SIZE(images); image++) {
		static char kept[IMAGE_BYTES];

		memcpy(kept, image->bytes, IMAGE_BYTES);
		memset(image->bytes, 0x5a, IMAGE_BYTES);
		for (size_t i = 0; i < ARRAY_SIZE(state.stacks); i++) {
			char *from = in_image(image, state.stacks[i].start);
			char *to = in_image(image, state.stacks[i].end);

			if (!to)
				to = image->bytes + IMAGE_BYTES;
			if (from)
				memcpy(from, kept + (from - image->bytes), to - from);
		}
	}
}

/* Returns whether the last sample got its state. */
static bool read_records(void)
{
	bool complete = false;

	while (next_record(ring)) {
		const union record *record = &ring->record;

		if (record->header.type == RECORD(SAMPLE)) {
			CHECK(record->header.flags & PERF_COUNTER_FLAG_STATE_FOLLOWS);
			sampled_ip = ring->sample.ip;
			complete = false;
		} else if (record->header.type == RECORD(USER_STACK)) {
			CHECK_EQ(record->stack.tid, gettid());
			write_images(&record->stack);
			bytes_sent += record->header.size - sizeof(record->stack);
		} else if (record->header.type == RECORD(USER_STATE)) {
			state = record->state;
			CHECK_EQ(state.pid, getpid());
			CHECK_EQ(state.tid, gettid());
			CHECK_EQ(state.header.flags & PERF_COUNTER_FLAG_32BIT, WIDTH_FLAG);
			drop_the_rest();
			complete = true;
		}
	}
	return complete;
}

static void start(enum source by, void *top, __u32 stack_size, size_t pages)
{
	source = by;
	images[0].top = (unsigned long)top;
	ring = open_own_ring(SOURCE(.record_type = REC(IP) | REC(TID) | REC(USER_STACK),
				    .stack_size = stack_size, .disabled = 1), pages);
}

static noinline void take_sample(void)
{
	/* A whole period, so that the sample falls in the loop. */
	__u64 period = source == BY_TRACEPOINT ? 1 : SOURCE_PERIOD;

	control_arg(ring->fd, PERIOD, &period);
	control(ring->fd, ENABLE);
	overflow(1);
	control(ring->fd, DISABLE);
}

/* Nothing above @from has changed since the sample. */
static void check_image(int nth, int range, const void *from)
{
	unsigned long address = (unsigned long)from, end = images[nth].top;

	if (end > state.stacks[range].end)
		end = state.stacks[range].end;
	CHECK_LE(state.stacks[range].start, address);
	CHECK_LT(address, end);
	for (; address < end; address++)
		if (*in_image(&images[nth], address) != *(char *)address)
			FAIL("wrong %lu bytes below the top", images[nth].top - address);
}

static noinline void sample_and_check(const void *from)
{
	take_sample();
	CHECK(read_records());
	CHECK_RANGE((unsigned long)from - state.regs[SP], 1, PAGE_BYTES);
	CHECK_LE(state.stacks[0].start, state.regs[SP]);
	check_image(0, 0, from);
}

static volatile unsigned long *frames[MAX_DEPTH + 1];

/* The frames at each depth hold the same each time, but for what @bottom changes. */
static noinline void descend(int depth, int last, void (*bottom)(int depth))
{
	volatile unsigned long words[FRAME_WORDS];

	for (int i = 0; i < FRAME_WORDS; i++)
		words[i] = depth << 8 | i;
	frames[depth] = words;
	if (depth < last)
		descend(depth + 1, last, bottom);
	else
		bottom(depth);
	frames[depth] = NULL;
}

static void check_whole(int depth)
{
	sample_and_check((void *)frames[depth]);
	CHECK_GE(state.stacks[0].end, images[0].top);
	CHECK_EQ(state.stacks[1].start, state.stacks[1].end);
	CHECK(!(state.header.flags & PERF_COUNTER_FLAG_CUT));
}

TEST_SOURCES(registers_and_a_deep_stack)
{
	start(source, __builtin_frame_address(0), PERF_COUNTER_MAX_STACK_SIZE, RING_PAGES);
	descend(0, MAX_DEPTH, check_whole);
	if (source == BY_TRACEPOINT) {
		CHECK(is_kernel_address(sampled_ip) && !is_kernel_address(state.regs[IP]));
	} else {
		CHECK(lies_in(sampled_ip, spin_loop, spin_loop_end));
		CHECK_EQ(state.regs[IP], sampled_ip);
	}
}

/* One bit, anywhere, and two words that trade places, which a sum would miss. */
static void change_and_check(int depth)
{
	volatile unsigned long *frame = frames[random_below(depth + 1)];
	unsigned long first = frame[0];

	check_whole(depth);
	frames[random_below(depth + 1)][random_below(FRAME_WORDS)] ^= 1UL << random_below(32);
	check_whole(depth);
	frame[0] = frame[1];
	frame[1] = first;
	check_whole(depth);
}

TEST_ONE_SOURCE(image_follows_every_change)
{
	start(source, __builtin_frame_address(0), PERF_COUNTER_MAX_STACK_SIZE, RING_PAGES);
	for (int i = 0; i < 6; i++)
		descend(0, random_below(60), change_and_check);
}

/* What did not reach the reader must not be left out as known. */
static void overfill_and_check(int depth)
{
	for (int round = 0; round < 8; round++) {
		for (int i = 0; i < (depth + 1) * FRAME_WORDS; i++)
			frames[i / FRAME_WORDS][i % FRAME_WORDS]++;
		take_sample();
	}
	CHECK_GT(total_lost(ring) + ring->page->lost_other, 0);
	read_records();
	check_whole(depth);
}

TEST_ONE_SOURCE(image_is_right_after_a_full_ring)
{
	start(source, __builtin_frame_address(0), PERF_COUNTER_MAX_STACK_SIZE, 16);
	descend(0, 15000 / sizeof(long[FRAME_WORDS]), overfill_and_check);
}

static void check_cut(int depth)
{
	sample_and_check((void *)frames[depth]);
	CHECK(state.header.flags & PERF_COUNTER_FLAG_CUT);
	CHECK_RANGE(state.stacks[0].end - state.stacks[0].start, PAGE_BYTES, 2 * PAGE_BYTES);
}

TEST_ONE_SOURCE(stack_size_cuts)
{
	start(source, __builtin_frame_address(0), 2 * PAGE_BYTES, RING_PAGES);
	descend(0, 100, check_cut);
	descend(0, 90, check_cut);
	descend(0, 95, check_cut);
}

static void check_both_stacks(int sig __maybe_unused)
{
	volatile long here = 12345;

	take_sample();
	CHECK(read_records());
	check_image(1, 0, (void *)&here);
	check_image(0, 1, (void *)frames[10]);
	CHECK_GE(state.stacks[1].end, images[0].top);
}

static void raise_signal(int depth __maybe_unused)
{
	CHECK_SYS(raise(SIGUSR1));
}

TEST_ONE_SOURCE(handler_on_a_stack_of_its_own)
{
	const struct sigaction action = { .sa_handler = check_both_stacks, .sa_flags = SA_ONSTACK };
	const stack_t stack = { .ss_sp = shared_memory(1 << 16), .ss_size = 1 << 16 };

	CHECK_SYS(sigaltstack(&stack, NULL));
	CHECK_SYS(sigaction(SIGUSR1, &action, NULL));
	images[1].top = (unsigned long)stack.ss_sp + stack.ss_size;
	start(source, __builtin_frame_address(0), PERF_COUNTER_MAX_STACK_SIZE, RING_PAGES);
	descend(0, 10, raise_signal);
	descend(0, 10, check_whole);
}

static struct ring *rings_of_cpus[2];

/* Returns how many bytes of the stack have come. */
static size_t sample_on_cpu(int cpu, int depth)
{
	pin_to_cpu(cpu);
	ring = rings_of_cpus[cpu];
	bytes_sent = 0;
	check_whole(depth);
	return bytes_sent;
}

/* The reader has one image for both rings, so that of the first is outdated by the second. */
static void move_and_check(int depth)
{
	const size_t size = depth * sizeof(long[FRAME_WORDS]);

	CHECK_GE(sample_on_cpu(0, depth), size);
	frames[depth / 2][0]++;
	CHECK_LT(sample_on_cpu(0, depth), size / 4);
	frames[depth / 2][0]++;
	sample_on_cpu(1, depth);
	frames[depth / 2][0]--;
	sample_on_cpu(0, depth);
}

TEST_IF(counters_of_cpus_send_what_has_changed, has_cpus(2) && compares_stacks())
{
	source = BY_TRACEPOINT;
	images[0].top = (unsigned long)__builtin_frame_address(0);
	for (int cpu = 0; cpu < 2; cpu++)
		rings_of_cpus[cpu] =
			open_ring(SOURCE(.record_type = REC(IP) | REC(TID) | REC(USER_STACK),
					 .stack_size = PERF_COUNTER_MAX_STACK_SIZE, .disabled = 1),
				  -1, cpu, RING_PAGES);
	descend(0, 100, move_and_check);
}
