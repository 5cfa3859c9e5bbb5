// SPDX-License-Identifier: GPL-2.0
/*
 * The emulator's referee is mainline's perf_events driver, which must find the
 * model that $PMU names, and count and sample on it. For a hybrid CPU, of which
 * the guest must have two, the name ends in the kind of core.
 */
#include <stdio.h>
#include <sys/klog.h>
#include <sys/mman.h>

#include "events.h"

#define PAGE		4096
#define RING_PAGES	8
#define READ_WHOLE_LOG	3

struct model {
	const char *name;
	const char *driver;	/* from the boot log, like the rest */
	int version, width, general, fixed;
	int slots;		/* in a cycle, if it has the metrics register */
};

static const struct model models[] = {
	{ "none",	"software events only",			0,  0, 0, 0, 0 },
	{ "intel-fake",	"PMU not available due to virtual",	0,  0, 0, 0, 0 },
	{ "intel-v1",	"Core events",				1, 40, 2, 0, 0 },
	{ "intel-v2",	"Core2 events",				2, 40, 2, 3, 0 },
	{ "intel-v4",	"full-width counters, Intel PMU",	4, 48, 4, 3, 0 },
	{ "intel-v5",	"Sapphire Rapids events",		5, 48, 8, 4, 6 },
	{ "amd-k7",	"Performance Events: AMD PMU",		0, 48, 4, 0, 0 },
	{ "amd-15h",	"Fam15h core perfctr",			0, 48, 6, 0, 0 },
	{ "amd-core",	"Fam17h+ core perfctr",			0, 48, 6, 0, 0 },
	{ "amd-v2",	"Fam17h+ core perfctr",			2, 48, 6, 0, 0 },
	{ "amd-zen5",	"Fam17h+ core perfctr",			2, 48, 6, 0, 0 },

	{ "intel-hybrid/cpu_core",	"cpu_core PMU driver",	5, 48,  8, 4, 6 },
	{ "intel-hybrid/cpu_atom",	"cpu_atom PMU driver",	5, 48,  6, 3, 0 },
	{ "intel-v6/cpu_core",		"cpu_core PMU driver",	6, 48, 10, 4, 8 },
	{ "intel-v6/cpu_atom",		"cpu_atom PMU driver",	6, 48,  8, 6, 0 },
};

static const struct model *model(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcmp(models[i].name, getenv("PMU") ?: ""))
			return &models[i];
	fprintf(stderr, "referee: PMU must name the guest's PMU\n");
	exit(2);
}

static bool is_intel(void)
{
	return !strncmp(model()->name, "intel", 5);
}

__u64 core_type;

static void __constructor go_to_the_core(void)
{
	const char *core = strchr(model()->name, '/');
	char path[64];

	if (!core)
		return;
	snprintf(path, sizeof(path), "/sys/devices%s/type", core);
	core_type = read_number(path);
	snprintf(path, sizeof(path), "/sys/devices%s/cpus", core);
	CHECK_EQ(read_number(path), !strcmp(core, "/cpu_atom"));
	pin_to_cpu(read_number(path));
}

#define PMU_TEST(id)	TEST_IF(id, model()->general)

static const char *logged(const char *text)
{
	static char log[1 << 20];
	const char *found;

	CHECK_SYS(klogctl(READ_WHOLE_LOG, log, sizeof(log) - 1));
	found = strstr(log, text);
	if (!found)
		FAIL("the kernel's log lacks '%s'", text);
	return found + strlen(text);
}

/* A figure of the list that follows the driver's name */
static int logged_figure(const char *name)
{
	const char *found = strstr(logged(model()->driver), name);

	CHECK(found);
	return atoi(strchr(found, ':') + 1);
}

static __u64 count(struct perf_event_attr *attr, const char *routine, unsigned long turns,
		   void *data)
{
	int fd = open_event(attr);
	__u64 result;

	measure(fd, routine, turns, data);
	result = read_count(fd);
	close(fd);
	return result;
}

static void *memory(size_t size, int prot)
{
	return (void *)CHECK_SYS(mmap(NULL, size, PROT_READ | PROT_WRITE | prot,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

TEST_IF(finds_nothing, !model()->general)
{
	logged(model()->driver);
	CHECK_ERRNO(try_open(EVENT(INSTRUCTIONS), -1), ENOENT);
}

PMU_TEST(finds_the_model)
{
	CHECK_EQ(logged_figure("... version"), model()->version);
	CHECK_EQ(logged_figure("... bit width"), model()->width);
	CHECK_EQ(logged_figure("... generic "), model()->general);
	CHECK_EQ(logged_figure("... fixed-purpose "), model()->fixed);
}

/*
 * A register that it expects and we lack makes the kernel warn. On PerfMonV2 it
 * reads Intel's global registers, which AMD's silicon lacks too.
 */
TEST_IF(dumps_the_registers, model()->general && (is_intel() || !model()->version))
{
	CHECK_SYS(write_text("/proc/sysrq-trigger", "p"));
	logged("gen-PMC0 count:");
}

PMU_TEST(counts_a_loop)
{
	for (unsigned long turns = 1; turns <= 1000000; turns *= 100) {
		CHECK_EQ(count(EVENT(INSTRUCTIONS), loop, turns, NULL), 2 * turns + EXTRA_INSNS);
		CHECK_EQ(count(EVENT(BRANCH_INSTRUCTIONS), loop, turns, NULL),
			 turns + EXTRA_BRANCHES);
	}
}

/* A switch can move a fraction of a modelled event to or from another thread. */
static void check_near(struct perf_event_attr *attr, int wanted)
{
	CHECK_RANGE(count(attr, loop, 256000, NULL), wanted - 50, wanted + 50);
}

PMU_TEST(knows_the_modelled_events)
{
	check_near(EVENT(CPU_CYCLES), 768000);
	check_near(EVENT(CACHE_REFERENCES), 32000);
	check_near(EVENT(CACHE_MISSES), 2000);
	check_near(EVENT(BRANCH_MISSES), 8000);
	if (model()->version >= 2 && model()->version < 5)
		check_near(EVENT(REF_CPU_CYCLES), 576000);
}

/* Of 512,000 instructions, so many in 256 */
TEST_IF(knows_the_cache_events, model()->version >= 2)
{
	check_near(CACHE_EVENT(L1D, READ, ACCESS), 2000 * (is_intel() ? 64 : 96));
	check_near(CACHE_EVENT(L1I, READ, MISS), 2000 * 14);
	check_near(CACHE_EVENT(DTLB, READ, MISS), 2000 * (is_intel() ? 6 : 11));
	check_near(CACHE_EVENT(ITLB, READ, MISS), 2000 * 7);
}

TEST_IF(reads_the_metrics, model()->slots)
{
	static const int sixteenths[] = { 8, 1, 3, 4 };
	int leader = open_event(RAW_EVENT(0x0400)), fds[ARRAY_SIZE(sixteenths)];
	int slots = 768000 * model()->slots;

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		struct perf_event_attr *attr = RAW_EVENT(0x8000 + 0x100 * i);

		attr->disabled = 0;
		fds[i] = CHECK_SYS(try_open(attr, leader));
	}
	measure(leader, loop, 256000, NULL);
	CHECK_RANGE(read_count(leader), slots, slots + 100);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		CHECK_RANGE(read_count(fds[i]), slots / 16 * sixteenths[i] - slots / 200,
			    slots / 16 * sixteenths[i] + slots / 200);
}

PMU_TEST(fills_every_counter)
{
	struct perf_event_attr *attr = EVENT(BRANCH_INSTRUCTIONS);
	int fds[10] = { open_event(attr) };

	attr->disabled = 0;
	for (int i = 1; i < model()->general; i++)
		fds[i] = CHECK_SYS(try_open(attr, fds[0]));
	CHECK_ERRNO(try_open(attr, fds[0]), EINVAL);

	measure(fds[0], loop, 1000, NULL);
	for (int i = 0; i < model()->general; i++)
		CHECK_EQ(read_count(fds[i]), 1000 + EXTRA_BRANCHES);
}

TEST_IF(counts_on_each_cpu, model()->general && !core_type)
{
	int fd = open_event(EVENT(INSTRUCTIONS));

	for (int i = 1; i <= 10; i++) {
		pin_to_cpu(i % 2);
		measure(fd, loop, 1000, NULL);
		CHECK_EQ(read_count(fd), i * (2000 + EXTRA_INSNS));
	}
}

PMU_TEST(counts_page_faults_once)
{
	CHECK_EQ(count(EVENT(INSTRUCTIONS), touch_pages, 100, memory(100 * PAGE, 0)),
		 500 + EXTRA_INSNS);
}

PMU_TEST(counts_system_calls)
{
	CHECK_EQ(count(EVENT(INSTRUCTIONS), system_calls, 100, NULL), 400 + EXTRA_INSNS);
	CHECK_EQ(count(EVENT(BRANCH_INSTRUCTIONS), system_calls, 100, NULL), 200 + EXTRA_BRANCHES);
}

PMU_TEST(counts_restarted_instructions_once)
{
	char *page = memory(PAGE, PROT_EXEC);

	CHECK_EQ(count(EVENT(INSTRUCTIONS), split_locks, 100, page + 15), 400 + EXTRA_INSNS);
	memcpy(page, rewrites, rewrites_end - rewrites);
	CHECK_EQ(count(EVENT(INSTRUCTIONS), page, 100, page), 400 + EXTRA_INSNS);
}

/* Too few samples for the driver to throttle them, however fast they come. */
static void check_samples(struct perf_event_attr *attr, unsigned long turns, int wanted)
{
	struct perf_event_mmap_page *page;
	struct sample {
		struct perf_event_header header;
		__u64 ip;
	} *samples;
	int fd, in_kernel = 0;

	set_setting("/proc/sys/kernel/perf_cpu_time_max_percent", 0);
	attr->sample_type = PERF_SAMPLE_IP;
	fd = open_event(attr);
	page = (void *)CHECK_SYS(mmap(NULL, (1 + RING_PAGES) * PAGE, PROT_READ | PROT_WRITE,
				      MAP_SHARED, fd, 0));
	samples = (void *)page + PAGE;
	measure(fd, loop, turns, NULL);

	CHECK_EQ(page->data_head, wanted * sizeof(*samples));
	for (int i = 0; i < wanted; i++) {
		CHECK_EQ(samples[i].header.type, PERF_RECORD_SAMPLE);
		if (samples[i].header.misc & PERF_RECORD_MISC_KERNEL)
			in_kernel++;
		else
			CHECK_RANGE(samples[i].ip, (unsigned long)loop,
				    (unsigned long)loop_end - 1);
	}
	/* As on silicon, a tick can get in between an overflow and its late interrupt. */
	CHECK_LE(in_kernel, getenv("SKID") ? 2 + wanted / 20 : 0);
}

PMU_TEST(samples_instructions)
{
	check_samples(EVENT(INSTRUCTIONS, .sample_period = 1000), 100250, 200);
}

PMU_TEST(samples_branches)
{
	check_samples(EVENT(BRANCH_INSTRUCTIONS, .sample_period = 10007), 1000000, 99);
}

PMU_TEST(samples_cycles)
{
	check_samples(EVENT(CPU_CYCLES, .sample_period = 7000), 100000, 42);
}
