// SPDX-License-Identifier: GPL-2.0
/* What kind of machine the tests are on. */
#include <cpuid.h>
#include <time.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "helpers.h"

#define EMULATOR_LEAF		0x40000f00
#define EMULATOR_SIGNATURE	0x554d5045	/* "EPMU" */

static void describe_cpu(struct machine *m)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	m->family = (eax >> 8) & 0xf;
	if (m->family == 0xf)
		m->family += (eax >> 20) & 0xff;

	__cpuid(EMULATOR_LEAF, eax, ebx, ecx, edx);
	m->emulated = edx == EMULATOR_SIGNATURE;
}

const struct machine *machine(void)
{
	static struct machine m;
	struct utsname uts;

	if (m.nr_cpus)
		return &m;

	if (!read_text(PMU_DIR "name", m.name, sizeof(m.name)))
		FAIL("this kernel has no perf_counter");
	m.version = read_number(PMU_DIR "version");
	m.counters = read_number(PMU_DIR "counters");
	m.fixed_counters = read_number(PMU_DIR "fixed_counters");
	m.general_counters = m.counters - m.fixed_counters;
	m.width = read_number(PMU_DIR "width");
	m.nr_cpus = CHECK_SYS(sysconf(_SC_NPROCESSORS_ONLN));
	CHECK_SYS(uname(&uts));
	m.kernel_64bit = !strcmp(uts.machine, "x86_64");
	m.preempt_rt = strstr(uts.version, "PREEMPT_RT");
	describe_cpu(&m);
	return &m;
}

/* Look before any test does, so that none has this among its counts. */
static void __constructor describe_machine(void)
{
	if (has_file(PMU_DIR))
		machine();
}

bool has_pmu(void)
{
	return strcmp(machine()->name, "none");
}

bool is_intel(void)
{
	return !strcmp(machine()->name, "intel");
}

bool is_amd(void)
{
	return !strcmp(machine()->name, "amd");
}

bool has_event(const char *name)
{
	char events[256], *rest = events;

	CHECK(read_text(PMU_DIR "events", events, sizeof(events)));
	while (rest)
		if (!strcmp(strsep(&rest, "\n"), name))
			return true;
	return false;
}

bool has_cpus(int nr)
{
	return machine()->nr_cpus >= nr;
}

bool has_file(const char *path)
{
	return !access(path, F_OK);
}

bool compares_stacks(void)
{
	return __builtin_cpu_supports("sse2");
}

bool thorough(void)
{
	return getenv("THOROUGH");
}

/* Under "-icount shift=0" an instruction takes a nanosecond. */
bool has_steady_time(void)
{
	__u64 extra = -1ULL;

	if (!machine()->emulated)
		return true;
	for (int i = 0; i < 5; i++) {
		__u64 start = __builtin_ia32_rdtsc(), took;

		spin(LOOP);
		took = __builtin_ia32_rdtsc() - start;
		if (took - 2 * LOOP < extra)
			extra = took - 2 * LOOP;
	}
	return extra < 30;
}

static int open_msrs(int cpu)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	return CHECK_SYS(open(path, O_RDWR));
}

__u64 read_msr(int cpu, __u32 msr)
{
	int fd = open_msrs(cpu);
	__u64 value;

	CHECK_SYS(pread(fd, &value, sizeof(value), msr));
	close(fd);
	return value;
}

void write_msr(int cpu, __u32 msr, __u64 value)
{
	int fd = open_msrs(cpu);

	/* Else the kernel logs a complaint. */
	CHECK_SYS(write_text("/sys/module/msr/parameters/allow_writes", "on"));
	CHECK_SYS(pwrite(fd, &value, sizeof(value), msr));
	CHECK_SYS(write_text("/sys/module/msr/parameters/allow_writes", "default"));
	close(fd);
}

int open_kernel_log(void)
{
	return CHECK_SYS(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));
}

bool next_log_line(int log, const char *prefix, char *line, size_t size)
{
	char record[8192], *text;
	ssize_t len;

	while ((len = read(log, record, sizeof(record) - 1)) > 0 || errno == EPIPE) {
		if (len <= 0)
			continue;
		record[len] = '\0';
		text = strchr(record, ';') + 1;
		if (!strncmp(text, prefix, strlen(prefix))) {
			snprintf(line, size, "%s", strsep(&text, "\n"));
			return true;
		}
	}
	return false;
}

void check_kernel_log(void)
{
	static const char *const alarms[] = { "BUG:", "WARNING:" };
	static int logs[ARRAY_SIZE(alarms)];
	char line[200];

	for (size_t i = 0; i < ARRAY_SIZE(alarms); i++) {
		if (!logs[i]) {
			logs[i] = open_kernel_log();
			CHECK_SYS(lseek(logs[i], 0, SEEK_END));
		}
		if (next_log_line(logs[i], alarms[i], line, sizeof(line)))
			FAIL("the kernel said: %s", line);
	}
}

void set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	set_setting(path, online);
}

long long overflow_interrupts(void)
{
	static char table[1 << 18];
	long long sum = 0;
	char *at, *end;

	CHECK(read_text("/proc/interrupts", table, sizeof(table)));
	end = strstr(table, "CNT:");
	CHECK(end);
	end += strlen("CNT:");
	do {
		at = end;
		sum += strtoll(at, &end, 10);
	} while (end != at);
	return sum;
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void mount_once(const char *type, const char *path)
{
	struct stat dir, parent;
	char above[128];

	snprintf(above, sizeof(above), "%s/..", path);
	CHECK_SYS(stat(path, &dir));
	CHECK_SYS(stat(above, &parent));
	if (dir.st_dev == parent.st_dev)
		CHECK_SYS(mount(type, path, type, 0, NULL));
}
