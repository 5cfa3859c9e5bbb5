// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: fabricate FILE [-g] [-k] EVENTS STEP...
 *
 * Writes a recording of made-up records, with call chains for -g and with the
 * names of its addresses for -k. Each step is later than the one before, unless
 * "time" says otherwise:
 *
 *	event INDEX			whose the next steps are
 *	flags FLAGS			of that event
 *	time NS
 *	thread PID TID			who takes the next steps
 *	comm NAME, exec NAME, exit
 *	fork PID TID
 *	mmap START LENGTH OFFSET PATH	with the file's build ID, or else its inode
 *	kernel START LENGTH NAME	the mapping of the kernel, or of a module
 *	function START SIZE NAME OBJECT	of the kernel
 *	period N, misc BITS, cpu N	of the next samples
 *	state N, waker TID		likewise, if the event is called wall-clock
 *	span START END IP[,CALLER]...	a sample with that end, and that length as its period
 *	sample COUNT IP[,CALLER]...	kernel addresses come first
 *	lost SAMPLES WEIGHT OTHERS
 *	round
 *	run COMMAND			in a shell, before the names are taken
 *
 * And in bulk:
 *
 *	bulk COUNT START PATH		samples all over PATH, which is mapped at START
 *	pages COUNT START STEP		mappings of a page each
 *	children COUNT ADDRESS		each maps a page, is sampled at ADDRESS and exits
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_data/writer.h"
#include "symbols/keep.h"
#include "util/util.h"

#define PAGE		4096
#define MAX_DEPTH	8000
#define BULK_DEPTH	32
#define BULK_STACKS	20000
#define BULK_FUNCTIONS	5000
#define BULK_THREADS	4
#define BULK_ROUND	10000

struct bulk_stack {
	size_t depth;
	uint64_t frames[BULK_DEPTH];
};

static struct events events;
static struct writer writer;
static struct machine machine;
static struct buffer record;
static char **words;
static bool keeps_names;

static size_t event;
static uint32_t pid = 100, tid = 100;
static uint64_t now = 1000, period = 1000;
static uint32_t cpu;
static uint16_t misc;
static struct wall_fields wall = { .size = 3 * sizeof(uint32_t) };

static char *word(void)
{
	if (!*words)
		die("a step lacks an argument");
	return *words++;
}

static uint64_t number(void)
{
	return strtoull(word(), NULL, 0);
}

static void add(const void *data, size_t size)
{
	buffer_add(&record, data, size);
}

static void add_string(const char *string)
{
	add(string, strlen(string) + 1);
}

static void end_record(void)
{
	struct perf_event_header *header = (void *)record.data;
	uint32_t type = header->type;

	buffer_add_zeros(&record, -record.size % 8);
	if (type != PERF_RECORD_SAMPLE && type < RECORD_FIRST_USER_TYPE)
		add(&(struct our_trailer){ pid, tid, now++, 0, 0, our_event_id(event) },
		    sizeof(struct our_trailer));
	header = (void *)record.data;
	header->size = record.size;
	buffer_add(&writer.pending, header, header->size);
	if (writer.pending.size >= 1 << 18)
		writer_flush(&writer);
	if (keeps_names)
		machine_update(&machine, header);
	record.size = 0;
}

static void end_round(void)
{
	add(&(struct perf_event_header){ .type = RECORD_FINISHED_ROUND }, 8);
	end_record();
}

static void add_comm(const char *name, uint16_t flags)
{
	add(&(struct comm_record){ { PERF_RECORD_COMM, flags, 0 }, pid, tid },
	    sizeof(struct comm_record));
	add_string(name);
	end_record();
}

static void add_task(uint32_t type, uint32_t its_pid, uint32_t its_tid)
{
	add(&(struct task_record){ { .type = type }, its_pid, pid, its_tid, tid, now },
	    sizeof(struct task_record));
	end_record();
}

static void add_mmap(uint16_t mode, uint64_t start, uint64_t len, uint64_t offset, const char *path)
{
	struct mmap2_record map = {
		.map = { { PERF_RECORD_MMAP2, mode, 0 }, pid, tid, start, len, offset },
		.prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
	};
	int fd = path[1] == '/' ? -1 : open_regular(AT_FDCWD, path);
	struct stat st;

	if (fd >= 0) {
		build_id_of_file(fd, &map.build_id);
		if (map.build_id.size)
			map.map.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		else if (!fstat(fd, &st))
			map.inode = st.st_ino;
		close(fd);
	}
	add(&map, sizeof(map));
	add_string(path);
	end_record();
}

static void add_function(void)
{
	struct kernel_function_record function = {
		.header.type = RECORD_EVENT_UPDATE, .kind = UPDATE_KERNEL_FUNCTION, .id = 1,
	};

	function.start = number();
	function.size = number();
	add(&function, sizeof(function));
	add_string(word());
	add_string(word());
	end_record();
}

static void add_losses(void)
{
	struct weighted_loss_record samples = { .samples.header.type = PERF_RECORD_LOST_SAMPLES };
	struct lost_record others = { { .type = PERF_RECORD_LOST }, our_event_id(event), 0 };

	samples.samples.lost = number();
	samples.weight = number();
	add(&samples, sizeof(samples));
	end_record();
	others.lost = number();
	add(&others, sizeof(others));
	end_record();
}

static bool in_kernel(uint64_t address)
{
	return address >> 63;
}

static void add_sample(const uint64_t *frames, size_t depth)
{
	static uint64_t chain[MAX_DEPTH + 2];
	uint16_t mode = in_kernel(*frames) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct our_sample sample = {
		.header = { PERF_RECORD_SAMPLE, mode | misc, 0 }, .id = our_event_id(event),
		.ip = *frames, .pid = pid, .tid = tid, .time = now++, .period = period,
		.cpu = cpu,
	};
	uint64_t nr = 0;

	add(&sample, sizeof(sample));
	if (has_chains(events.list)) {
		for (size_t i = 0; i < depth; i++) {
			if (!i || in_kernel(frames[i]) < in_kernel(frames[i - 1]))
				chain[nr++] = in_kernel(frames[i]) ? PERF_CONTEXT_KERNEL :
								     PERF_CONTEXT_USER;
			chain[nr++] = frames[i];
		}
		add(&nr, sizeof(nr));
		add(chain, nr * sizeof(*chain));
	}
	if (is_wall_clock(&events.list[event]))
		add(&wall, sizeof(wall.size) + wall.size);
	end_record();
	if (keeps_names)
		keep_sample(&machine, pid, *frames, in_kernel(*frames), chain, nr);
	if (!(now % BULK_ROUND) || (depth > BULK_DEPTH && !(now % 50)))
		end_round();
}

static void add_samples(uint64_t count, char *list)
{
	static uint64_t frames[MAX_DEPTH];
	size_t depth = 0;

	while (list && depth < MAX_DEPTH)
		frames[depth++] = strtoull(strsep(&list, ","), NULL, 0);
	while (count--)
		add_sample(frames, depth);
}

/* As in real profiles, a few are very likely. */
static size_t skewed(size_t limit)
{
	double x = drand48();

	return x * x * x * limit;
}

/* Fills @offsets with places in as many functions of @path, each with 64 bytes after it. */
static void pick_functions(const char *path, uint64_t *offsets)
{
	struct objects objects = {};
	struct object *object = objects_get(&objects, path, NULL);
	const struct frame *last = NULL;
	struct stat st;
	size_t nr = 0;

	for (off_t at = 0; !stat(path, &st) && at < st.st_size && nr < BULK_FUNCTIONS; at += 1024) {
		const struct frame *frame = objects_frame_at(&objects, object, at);

		if (frame != last && frame->function.name &&
		    frame == objects_frame_at(&objects, object, at + 64)) {
			offsets[nr++] = at + 1;
			last = frame;
		}
	}
	if (nr < BULK_FUNCTIONS)
		die("bulk needs a program with %u functions", BULK_FUNCTIONS);
	objects_free(&objects);
}

/* Each stack is an earlier one with one more call, so they form a tree. */
static void add_bulk(uint64_t count, uint64_t start, const char *path)
{
	static struct bulk_stack stacks[BULK_STACKS];
	static uint64_t offsets[BULK_FUNCTIONS];

	pick_functions(path, offsets);
	srand48(1);
	for (size_t i = 0; i < BULK_STACKS; i++) {
		const struct bulk_stack *parent = &stacks[(size_t)(drand48() * i)];

		stacks[i].depth = parent->depth + (parent->depth < BULK_DEPTH);
		memmove(stacks[i].frames + 1, parent->frames, (BULK_DEPTH - 1) * sizeof(uint64_t));
		stacks[i].frames[0] = start + offsets[skewed(BULK_FUNCTIONS)];
	}
	for (int i = 1; i < BULK_THREADS; i++)
		add_task(PERF_RECORD_FORK, pid, pid + i);

	for (uint64_t i = 1; i <= count; i++) {
		struct bulk_stack stack = stacks[skewed(BULK_STACKS)];

		stack.frames[0] += lrand48() % 64;
		tid = pid + i % BULK_THREADS;
		add_sample(stack.frames, stack.depth);
	}
}

static void add_pages(uint64_t count, uint64_t start, uint64_t step)
{
	for (uint64_t i = 1; i <= count; i++, start += step) {
		add_mmap(PERF_RECORD_MISC_USER, start, PAGE, 0, "//anon");
		if (!(i % BULK_ROUND))
			end_round();
	}
}

static void add_children(uint64_t count, uint64_t address)
{
	const uint32_t parent = pid;

	for (uint32_t child = parent + 1; count--; child++) {
		add_task(PERF_RECORD_FORK, child, child);
		pid = child;
		tid = child;
		add_pages(1, PAGE, 0);
		add_sample(&address, 1);
		add_task(PERF_RECORD_EXIT, pid, tid);
		pid = parent;
		tid = parent;
		if (!(count % (BULK_ROUND / 4)))
			end_round();
	}
}

static bool take_setting(const char *step)
{
	if (!strcmp(step, "event")) {
		event = number();
	} else if (!strcmp(step, "flags")) {
		events.list[event].flags = number();
	} else if (!strcmp(step, "time")) {
		now = number();
	} else if (!strcmp(step, "period")) {
		period = number();
	} else if (!strcmp(step, "misc")) {
		misc = number();
	} else if (!strcmp(step, "cpu")) {
		cpu = number();
	} else if (!strcmp(step, "state")) {
		wall.state = number();
	} else if (!strcmp(step, "waker")) {
		wall.waker_tid = number();
		wall.waker_pid = wall.waker_tid;
	} else if (!strcmp(step, "thread")) {
		pid = number();
		tid = number();
	} else {
		return false;
	}
	return true;
}

static bool take_plain_step(const char *step)
{
	if (!strcmp(step, "comm"))
		add_comm(word(), 0);
	else if (!strcmp(step, "exec"))
		add_comm(word(), PERF_RECORD_MISC_COMM_EXEC);
	else if (!strcmp(step, "exit"))
		add_task(PERF_RECORD_EXIT, pid, tid);
	else if (!strcmp(step, "function"))
		add_function();
	else if (!strcmp(step, "lost"))
		add_losses();
	else if (!strcmp(step, "round"))
		end_round();
	else
		return !strcmp(step, "run") && !system(word());
	return true;
}

/* These start with a number. */
static void take_step(const char *step)
{
	uint64_t a = number(), b, c;

	if (!strcmp(step, "fork")) {
		add_task(PERF_RECORD_FORK, a, number());
	} else if (!strcmp(step, "sample")) {
		add_samples(a, word());
	} else if (!strcmp(step, "span")) {
		now = number();
		period = now - a;
		add_samples(1, word());
	} else if (!strcmp(step, "children")) {
		add_children(a, number());
	} else if (!strcmp(step, "mmap")) {
		b = number();
		c = number();
		add_mmap(PERF_RECORD_MISC_USER, a, b, c, word());
	} else if (!strcmp(step, "kernel")) {
		b = number();
		add_mmap(PERF_RECORD_MISC_KERNEL, a, b, a, word());
	} else if (!strcmp(step, "bulk")) {
		b = number();
		add_bulk(a, b, word());
	} else if (!strcmp(step, "pages")) {
		b = number();
		add_pages(a, b, number());
	} else {
		die("no step is called %s, or it failed", step);
	}
}

static void make_events(char *names, bool call_chains)
{
	size_t nr = 1;

	for (const char *at = names; (at = strchr(at, ',')); at++)
		nr++;
	events_init(&events, nr);
	for (size_t i = 0; i < nr; i++) {
		events.list[i].name = xstrdup(strsep(&names, ","));
		events.list[i].attr = (struct perf_event_attr){
			.config = i,
			.sample_period = period,
			.sample_type = OUR_SAMPLE_TYPE | (call_chains ? PERF_SAMPLE_CALLCHAIN : 0),
			.sample_id_all = 1,
			.use_clockid = 1,
			.clockid = CLOCK_MONOTONIC,
		};
		if (!strcmp(events.list[i].name, "wall-clock")) {
			events.list[i].flags = EVENT_WALL | EVENT_UNWOUND;
			events.list[i].attr.sample_type |= PERF_SAMPLE_RAW;
		}
	}
}

static bool take_option(const char *option)
{
	bool given = *words && !strcmp(*words, option);

	words += given;
	return given;
}

int main(int argc, char **argv)
{
	struct buffer names = {};
	bool call_chains;

	if (argc < 3)
		die("usage: fabricate FILE [-g] [-k] EVENTS STEP...");
	words = argv + 2;
	call_chains = take_option("-g");
	keeps_names = take_option("-k");
	make_events(word(), call_chains);
	machine_init(&machine);
	machine.objects.live = true;

	writer_start(&writer, creat(argv[1], 0600), &events, argv + argc);
	while (*words) {
		const char *step = word();

		if (!take_setting(step) && !take_plain_step(step))
			take_step(step);
	}
	if (keeps_names) {
		keep_names(&machine, &names);
		machine_explain(&machine);
	}
	writer_add_ending(&writer, &events, &names);
	writer_close(&writer);
	if (writer.error)
		die("%s has only %ju samples: %s", argv[1], writer.samples, strerror(writer.error));
	return 0;
}
