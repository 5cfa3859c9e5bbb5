// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Reading a ring.
 *
 * The kernel writes a record and then stores data_head with release, which
 * pairs with the acquire in load_head().
 *
 * In a writable ring the kernel stays behind data_tail, which give_back()
 * stores with release once a record is done with. Records are read in place.
 *
 * In an overwriting ring the kernel moves data_tail past a record before it
 * writes over it. So a record is copied, and the copy holds if data_tail,
 * loaded after it, has not passed it.
 */
#include <poll.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "internal.h"
#include "kernel/syscall.h"

/* This has a mapping of its own, so that a forked child finds it all zero. */
struct perf_counter_ring {
	struct perf_counter_mmap_page	*page;
	char				*data;
	size_t				size;
	int				fd;
	bool				overwrite;
	__u64				position;	/* of the next record */
	__u64				head;		/* as last loaded */
	__u64				overwritten;
	__u64				copy[(UINT16_MAX + 1) / sizeof(__u64)];
};

static __u64 load(const __u64 *word)
{
	return __atomic_load_n((const __aligned_u64 *)word, __ATOMIC_ACQUIRE);
}

static void load_head(struct perf_counter_ring *ring)
{
	ring->head = load(&ring->page->data_head);
}

static void give_back(struct perf_counter_ring *ring)
{
	if (!ring->overwrite)
		__atomic_store_n((__aligned_u64 *)&ring->page->data_tail, ring->position,
				 __ATOMIC_RELEASE);
}

static void explain_mmap(int code, size_t pages, struct perf_counter_error *error)
{
	switch (code) {
	case EPERM:
		libpc_fail(error, code,
			   "a ring of %zu KiB passes the limit on locked memory; use fewer pages, or raise 'ulimit -l'",
			   pages * (PAGE_BYTES / 1024));
		break;
	case EINVAL:
		libpc_fail(error, code,
			   "the counter was first mapped with another size or mode; use those, or open it again");
		break;
	case ENOMEM:
		libpc_fail(error, code, "no memory for a ring of %zu KiB; use fewer pages",
			   pages * (PAGE_BYTES / 1024));
		break;
	default:
		libpc_fail(error, code, "cannot map fd: %m; pass a counter's descriptor");
	}
}

/* A test may play the kernel, in a file that has no name and so is nobody's data. */
static bool is_mock_ring(int fd, size_t size)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISREG(st.st_mode) && !st.st_nlink && (__u64)st.st_size == size;
}

struct perf_counter_ring *perf_counter_ring_map(int fd, size_t pages, unsigned int flags,
						struct perf_counter_error *error)
{
	bool overwrite = flags & PERF_COUNTER_OVERWRITE;
	struct perf_counter_ring *ring;
	void *page;

	if (flags & ~PERF_COUNTER_OVERWRITE) {
		libpc_fail(error, EINVAL,
			   "flags has an unknown bit; pass 0 or PERF_COUNTER_OVERWRITE");
		return NULL;
	}
	if (!pages || !powerof2(pages) || pages > PERF_COUNTER_MAX_RING_SIZE / PAGE_BYTES) {
		libpc_fail(error, EINVAL,
			   "a ring cannot have %zu pages; give a power of two, up to %lu",
			   pages, PERF_COUNTER_MAX_RING_SIZE / PAGE_BYTES);
		return NULL;
	}
	if (!is_mock_ring(fd, (1 + pages) * PAGE_BYTES) && libpc_check_counter(fd, error))
		return NULL;

	page = mmap(NULL, (1 + pages) * PAGE_BYTES, PROT_READ | (overwrite ? 0 : PROT_WRITE),
		    MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		explain_mmap(errno, pages, error);
		return NULL;
	}
	ring = mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	if (ring == MAP_FAILED) {
		munmap(page, (1 + pages) * PAGE_BYTES);
		libpc_no_memory(error);
		return NULL;
	}

	ring->page = page;
	ring->data = (char *)page + PAGE_BYTES;
	ring->size = pages * PAGE_BYTES;
	ring->fd = fd;
	ring->overwrite = overwrite;
	ring->position = load(&ring->page->data_tail);
	ring->head = ring->position;
	if (madvise(ring, sizeof(*ring), MADV_WIPEONFORK)) {
		int code = errno;

		perf_counter_ring_unmap(ring);
		libpc_fail(error, code, "cannot keep the ring from children; allow madvise()");
		return NULL;
	}
	return ring;
}

void perf_counter_ring_unmap(struct perf_counter_ring *ring)
{
	if (!ring)
		return;
	if (ring->page) {
		give_back(ring);
		munmap(ring->page, PAGE_BYTES + ring->size);
	}
	munmap(ring, sizeof(*ring));
}

/* Skip what the kernel has overwritten, and say whether there was any. */
static bool was_overtaken(struct perf_counter_ring *ring)
{
	__u64 tail;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	tail = load(&ring->page->data_tail);
	if (tail <= ring->position)
		return false;
	ring->overwritten += tail - ring->position;
	ring->position = tail;
	return true;
}

/* The record at the position, in one piece, and its size; 0 if it is malformed. */
static __always_inline size_t fetch(struct perf_counter_ring *ring, bool overwrite,
				    const struct perf_counter_event_header **record)
{
	size_t offset = ring->position & (ring->size - 1), to_end = ring->size - offset, size;
	__u64 unread = ring->head - ring->position;

	if (offset % 8 || unread > ring->size)
		return 0;
	*record = (const void *)(ring->data + offset);
	size = __atomic_load_n(&(*record)->size, __ATOMIC_RELAXED);
	if (size % 8 || size > unread)
		return 0;

	if (overwrite || size > to_end) {
		size_t first = MIN(size, to_end);

		memcpy(ring->copy, *record, first);
		memcpy((char *)ring->copy + first, ring->data, size - first);
		*record = (const void *)ring->copy;
	}
	return size;
}

/*
 * As perf_counter_ring_next(), but only up to the head that was last loaded. Inline,
 * and with a constant for @overwrite, it is half as long.
 */
static __always_inline int take(struct perf_counter_ring *ring, bool overwrite,
				const struct perf_counter_event_header **record)
{
	size_t size;

	give_back(ring);
	do {
		if (overwrite ? ring->position >= ring->head : ring->position == ring->head)
			return 0;
		size = fetch(ring, overwrite, record);
	} while (overwrite && was_overtaken(ring));

	if (!size) {
		ring->position = ring->head;
		give_back(ring);
		return -EBADMSG;
	}
	ring->position += size;
	return 1;
}

int perf_counter_ring_next(struct perf_counter_ring *ring,
			   const struct perf_counter_event_header **record)
{
	int result;

	if (!ring->page)
		return -ESTALE;
	/* The kernel is writing the head's cache line, so look at it seldom. */
	while (!(result = take(ring, ring->overwrite, record))) {
		__u64 old = ring->head;

		load_head(ring);
		if (ring->head == old)
			break;
	}
	return result;
}

int perf_counter_ring_drain(struct perf_counter_ring *ring, perf_counter_record_fn *visit,
			    void *arg)
{
	const struct perf_counter_event_header *record;
	int result;

	if (!ring->page)
		return -ESTALE;
	load_head(ring);
	while ((result = ring->overwrite ? take(ring, true, &record) :
					   take(ring, false, &record)) > 0) {
		result = visit(record, arg);
		if (result) {
			give_back(ring);
			break;
		}
	}
	return result;
}

size_t perf_counter_ring_peek(struct perf_counter_ring *ring, void **bytes)
{
	size_t offset = ring->position & (ring->size - 1);
	__u64 unread = ring->head - ring->position;

	if (!ring->page || ring->overwrite || unread > ring->size)
		return 0;
	*bytes = ring->data + offset;
	return MIN(unread, ring->size - offset);
}

void perf_counter_ring_skip(struct perf_counter_ring *ring, size_t size)
{
	if (!size)
		return;
	ring->position += size;
	give_back(ring);
}

int perf_counter_ring_wait(struct perf_counter_ring *ring, int timeout_ms)
{
	struct pollfd counter = { .fd = ring->fd, .events = POLLIN };
	int saved = errno, result;

	if (!ring->page)
		return -ESTALE;
	result = poll(&counter, 1, timeout_ms);
	if (result < 0)
		result = -errno;
	else if (counter.revents & POLLNVAL)
		result = -EBADF;
	else if (counter.revents & POLLHUP)
		result = -ESRCH;
	errno = saved;
	return result;
}

__u64 perf_counter_ring_lost(const struct perf_counter_ring *ring)
{
	return ring->page ? load(&ring->page->lost) : 0;
}

__u64 perf_counter_ring_lost_other(const struct perf_counter_ring *ring)
{
	return ring->page ? load(&ring->page->lost_other) : 0;
}

__u64 perf_counter_ring_overwritten(const struct perf_counter_ring *ring)
{
	return ring->overwritten;
}
