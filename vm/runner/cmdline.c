// SPDX-License-Identifier: GPL-2.0
/* The guest kernel's command line. */
#include <unistd.h>

#include "runner.h"

#define ICOUNT_TSC_KHZ	1000000
#define MAX_CMDLINE	2047

static const char fixed_arguments[] =
	/* Print warnings and worse. Stop the machine on an oops, with backtraces. */
	"console=ttyS0,115200 loglevel=5 oops=panic panic=-1 panic_print=0xc0 reboot=t "
	/* The same addresses on every run. */
	"nokaslr norandmaps "
	/* To patch out each LOCK prefix for one CPU takes long, and gains nothing here. */
	"noreplace-smp "
	/* A large allocation must not just fail where the host's memory would have served. */
	"sysctl.vm.overcommit_memory=1 "
	/* Leave the PMU to the command. */
	"nmi_watchdog=0 "
	/* A busy host can starve a CPU for any time; --timeout finds real hangs. */
	"tsc=reliable no_timer_check nosoftlockup rcupdate.rcu_cpu_stall_suppress=1 "
	/* The same for work items. */
	"workqueue.watchdog_thresh=0 "
	/* For machine_ask_for_backtrace(). */
	"unknown_nmi_panic";

/* The timing model knows a process by its page tables, of which it would see only a copy. */
static const char simulation_arguments[] = " pti=off";

/* The gate has no use for tracefs, which takes a fifth of the boot. */
static const char gate_arguments[] = " initcall_blacklist=trace_eval_init,tracer_init_tracefs";

struct instant {
	int64_t ns;
	uint64_t tsc;
};

/* Read both clocks at once: of several tries, take the one least disturbed. */
static struct instant read_clocks(void)
{
	uint64_t best = UINT64_MAX;
	struct instant instant = {};

	for (int i = 0; i < 16; i++) {
		uint64_t before = __builtin_ia32_rdtsc();
		int64_t ns = clock_ns();
		uint64_t took = __builtin_ia32_rdtsc() - before;

		if (took < best) {
			best = took;
			instant = (struct instant){ ns, before + took / 2 };
		}
	}
	return instant;
}

/*
 * The guest's TSC runs at the host's rate. The guest's own calibration takes
 * long, and fails when the host preempts it.
 */
static unsigned long host_tsc_khz(void)
{
	struct instant start = read_clocks(), end;

	usleep(10000);
	end = read_clocks();
	return 1e6 * (end.tsc - start.tsc) / (end.ns - start.ns);
}

unsigned long guest_tsc_khz(const struct options *options)
{
	static unsigned long khz;

	if (!khz)
		khz = options->icount ? ICOUNT_TSC_KHZ : host_tsc_khz();
	return khz;
}

char *kernel_command_line(const struct options *options)
{
	char *line = format("%s tsc_early_khz=%lu%s%s%s", fixed_arguments, guest_tsc_khz(options),
			    options->simulate ? simulation_arguments : "",
			    options->report_fd >= 0 ? gate_arguments : "", options->append);

	if (strlen(line) > MAX_CMDLINE)
		diex("--append: the kernel's command line is too long by %zu bytes",
		     strlen(line) - MAX_CMDLINE);
	return line;
}
