// SPDX-License-Identifier: GPL-2.0
/*
 * Cleans up after a test. A fixture's teardown would not do: it does not run
 * when the test times out, and cannot wait for the test's orphans, whose
 * counters would then be on the PMU when the next test starts.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "guard.h"

#define MAX_SETTINGS	24

struct setting {
	char path[120];
	char old[32];
};

/* What a test's processes leave for the guard, however they end. */
struct report {
	bool failed;
	void (*clean_up)(void);
	unsigned int nr_settings;
	struct setting settings[MAX_SETTINGS];
};

static struct report *report;
static pid_t test_pid;

static void remember_setting(const char *path)
{
	struct setting *setting = report->settings;

	for (; setting < report->settings + report->nr_settings; setting++)
		if (!strcmp(setting->path, path))
			return;

	CHECK_LT(report->nr_settings, MAX_SETTINGS);
	snprintf(setting->path, sizeof(setting->path), "%s", path);
	if (!read_text(path, setting->old, sizeof(setting->old)))
		FAIL("cannot read %s: %m", path);
	report->nr_settings++;
}

void set_setting(const char *path, long long value)
{
	char text[32];

	remember_setting(path);
	snprintf(text, sizeof(text), "%lld", value);
	if (write_text(path, text))
		FAIL("cannot write %s to %s: %m", text, path);
}

void after_test(void (*fn)(void))
{
	report->clean_up = fn;
}

static void restore_settings(void)
{
	while (report->nr_settings) {
		struct setting *setting = &report->settings[--report->nr_settings];

		if (write_text(setting->path, setting->old)) {
			note("cannot restore %s: %m", setting->path);
			report->failed = true;
		}
	}
}

static void kill_test(int sig __maybe_unused)
{
	kill(-test_pid, SIGKILL);
}

void guard_test(void)
{
	int status;

	report = (void *)CHECK_SYS(mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	CHECK_SYS(setsid());
	test_pid = CHECK_SYS(fork());
	if (!test_pid) {
		CHECK_SYS(setsid());
		test_failed = &report->failed;
		return;
	}

	/* At the deadline the harness kills the group that we left, and our parent in it. */
	signal(SIGTERM, kill_test);
	CHECK_SYS(prctl(PR_SET_PDEATHSIG, SIGTERM));
	CHECK_SYS(waitpid(test_pid, &status, 0));
	if (status && !report->failed)
		note("ended with wait status %#x", status);

	kill_test(0);
	while (waitpid(-1, NULL, __WALL) > 0)
		;
	restore_settings();
	if (report->clean_up)
		report->clean_up();
	_exit(status || report->failed ? EXIT_FAILURE : EXIT_SUCCESS);
}
