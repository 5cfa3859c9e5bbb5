// SPDX-License-Identifier: GPL-2.0
/* The ring reader, on rings that the test writes in the kernel's stead. */
#include <fcntl.h>

#include "support.h"

static struct perf_counter_mmap_page *page;
static struct perf_counter_ring *ring;
static const struct perf_counter_event_header *record;

static void make_ring(unsigned int flags)
{
	int fd = CHECK_SYS(memfd_create("ring", 0));

	CHECK_SYS(ftruncate(fd, 2 * PAGE_BYTES));
	page = (void *)CHECK_SYS(mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE,
				      MAP_SHARED, fd, 0));
	ring = perf_counter_ring_map(fd, 1, flags, NULL);
	CHECK(ring);
}

static __u64 *word_at(__u64 position)
{
	return (__u64 *)((char *)page + PAGE_BYTES + position % PAGE_BYTES);
}

/* Each word after the header repeats the type. */
static void put_record(__u32 type, __u16 size)
{
	const struct perf_counter_event_header header = { .type = type, .size = size };

	memcpy(word_at(page->data_head), &header, sizeof(header));
	for (unsigned int at = 8; at < size; at += 8)
		*word_at(page->data_head + at) = type;
	__atomic_store_n(&page->data_head, page->data_head + size, __ATOMIC_RELEASE);
}

static void check_whole(void)
{
	for (int word = 1; word < record->size / 8; word++)
		CHECK_EQ(((const __u64 *)record)[word], record->type);
}

TEST(mixed_sizes_cross_the_end)
{
	const char *first = NULL;

	make_ring(0);
	for (int i = 0; i < 2000; i++) {
		__u64 start = page->data_head;
		int size = 8 + 8 * random_below(PAGE_BYTES / 8);
		bool crosses = start % PAGE_BYTES + size > PAGE_BYTES;

		put_record(i, size);
		CHECK_EQ(perf_counter_ring_next(ring, &record), 1);
		CHECK(record->type == (__u32)i && record->size == size);
		check_whole();
		first = first ?: (const char *)record;
		CHECK_EQ((const char *)record != first + start % PAGE_BYTES, crosses);

		CHECK_EQ(page->data_tail, start);
		CHECK_EQ(perf_counter_ring_next(ring, &record), 0);
		CHECK_EQ(page->data_tail, page->data_head);
	}
}

static int refill(const struct perf_counter_event_header *visited, void *count)
{
	put_record(visited->type + 3, 16);
	++*(int *)count;
	return visited->type == 4 ? 42 : 0;
}

TEST(drain_ends_and_can_be_stopped)
{
	int count = 0;

	make_ring(0);
	for (int i = 0; i < 3; i++)
		put_record(i, 16);
	CHECK_EQ(perf_counter_ring_drain(ring, refill, &count), 0);
	CHECK_EQ(count, 3);
	CHECK_EQ(perf_counter_ring_drain(ring, refill, &count), 42);
	CHECK_EQ(page->data_tail, 5 * 16);
}

TEST(other_descriptors_are_refused)
{
	const int fds[] = {
		memfd_create("empty", 0), open("/dev/zero", O_RDWR), open(SELF, O_RDONLY), -1,
	};
	struct perf_counter_error error;

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		CHECK(!perf_counter_ring_map(fds[i], 1, PERF_COUNTER_OVERWRITE, &error));
		CHECK(errno == EBADF && strstr(error.message, "not a counter"));
	}
}

TEST(rubbish_is_dropped)
{
	static const __u16 sizes[] = { 0, 12, 32, 65528 };

	make_ring(0);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		put_record(1, 24);
		memcpy((char *)word_at(page->data_head - 24) + 6, &sizes[i], 2);
		CHECK_EQ(perf_counter_ring_next(ring, &record), -EBADMSG);
		put_record(2, 16);
		CHECK_EQ(perf_counter_ring_next(ring, &record), 1);
		CHECK_EQ(record->type, 2);
	}
	page->data_head += 2 * PAGE_BYTES + 1;
	CHECK_EQ(perf_counter_ring_next(ring, &record), -EBADMSG);
}

#define RACED_RECORDS	20000
#define RACED_SIZE	1000

static void *overwrite(void *unused)
{
	for (int i = 1; i <= RACED_RECORDS; i++) {
		if (page->data_head + RACED_SIZE - page->data_tail > PAGE_BYTES)
			__atomic_fetch_add(&page->data_tail, RACED_SIZE, __ATOMIC_SEQ_CST);
		put_record(i, RACED_SIZE);
	}
	return unused;
}

TEST(overwritten_while_read)
{
	__u32 last = 0, taken = 0;
	pthread_t writer;

	make_ring(PERF_COUNTER_OVERWRITE);
	CHECK(!pthread_create(&writer, NULL, overwrite, NULL));
	while (last < RACED_RECORDS) {
		int result = perf_counter_ring_next(ring, &record);

		CHECK_GE(result, 0);
		if (!result)
			continue;
		check_whole();
		CHECK_GT(record->type, last);
		last = record->type;
		taken++;
	}
	CHECK_EQ(perf_counter_ring_overwritten(ring), (RACED_RECORDS - taken) * RACED_SIZE);
}

TEST(decode)
{
	const __u64 all = 2 * PERF_COUNTER_RECORD_CALLCHAIN - 1;
	struct {
		struct perf_counter_event_header header;
		__u64 words[11];
	} full = {
		{ PERF_COUNTER_EVENT_SAMPLE, PERF_COUNTER_FLAG_USER, sizeof(full) },
		{ 10, 12ULL << 32 | 11, 13, 14, 15, 16, 2, 17, 18, 1, 19 },
	};
	struct perf_counter_sample s;

	CHECK_EQ(perf_counter_sample_decode(&full.header, all, &s), 0);
	CHECK(s.ip == 10 && s.pid == 11 && s.tid == 12 && s.time == 13 && s.cpu == 14);
	CHECK(s.period == 15 && s.addr == 16 && s.flags == PERF_COUNTER_FLAG_USER);
	CHECK(s.nr_counts == 2 && s.counts[1] == 18 && s.nr_frames == 1 && s.frames[0] == 19);

	CHECK_EQ(perf_counter_sample_decode(&full.header, all | 1ULL << 40, &s), -EINVAL);
	CHECK_EQ(perf_counter_sample_decode(&full.header, PERF_COUNTER_RECORD_IP, &s), -EBADMSG);
	for (full.header.size = 0; full.header.size < sizeof(full); full.header.size++)
		CHECK_EQ(perf_counter_sample_decode(&full.header, all, &s), -EBADMSG);
	full.words[6] = ~0ULL;
	CHECK_EQ(perf_counter_sample_decode(&full.header, all, &s), -EBADMSG);
	full.header.type = PERF_COUNTER_EVENT_LOST;
	CHECK_EQ(perf_counter_sample_decode(&full.header, all, &s), -ENOMSG);
}

TEST(decode_finds_the_id_first)
{
	const __u64 fields = PERF_COUNTER_RECORD_ID | PERF_COUNTER_RECORD_IP |
			     PERF_COUNTER_RECORD_USER_STACK;
	const struct {
		struct perf_counter_event_header header;
		__u64 words[2];
	} full = { { PERF_COUNTER_EVENT_SAMPLE, 0, sizeof(full) }, { 7, 8 } };
	struct perf_counter_sample sample;

	CHECK_EQ(perf_counter_sample_decode(&full.header, fields, &sample), 0);
	CHECK(sample.id == 7 && sample.ip == 8);
}

TEST(decode_finds_the_waker_before_the_chain)
{
	const __u64 fields = PERF_COUNTER_RECORD_ADDR | PERF_COUNTER_RECORD_WAKER |
			     PERF_COUNTER_RECORD_CALLCHAIN;
	const struct {
		struct perf_counter_event_header header;
		__u64 addr;
		__u32 pid, tid;
		__u64 nr, frame;
	} full = { { PERF_COUNTER_EVENT_SAMPLE, 0, sizeof(full) }, 5, 6, 7, 1, 8 };
	struct perf_counter_sample sample;

	CHECK_EQ(perf_counter_sample_decode(&full.header, fields, &sample), 0);
	CHECK(sample.waker_pid == 6 && sample.waker_tid == 7 && sample.frames[0] == 8);
}

#define MEMORY_START	0x70000000
#define MEMORY_SIZE	(64 << 10)
#define BLOCK_SIZE	256

/* Sends the blocks of a range that the reader lacks, as the kernel does. */
static void send_changes(struct perf_counter_stack_image *image, const char *memory,
			 const bool *is_known, __u64 start, __u64 end)
{
	__u64 room[sizeof(struct perf_counter_stack_event) / 8 + BLOCK_SIZE / 8];
	struct perf_counter_stack_event *piece = (void *)room;

	piece->header = (struct perf_counter_event_header){
		.type = PERF_COUNTER_EVENT_USER_STACK, .size = sizeof(room),
	};
	for (piece->address = start; piece->address < end; piece->address += BLOCK_SIZE) {
		memcpy(piece->data, memory + (piece->address - MEMORY_START), BLOCK_SIZE);
		if (!is_known[(piece->address - MEMORY_START) / BLOCK_SIZE])
			CHECK_EQ(perf_counter_stack_image_write(image, piece), 0);
	}
}

TEST(a_longer_state_has_a_third_stack)
{
	struct perf_counter_stack_image *image = perf_counter_stack_image_new();
	struct {
		struct perf_counter_state_event state;
		struct perf_counter_stack_range third;
	} record = {
		{ .header = { .type = PERF_COUNTER_EVENT_USER_STATE, .size = sizeof(record) } },
		{ MEMORY_START, MEMORY_START + BLOCK_SIZE },
	};
	static bool is_known[MEMORY_SIZE / BLOCK_SIZE];
	static char memory[MEMORY_SIZE] = "third";
	struct perf_counter_stack stacks[3];

	send_changes(image, memory, is_known, record.third.start, record.third.end);
	CHECK_EQ(perf_counter_stack_image_read_all(image, &record.state, stacks), 0);
	CHECK_EQ(stacks[2].size, BLOCK_SIZE);
	CHECK(!memcmp(stacks[2].bytes, memory, BLOCK_SIZE));

	record.state.header.size = sizeof(record.state);
	CHECK_EQ(perf_counter_stack_image_read_all(image, &record.state, stacks), 0);
	CHECK_EQ(stacks[2].size, 0);
	perf_counter_stack_image_free(image);
}

/* The two ranges grow, shrink, move, overlap and change places. */
TEST(an_image_follows_the_stacks)
{
	struct perf_counter_stack_image *image = perf_counter_stack_image_new();
	struct perf_counter_state_event state = {
		.header = { .type = PERF_COUNTER_EVENT_USER_STATE, .size = sizeof(state) },
	};
	static bool is_known[MEMORY_SIZE / BLOCK_SIZE];
	struct perf_counter_stack stacks[2];
	static char memory[MEMORY_SIZE];

	for (int round = 0; round < 2000; round++) {
		for (int i = 0; i < 20; i++) {
			size_t at = random_below(MEMORY_SIZE);

			memory[at]++;
			is_known[at / BLOCK_SIZE] = false;
		}
		for (int i = 0; i < 2; i++) {
			size_t first = random_below(ARRAY_SIZE(is_known));
			size_t nr = random_below(ARRAY_SIZE(is_known) - first) >> random_below(4);

			state.stacks[i].start = MEMORY_START + first * BLOCK_SIZE;
			state.stacks[i].end = state.stacks[i].start + nr * BLOCK_SIZE;
			send_changes(image, memory, is_known, state.stacks[i].start,
				     state.stacks[i].end);
		}

		CHECK_EQ(perf_counter_stack_image_read(image, &state, stacks), 0);
		memset(is_known, false, sizeof(is_known));
		for (int i = 0; i < 2; i++) {
			size_t at = state.stacks[i].start - MEMORY_START;

			CHECK_EQ(stacks[i].start, state.stacks[i].start);
			CHECK_EQ(stacks[i].start + stacks[i].size, state.stacks[i].end);
			CHECK(!stacks[i].size ||
			      !memcmp(stacks[i].bytes, memory + at, stacks[i].size));
			memset(is_known + at / BLOCK_SIZE, true, stacks[i].size / BLOCK_SIZE);
		}
	}

	state.stacks[0].end = state.stacks[0].start - 8;
	CHECK_EQ(perf_counter_stack_image_read(image, &state, stacks), -EBADMSG);
	CHECK_EQ(perf_counter_stack_image_write(image, (void *)&state), -ENOMSG);
	perf_counter_stack_image_free(image);
}
