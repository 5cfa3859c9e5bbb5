// SPDX-License-Identifier: GPL-2.0
/* What the kernel says about the PMU, and what it does without a usable one. */
#include "helpers.h"
#include "test.h"

#define COMMON	"cycles\ninstructions\ncache-references\ncache-misses\nbranches\nbranch-misses"
#define INTEL	COMMON "\nbus-cycles\nref-cycles"
#define FRONT	"\nstalled-cycles-frontend"
#define BACK	"\nstalled-cycles-backend"

/* The models of perf-counter-vm. PMU, in the environment, names the one in use. */
static const struct model {
	const char *model, *name, *microarchitecture;
	int version, counters, fixed_counters, width;
	const char *events;
} models[] = {
	{ "intel-v2",	  "intel", "core2",	  2, 5,  3, 40, INTEL },
	{ "intel-v4",	  "intel", "skylake",	  4, 7,  3, 48, INTEL },
	{ "intel-tsx",	  "intel", "skylake",	  4, 7,  3, 48, INTEL },
	{ "intel-v5",	  "intel", "golden-cove", 5, 12, 4, 48, INTEL },
	{ "intel-hybrid", "intel", "hybrid",	  5, 9,  3, 48, INTEL },
	{ "intel-v6",	  "intel", "hybrid",	  6, 11, 3, 48, INTEL },
	{ "amd-k7",	  "amd",   "k7",	  1, 4,  0, 48, COMMON FRONT BACK },
	{ "amd-15h",	  "amd",   "k7",	  1, 6,  0, 48, COMMON FRONT BACK },
	{ "amd-core",	  "amd",   "zen2",	  1, 6,  0, 48, COMMON FRONT },
	{ "amd-v2",	  "amd",   "zen4",	  2, 6,  0, 48, COMMON "\nref-cycles" FRONT },
	{ "amd-zen5",	  "amd",   "zen5",	  2, 6,  0, 48, COMMON "\nref-cycles" FRONT },
	{ "intel-v1",	  "none",  "none",	  0, 0,  0, 0,  "" },
	{ "intel-fake",	  "none",  "none",	  0, 0,  0, 0,  "" },
	{ "none",	  "none",  "none",	  0, 0,  0, 0,  "" },
};

static void check_text(const char *path, const char *expected)
{
	char text[256];

	CHECK(read_text(path, text, sizeof(text)));
	context("%s holds \"%s\"", path, text);
	CHECK(!strcmp(text, expected));
}

TEST_IF(sysfs_describes_the_model, getenv("PMU"))
{
	const struct model *model = models;

	while (strcmp(model->model, getenv("PMU")))
		CHECK(++model < models + ARRAY_SIZE(models));

	CHECK(!strcmp(machine()->name, model->name));
	CHECK_EQ(machine()->counters, model->counters);
	CHECK_EQ(machine()->fixed_counters, model->fixed_counters);
	CHECK_EQ(machine()->width, model->width);
	CHECK_EQ(machine()->version, model->version);
	check_text(PMU_DIR "microarchitecture", model->microarchitecture);
	check_text(PMU_DIR "events", model->events);
}

static bool is_model(const char *name)
{
	return getenv("PMU") && !strcmp(getenv("PMU"), name) && has_cpus(2);
}

/* Leaf 0xA shows only what both kinds have, and no other leaf shows more. */
TEST_IF(sysfs_describes_alder_lake, is_model("intel-hybrid"))
{
	check_text(PMU_DIR "performance/microarchitecture", "golden-cove");
	check_text(PMU_DIR "performance/counters", "12");
	check_text(PMU_DIR "performance/fixed_counters", "4");
	check_text(PMU_DIR "efficiency/microarchitecture", "gracemont");
	check_text(PMU_DIR "efficiency/counters", "9");
	check_text(PMU_DIR "efficiency/fixed_counters", "3");
}

TEST_IF(sysfs_describes_lunar_lake, is_model("intel-v6"))
{
	check_text(PMU_DIR "performance/microarchitecture", "lion-cove");
	check_text(PMU_DIR "performance/counters", "14");
	check_text(PMU_DIR "performance/fixed_counters", "4");
	check_text(PMU_DIR "efficiency/microarchitecture", "skymont");
	check_text(PMU_DIR "efficiency/counters", "14");
	check_text(PMU_DIR "efficiency/fixed_counters", "6");
}

TEST(description_is_read_only_and_public)
{
	static const char * const files[] = {
		PMU_DIR "name", PMU_DIR "version", PMU_DIR "counters", PMU_DIR "fixed_counters",
		PMU_DIR "width", PMU_DIR "events", PMU_DIR "cache_events",
		PMU_DIR "microarchitecture",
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
