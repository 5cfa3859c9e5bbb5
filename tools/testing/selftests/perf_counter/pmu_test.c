// SPDX-License-Identifier: GPL-2.0
/* What the kernel says about the PMU, and what it does without a usable one. */
#include "helpers.h"
#include "test.h"

#define COMMON	"cycles\ninstructions\ncache-references\ncache-misses\nbranches\nbranch-misses"

/* The models of perf-counter-vm. PMU, in the environment, names the one in use. */
static const struct model {
	const char *model, *name;
	int counters, fixed_counters, width;
	const char *events;
} models[] = {
	{ "intel-v2",	"intel", 5, 3, 40, COMMON "\nbus-cycles\nref-cycles" },
	{ "intel-v4",	"intel", 7, 3, 48, COMMON "\nbus-cycles\nref-cycles" },
	{ "amd-k7",	"amd",	 4, 0, 48, COMMON },
	{ "amd-15h",	"amd",	 6, 0, 48, COMMON },
	{ "amd-core",	"amd",	 6, 0, 48, COMMON },
	{ "amd-v2",	"amd",	 6, 0, 48, COMMON "\nref-cycles" },
	{ "intel-v1",	"none",	 0, 0, 0,  "" },
	{ "intel-fake",	"none",	 0, 0, 0,  "" },
	{ "none",	"none",	 0, 0, 0,  "" },
};

TEST_IF(sysfs_describes_the_model, getenv("PMU"))
{
	const struct model *model = models;
	char events[256];

	while (strcmp(model->model, getenv("PMU")))
		CHECK(++model < models + ARRAY_SIZE(models));

	CHECK(!strcmp(machine()->name, model->name));
	CHECK_EQ(machine()->counters, model->counters);
	CHECK_EQ(machine()->fixed_counters, model->fixed_counters);
	CHECK_EQ(machine()->width, model->width);
	if (is_intel())
		CHECK_EQ(machine()->version, atoi(model->model + strlen("intel-v")));
	CHECK(read_text(PMU_DIR "events", events, sizeof(events)));
	CHECK(!strcmp(events, model->events));
}

TEST(description_is_read_only_and_public)
{
	static const char * const files[] = {
		PMU_DIR "name", PMU_DIR "version", PMU_DIR "counters", PMU_DIR "fixed_counters",
		PMU_DIR "width", PMU_DIR "events",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		CHECK_ERRNO(write_text(files[i], "1"), EACCES);
	become_user(ORDINARY_UID);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		CHECK_SYS(open(files[i], O_RDONLY));
}

/* A machine that has been up for long has lost the start of its log. */
static bool has_boot_log(void)
{
	char line[16];
	int log = open_kernel_log();
	bool found = next_log_line(log, "Linux version", line, sizeof(line));

	close(log);
	return found;
}

TEST_IF(one_line_at_boot, has_boot_log())
{
	int log = open_kernel_log();
	char line[256], width[16];

	CHECK(next_log_line(log, "perf_counter: ", line, sizeof(line)));
	context("%s", line);
	snprintf(width, sizeof(width), "%d", machine()->width);
	if (has_pmu())
		CHECK(strcasestr(line, machine()->name) && strstr(line, width));
	else
		CHECK(strcasestr(line, "software"));

	while (next_log_line(log, "perf_counter: ", line, sizeof(line)))
		CHECK(strstr(line, "CPU#"));
}

TEST_IF(sysrq_p_dumps_the_registers, has_pmu() && has_file("/proc/sysrq-trigger"))
{
	int log = open_kernel_log(), lines = 0, fd;
	char line[256], prefix[32];
	bool shows_select = false;

	pin_to_cpu(machine()->nr_cpus - 1);
	snprintf(prefix, sizeof(prefix), "perf_counter: CPU#%d", sched_getcpu());
	fd = open_self(USER_EVENT(PERF_COUNTER_RAW(0x5ad1)));
	CHECK_SYS(lseek(log, 0, SEEK_END));
	CHECK_SYS(write_text("/proc/sysrq-trigger", "p"));
	close(fd);

	for (; next_log_line(log, prefix, line, sizeof(line)); lines++)
		shows_select |= !!strstr(line, "5ad1");
	CHECK_GE(lines, machine()->counters);
	CHECK(shows_select);
}

TEST_IF(hardware_events_need_a_pmu, !has_pmu())
{
	int leader = open_self(EVENT(SW(PAGE_FAULTS)));

	for (int id = 0; id < PERF_COUNTER_HW_MAX; id++)
		CHECK_ERRNO(try_open_self(EVENT(id)), ENODEV);
	CHECK_ERRNO(try_open_self(EVENT(PERF_COUNTER_RAW(0xc0))), ENODEV);
	CHECK_ERRNO(try_open(EVENT(HW(INSTRUCTIONS)), -1, 0, -1), ENODEV);
	CHECK_ERRNO(try_open(EVENT(HW(INSTRUCTIONS)), 0, -1, leader), ENODEV);

	touch_pages(10);
	CHECK_GE(read_count(leader), 10);
	CHECK_SYS(write_text("/proc/sysrq-trigger", "p"));
}
