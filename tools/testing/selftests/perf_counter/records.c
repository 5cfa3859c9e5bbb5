// SPDX-License-Identifier: GPL-2.0
/* Reading rings, causing overflows and taking notifications; see records.h. */
#include "records.h"

#define WORD	sizeof(__u64)

struct ring *attach_ring(int fd, __u64 record_type, size_t pages, int prot)
{
	struct ring *ring = (void *)CHECK_SYS(mmap(NULL, sizeof(*ring), READ_WRITE,
						   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	/* So that reading records causes no page fault. */
	memset(ring, 0, offsetof(struct ring, record) + USUAL_RECORD);
	ring->fd = fd;
	ring->page = map_counter(fd, pages, prot);
	ring->size = pages * PAGE_BYTES;
	ring->overwrites = !(prot & PROT_WRITE);
	ring->record_type = record_type;
	ring->tail = READ_ONCE(ring->page->data_tail);
	CHECK_EQ(ring->page->data_size, ring->size);
	return ring;
}

struct ring *open_ring(const struct perf_counter_hw_event *event, pid_t pid, int cpu,
		       size_t pages)
{
	struct perf_counter_hw_event off = *event;
	struct ring *ring;

	/* An overflow that came before the ring would be neither a sample nor lost. */
	off.disabled = 1;
	ring = attach_ring(open_counter(&off, pid, cpu, -1), event->record_type, pages, READ_WRITE);
	if (!event->disabled)
		control(ring->fd, ENABLE);
	return ring;
}

void close_ring(struct ring *ring)
{
	CHECK_SYS(munmap(ring->page, PAGE_BYTES + ring->size));
	CHECK_SYS(close(ring->fd));
	CHECK_SYS(munmap(ring, sizeof(*ring)));
}

static void parse_sample(struct ring *ring)
{
	const union record *record = &ring->record;
	const __u64 *word = record->words + 1;
	struct sample *sample = &ring->sample;
	__u64 type = ring->record_type;

	*sample = (struct sample){ .flags = record->header.flags };
	if (type & REC(USER_STACK))
		sample->flags &= ~PERF_COUNTER_FLAG_STATE_FOLLOWS;
	CHECK((sample->flags & ~PERF_COUNTER_FLAGS_OF_WAIT) == PERF_COUNTER_FLAG_USER ||
	      (sample->flags & ~PERF_COUNTER_FLAGS_OF_WAIT) == PERF_COUNTER_FLAG_KERNEL);

	if (type & REC(ID))
		sample->id = *word++;
	if (type & REC(IP))
		sample->ip = *word++;
	if (type & REC(TID)) {
		sample->pid = *word;
		sample->tid = *word++ >> 32;
	}
	if (type & REC(TIME))
		sample->time = *word++;
	if (type & REC(CPU)) {
		CHECK(*word < CPU_SETSIZE);
		sample->cpu = *word++;
	}
	if (type & REC(PERIOD))
		sample->period = *word++;
	if (type & REC(ADDR))
		sample->addr = *word++;
	if (type & REC(WAKER)) {
		sample->waker_pid = *word;
		sample->waker_tid = *word++ >> 32;
	}
	if (type & REC(CGROUP))
		sample->cgroup = *word++;
	if (type & REC(GROUP)) {
		CHECK_RANGE(*word, 1, PERF_COUNTER_MAX_MEMBERS);
		sample->nr_counts = *word++;
		sample->counts = word;
		word += sample->nr_counts;
	}
	if (type & REC(CALLCHAIN)) {
		CHECK_RANGE(*word, 0, PERF_COUNTER_MAX_FRAMES + 2);
		sample->nr_ips = *word++;
		sample->ips = word;
		word += sample->nr_ips;
	}
	CHECK_EQ(record->header.size, (word - record->words) * WORD);
}

static void parse_record(struct ring *ring)
{
	const union record *record = &ring->record;
	size_t size = record->header.size;

	switch (record->header.type) {
	case RECORD(SAMPLE):
		parse_sample(ring);
		break;
	case RECORD(LOST):
		CHECK_EQ(size, sizeof(record->lost));
		CHECK(record->lost.lost || record->lost.lost_other);
		ring->reported_lost += record->lost.lost;
		ring->reported_lost_other += record->lost.lost_other;
		break;
	case RECORD(COMM):
		CHECK_EQ(size, sizeof(record->comm));
		CHECK(memchr(record->comm.comm, 0, sizeof(record->comm.comm)));
		break;
	case RECORD(MMAP):
		CHECK_GT(size, sizeof(record->mmap));
		CHECK(memchr(record->mmap.filename, 0, size - sizeof(record->mmap)));
		break;
	case RECORD(CGROUP):
		CHECK_GT(size, sizeof(record->cgroup));
		CHECK(memchr(record->cgroup.name, 0, size - sizeof(record->cgroup)));
		break;
	case RECORD(FORK):
	case RECORD(EXIT):
		CHECK_EQ(size, sizeof(record->task));
		break;
	case RECORD(THROTTLE):
	case RECORD(UNTHROTTLE):
		CHECK_EQ(size, sizeof(record->throttle));
		CHECK_EQ(record->throttle.__reserved, 0);
		break;
	case RECORD(USER_STACK):
		CHECK_GT(size, sizeof(record->stack));
		break;
	case RECORD(USER_STATE):
		CHECK_EQ(size, sizeof(record->state));
		break;
	default:
		FAIL("a record of type %u ends at %llu", record->header.type, ring->tail);
	}
	ring->seen[record->header.type]++;
}

/* Copy the record at the tail. Its size is checked later, once it is known to be whole. */
static void copy_record(struct ring *ring)
{
	const char *data = (const char *)ring->page + PAGE_BYTES;
	size_t at = ring->tail & (ring->size - 1), size, first;

	memcpy(&ring->record, data + at, WORD);
	size = ring->record.header.size;
	if (size > ring->size)
		return;

	first = size < ring->size - at ? size : ring->size - at;
	memcpy(&ring->record, data + at, first);
	memcpy((char *)&ring->record + first, data, size - first);
	ring->split += first < size;
}

/* In an overwriting ring, go on to the oldest whole record if the tail is gone. */
static bool overtaken(struct ring *ring)
{
	__u64 oldest;

	if (!ring->overwrites)
		return false;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	oldest = __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
	if (oldest <= ring->tail)
		return false;
	ring->tail = oldest;
	return true;
}

const union record *next_record(struct ring *ring)
{
	__u64 head, size;

	do {
		head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		if (head == ring->tail)
			return NULL;
		copy_record(ring);
	} while (overtaken(ring));

	size = ring->record.header.size;
	if (size < WORD || size % WORD || size > head - ring->tail ||
	    head - ring->tail > ring->size)
		FAIL("a record of %llu bytes at %llu, with the head at %llu",
		     size, ring->tail, head);

	ring->tail += size;
	if (!ring->overwrites)
		__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	parse_record(ring);
	return &ring->record;
}

const union record *next_of_type(struct ring *ring, __u32 type)
{
	while (next_record(ring))
		if (ring->record.header.type == type)
			return &ring->record;
	return NULL;
}

const struct sample *next_sample(struct ring *ring)
{
	return next_of_type(ring, RECORD(SAMPLE)) ? &ring->sample : NULL;
}

const struct sample *only_sample(struct ring *ring)
{
	CHECK(next_sample(ring));
	CHECK(!next_sample(ring));
	return &ring->sample;
}

__u64 total_samples(struct ring *ring)
{
	while (next_record(ring))
		;
	return ring->seen[RECORD(SAMPLE)];
}

__u64 total_lost(const struct ring *ring)
{
	return READ_ONCE(ring->page->lost);
}

__u64 total_overflows(struct ring *ring)
{
	return total_samples(ring) + total_lost(ring);
}

struct perf_counter_hw_event *from_source(enum source source, struct perf_counter_hw_event *event)
{
	if (source == BY_TRACEPOINT) {
		event->config = tracepoint("task", "task_rename");
		event->irq_period = 1;
	} else {
		event->config = HW(INSTRUCTIONS);
		event->irq_period = SOURCE_PERIOD;
		event->exclude_kernel = 1;
		event->nmi = source == BY_NMI;
	}
	return event;
}

void rename_self(unsigned long n)
{
	while (n--)
		CHECK_SYS(prctl(PR_SET_NAME, "renamed"));
}

void cause_overflows(enum source source, unsigned long n)
{
	if (source == BY_TRACEPOINT)
		rename_self(n);
	else
		spin(n * SOURCE_PERIOD / 2 + MAX_SKID);
}

void lift_rate_limit(void)
{
	set_setting(MAX_IRQ_RATE, 10000000);
}

bool is_kernel_address(__u64 address)
{
	/* A 32-bit kernel is taken to have the usual split. */
	return address >= (machine()->kernel_64bit ? 1ULL << 63 : 0xc0000000);
}

static short poll_for(int fd, int timeout)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };

	CHECK_SYS(TEMP_FAILURE_RETRY(poll(&pollfd, 1, timeout)));
	return pollfd.revents;
}

short poll_now(int fd)
{
	return poll_for(fd, 0);
}

short poll_wait(int fd)
{
	return poll_for(fd, -1);
}

static sigset_t only(int sig)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, sig);
	return set;
}

void hold_signal(int sig)
{
	sigset_t set = only(sig);

	CHECK_SYS(sigprocmask(SIG_BLOCK, &set, NULL));
}

void send_signals(int fd, int sig, int owner_type, pid_t owner)
{
	CHECK_SYS(fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){ owner_type, owner }));
	CHECK_SYS(fcntl(fd, F_SETSIG, sig));
	CHECK_SYS(fcntl(fd, F_SETFL, O_ASYNC));
}

/* Under PREEMPT_RT, the signals of most events wait for the next tick. */
bool take_signal(int sig, siginfo_t *info)
{
	const struct timespec wait = { .tv_nsec = machine()->preempt_rt ? 100000000 : 0 };
	sigset_t set = only(sig);

	return sigtimedwait(&set, info, &wait) == sig;
}

void await_signal(int sig, siginfo_t *info)
{
	sigset_t set = only(sig);

	CHECK_SYS(TEMP_FAILURE_RETRY(sigwaitinfo(&set, info)));
}

int count_signals(int sig, int fd, int code)
{
	siginfo_t info;
	int nr = 0;

	for (; take_signal(sig, &info); nr++) {
		CHECK_EQ(info.si_fd, fd);
		CHECK_EQ(info.si_code, code);
	}
	return nr;
}
