// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "perf_data/reader.h"
#include "record/spool.h"
#include "symbols/keep.h"
#include "unwind/replay.h"
#include "util/util.h"

/* Some 100,000 samples. Stacks take several times the room of chains, and of the disk's time. */
#define MAX_SPOOL	(256 << 20)

/* Reading back the stacks. */
struct restoring {
	struct spool *spool;
	struct callers *callers;
	void (*rest)(void *arg);
	void *arg;
};

struct finish {
	struct spool *spool;
	const struct events *events;
	struct replay replay;
	struct last_chain {	/* if the machine has not changed since */
		uint32_t pid;
		size_t nr;
		uint64_t room[UINT16_MAX / sizeof(uint64_t)];	/* it lies at the end */
	} last;
};

void spool_open(struct spool *spool, struct writer *writer, int fd, const char *path)
{
	char *link = xasprintf("/proc/self/fd/%d", fd);
	struct statvfs disk;
	struct stat st;

	*spool = (struct spool){ .writer = writer, .fd = -1, .limit = MAX_SPOOL };
	if (!fstatvfs(fd, &disk) && disk.f_blocks)
		spool->limit = MIN(spool->limit, (uint64_t)disk.f_bavail * disk.f_frsize / 4);
	if (!fstat(fd, &st) && S_ISREG(st.st_mode)) {
		spool->fd = open_same_file(link, &st);
		if (spool->fd < 0)
			spool->fd = open_same_file(path, &st);
		if (spool->fd < 0)
			note("%s cannot be read back, so it will not keep the names of functions",
			     path);
	}
	free(link);
}

static bool read_back(struct spool *spool, record_fn *fn, void *arg, bool show_progress)
{
	struct reader reader;
	bool whole;

	whole = reader_open(&reader, spool->fd) && reader_read(&reader, fn, arg, show_progress);
	if (!whole)
		note("the recording %s", reader.problem);
	reader_free(&reader);
	return whole;
}

bool spool_claims(struct spool *spool, const struct perf_counter_stack_event *record)
{
	if (!hash_find(&spool->owed, record->tid, 0))
		return false;
	if (record->header.type == PERF_COUNTER_EVENT_USER_STATE)
		hash_remove(&spool->owed, record->tid, 0);
	return true;
}

static void restore_record(void *arg, const struct perf_event_header *record)
{
	const struct raw_sample *pending = as_pending(record);
	const struct perf_counter_stack_event *stack;
	const struct restoring *restoring = arg;
	struct spool *spool = restoring->spool;
	uint32_t tid;

	if (pending) {
		hash_insert(&spool->owed, pending->tid, 0, spool);
	} else if (record->type == RECORD_SPOOLED) {
		stack = (const void *)unspool(&spool->unspooled, record);
		if (stack->header.type == PERF_COUNTER_EVENT_USER_STACK ||
		    stack->header.type == PERF_COUNTER_EVENT_USER_STATE) {
			callers_add_stack(restoring->callers, stack);
			spool_claims(spool, stack);
		}
	} else if (ends_stack(record, &tid)) {
		callers_end_thread(restoring->callers, tid);
	} else if (record->type == RECORD_FINISHED_ROUND) {
		restoring->rest(restoring->arg);
	}
}

void spool_stop(struct spool *spool, struct callers *callers, void (*rest)(void *arg), void *arg)
{
	struct restoring restoring = { spool, callers, rest, arg };

	writer_flush(spool->writer);
	if (!spool->writer->error)
		read_back(spool, restore_record, &restoring, false);
	spool->takes_stacks = false;
}

/* Return: how much of a chain's start may be new. Its end is mostly that of the last. */
static size_t new_part(struct last_chain *last, uint32_t pid, const uint64_t *chain, size_t nr)
{
	size_t common = MIN(last->pid == pid ? last->nr : 0, nr), skipped = 2, same;
	uint64_t *end = last->room + ARRAY_SIZE(last->room);

	/* The marker and the sampled address come first. A comparison that fails, fails early. */
	for (;; skipped *= 2) {
		same = common > skipped ? common - skipped : 0;
		if (!same || !memcmp(end - same, chain + nr - same, same * sizeof(*end)))
			break;
	}
	memcpy(end - nr, chain, (nr - same) * sizeof(*end));
	last->pid = pid;
	last->nr = nr;
	/* What an address means depends on the marker before it, so overlap. */
	return nr - same + !!same;
}

static void note_addresses(struct finish *finish, const struct perf_event_header *record)
{
	struct sample sample;

	if (!events_decode(finish->events, record, &sample))
		return;
	keep_sample(finish->replay.callers.machine, sample.pid, sample.ip,
		    (sample.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
		    sample.chain, sample.chain_len ?
		    new_part(&finish->last, sample.pid, sample.chain, sample.chain_len) : 0);
}

static void finish_record(void *arg, const struct perf_event_header *record)
{
	struct finish *finish = arg;

	if (record->type == PERF_RECORD_SAMPLE)
		note_addresses(finish, record);
	else
		finish->last.nr = 0;
	if (finish->spool->has_stacks)
		writer_rewrite(finish->spool->writer, record);
}

uint64_t spool_finish(struct spool *spool, struct machine *machine, struct events *events)
{
	struct finish *finish;
	uint64_t nr;
	int error = 0;
	bool whole;

	writer_flush(spool->writer);
	if (spool->fd < 0 || spool->writer->error)
		return 0;

	finish = xcalloc(1, sizeof(*finish));
	finish->spool = spool;
	finish->events = events;
	replay_start(&finish->replay, machine, finish_record, finish);
	machine_rewind(machine);
	whole = read_back(spool, replay_add, &finish->replay, isatty(STDERR_FILENO));
	replay_end(&finish->replay);
	if (spool->has_stacks)
		error = writer_end_rewrite(spool->writer, spool->fd, whole);
	if (error)
		note("cannot write the callers: %s; report finds them while the programs last",
		     strerror(error));
	for (size_t i = 0; !error && i < events->nr; i++)
		events->list[i].flags &= ~EVENT_SPOOLED;

	nr = finish->replay.callers.nr_without_goroutine;
	free(finish);
	close(spool->fd);
	return nr;
}
