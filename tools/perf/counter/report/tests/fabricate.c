// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: fabricate FILE [-g] EVENTS STEP...
 *
 * Writes a recording with no kernel, by passing made-up records through the
 * code of perf-counter record. Each step is later than the one before, unless
 * "time" says otherwise:
 *
 *	kallsyms FILE			the kernel's symbols
 *	event INDEX			whose ring the next steps come from
 *	time NS
 *	thread PID TID			who takes the next steps
 *	comm NAME, exec NAME
 *	fork PID TID
 *	mmap START LENGTH OFFSET PATH
 *	sample COUNT IP[,CALLER]...	kernel addresses come first
 *	lost SAMPLES OTHERS
 *	round
 *	bulk COUNT START PATH		samples all over PATH, which is mapped at START
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "perf_data/translate.h"
#include "perf_data/writer.h"
#include "util/util.h"

#define PERIOD		1000
#define MAX_DEPTH	32
#define BULK_STACKS	20000
#define BULK_FUNCTIONS	5000
#define BULK_THREADS	4
#define BULK_ROUND	10000

struct stack {
	size_t depth;
	uint64_t frames[MAX_DEPTH];
};

static struct translator translator;
static char **words;
static size_t event;
static uint32_t pid = 100, tid = 100;
static uint64_t now = 1000;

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

static void add_comm(const char *name, uint16_t flags)
{
	struct perf_counter_comm_event record = {
		{ PERF_COUNTER_EVENT_COMM, flags, sizeof(record) }, pid, tid, now++, "",
	};

	snprintf(record.comm, sizeof(record.comm), "%s", name);
	translate_record(&translator, event, &record.header);
}

static void add_fork(uint32_t child_pid, uint32_t child_tid)
{
	struct perf_counter_task_event record = {
		{ PERF_COUNTER_EVENT_FORK, 0, sizeof(record) }, child_pid, child_tid, now++,
		pid, tid,
	};

	translate_record(&translator, event, &record.header);
}

static void add_mmap(uint64_t start, uint64_t len, uint64_t offset, const char *path)
{
	struct perf_counter_mmap_event *record = xcalloc(1, sizeof(*record) + strlen(path) + 1);
	struct stat st;

	*record = (struct perf_counter_mmap_event){
		.header.type = PERF_COUNTER_EVENT_MMAP, .pid = pid, .tid = tid, .time = now++,
		.start = start, .len = len, .file_offset = offset,
		.inode = stat(path, &st) ? 0 : st.st_ino,
		.prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
	};
	memcpy(record->filename, path, strlen(path));
	translate_record(&translator, event, &record->header);
	free(record);
}

static bool in_kernel(uint64_t address)
{
	return address >> 63;
}

static void add_sample(const struct stack *stack)
{
	const uint64_t *frames = stack->frames;
	struct {
		struct perf_counter_event_header header;
		uint64_t ip;
		uint32_t pid, tid;
		uint64_t time, cpu, period, nr;
		uint64_t chain[MAX_DEPTH + 2];
	} record = { .ip = frames[0], .pid = pid, .tid = tid, .time = now++, .period = PERIOD };
	void *end = &record.nr;

	for (size_t i = 0; has_chains(translator.events->list) && i < stack->depth; i++) {
		if (!i || in_kernel(frames[i]) != in_kernel(frames[i - 1]))
			record.chain[record.nr++] = in_kernel(frames[i]) ?
				PERF_COUNTER_CONTEXT_KERNEL : PERF_COUNTER_CONTEXT_USER;
		record.chain[record.nr++] = frames[i];
		end = record.chain + record.nr;
	}
	record.header.type = PERF_COUNTER_EVENT_SAMPLE;
	record.header.flags = in_kernel(record.ip) ? PERF_COUNTER_FLAG_KERNEL :
						     PERF_COUNTER_FLAG_USER;
	record.header.size = end - (void *)&record;
	translate_record(&translator, event, &record.header);
}

static void add_samples(uint64_t count, char *list)
{
	struct stack stack = {};

	while (list && stack.depth < MAX_DEPTH)
		stack.frames[stack.depth++] = strtoull(strsep(&list, ","), NULL, 0);
	while (count--)
		add_sample(&stack);
}

/* As in real profiles, a few are very likely. */
static size_t skewed(size_t limit)
{
	double x = drand48();

	return x * x * x * limit;
}

/* Each stack is an earlier one with one more call, so they form a tree. */
static struct stack *grow_stacks(const struct symtab *symtab, uint64_t start)
{
	size_t step = buffer_count(&symtab->symbols, struct symbol) / BULK_FUNCTIONS;
	struct stack *stacks = xcalloc(BULK_STACKS, sizeof(*stacks));
	const struct symbol *symbols = (void *)symtab->symbols.data;

	if (!step)
		die("bulk needs a program with %u functions", BULK_FUNCTIONS);
	for (size_t i = 0; i < BULK_STACKS; i++) {
		const struct symbol *symbol = &symbols[skewed(BULK_FUNCTIONS) * step];
		const struct stack *parent = &stacks[(size_t)(drand48() * i)];

		stacks[i].depth = parent->depth + (parent->depth < MAX_DEPTH);
		memmove(stacks[i].frames + 1, parent->frames, (MAX_DEPTH - 1) * sizeof(uint64_t));
		stacks[i].frames[0] = start + symbol->start + symbol->size / 2;
	}
	return stacks;
}

static void add_bulk(uint64_t count, uint64_t start, const char *path)
{
	const struct build_id any = {};
	struct symtab symtab = {};
	struct stack *stacks;

	if (symtab_load_elf(&symtab, path, &any, NULL))
		die("%s has no symbols", path);
	srand48(1);
	stacks = grow_stacks(&symtab, start);
	for (int i = 1; i < BULK_THREADS; i++)
		add_fork(pid, pid + i);

	for (uint64_t i = 1; i <= count; i++) {
		struct stack stack = stacks[skewed(BULK_STACKS)];
		const struct symbol *symbol = symtab_find(&symtab, stack.frames[0] - start);

		if (symbol)
			stack.frames[0] = start + symbol->start + lrand48() % symbol->size;
		tid = pid + i % BULK_THREADS;
		add_sample(&stack);
		if (!(i % BULK_ROUND))
			translate_end_round(&translator);
	}
	symtab_free(&symtab);
	free(stacks);
}

static void take_step(const char *step)
{
	uint64_t a, b, c;

	if (!strcmp(step, "kallsyms")) {
		translate_kernel(&translator, word());
	} else if (!strcmp(step, "event")) {
		event = number();
	} else if (!strcmp(step, "time")) {
		now = number();
	} else if (!strcmp(step, "thread")) {
		pid = number();
		tid = number();
	} else if (!strcmp(step, "comm")) {
		add_comm(word(), 0);
	} else if (!strcmp(step, "exec")) {
		add_comm(word(), PERF_COUNTER_FLAG_EXEC);
	} else if (!strcmp(step, "fork")) {
		a = number();
		add_fork(a, number());
	} else if (!strcmp(step, "mmap")) {
		a = number();
		b = number();
		c = number();
		add_mmap(a, b, c, word());
	} else if (!strcmp(step, "sample")) {
		a = number();
		add_samples(a, word());
	} else if (!strcmp(step, "lost")) {
		a = number();
		translate_losses(&translator, event, a, number());
	} else if (!strcmp(step, "round")) {
		translate_end_round(&translator);
	} else if (!strcmp(step, "bulk")) {
		a = number();
		b = number();
		add_bulk(a, b, word());
	} else {
		die("no step is called %s", step);
	}
}

static void make_events(struct events *events, const char *names, bool call_chains)
{
	struct perf_counter_event *parsed;
	struct perf_counter_error error;
	int nr = perf_counter_parse(names, &parsed, &error);

	if (nr < 0)
		die("%s", error.message);
	events_init(events, nr);
	for (int i = 0; i < nr; i++) {
		parsed[i].hw.irq_period = PERIOD;
		parsed[i].hw.record_type = call_chains ? PERF_COUNTER_RECORD_CALLCHAIN : 0;
		translate_event(&events->list[i], &parsed[i]);
	}
	free(parsed);
}

int main(int argc, char **argv)
{
	struct events events;
	struct writer writer;
	bool call_chains;

	if (argc < 3)
		die("usage: fabricate FILE [-g] EVENTS STEP...");
	call_chains = !strcmp(argv[2], "-g");
	words = argv + 2 + call_chains;
	make_events(&events, word(), call_chains);

	writer_start(&writer, creat(argv[1], 0600), &events, argv + argc);
	translator.events = &events;
	translator.deliver = writer_add;
	translator.arg = &writer;
	while (*words)
		take_step(word());
	writer_close(&writer);
	if (writer.error)
		die("%s has only %ju samples: %s", argv[1], writer.samples, strerror(writer.error));
	return 0;
}
