// SPDX-License-Identifier: GPL-2.0
/* Runs the tests of one program, each in its own process; see harness.h. */
#include <fcntl.h>
#include <regex.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "harness.h"

#define PROGRAM_OPTION	"--program"
#define MAX_SETTINGS	24

struct setting {
	char path[120];
	char old[32];
};

/* What a test's processes leave for the harness, however they end. */
struct report {
	bool failed;
	unsigned int nr_settings;
	struct setting settings[MAX_SETTINGS];
};

static struct report *report;
static struct test *tests, **last_test = &tests;
static char current_context[128];

void register_test(struct test *test)
{
	*last_test = test;
	last_test = &test->next;
}

void note(const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	dprintf(STDOUT_FILENO, "# %s\n", text);
}

void context(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(current_context, sizeof(current_context), fmt, args);
	va_end(args);
}

void fail_at(const char *file, int line, const char *fmt, ...)
{
	char text[400];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	note("%s:%d: %s", file, line, text);
	if (current_context[0])
		note("  at: %s", current_context);

	/* Take the whole test down: others may be waiting for this process. */
	if (report) {
		report->failed = true;
		kill(0, SIGKILL);
	}
	_exit(EXIT_FAILURE);
}

void check_relation(const char *file, int line, const char *text,
		    enum relation relation, long long a, long long b)
{
	const bool holds[] = {
		[IS_EQ] = a == b, [IS_NE] = a != b,
		[IS_LT] = a < b,  [IS_LE] = a <= b,
		[IS_GT] = a > b,  [IS_GE] = a >= b,
	};

	if (!holds[relation])
		fail_at(file, line, "%s, but they are %lld and %lld", text, a, b);
}

void check_range(const char *file, int line, const char *text,
		 long long value, long long low, long long high)
{
	if (value < low || value > high)
		fail_at(file, line, "%s is %lld, not in %lld..%lld", text, value, low, high);
}

long check_sys(const char *file, int line, const char *text, long ret)
{
	if (ret == -1)
		fail_at(file, line, "%s: %s", text, strerrorname_np(errno));
	return ret;
}

void check_errno(const char *file, int line, const char *text, long ret, int expected)
{
	if (ret != -1 || errno != expected)
		fail_at(file, line, "%s: expected %s, got %s", text, strerrorname_np(expected),
			ret == -1 ? strerrorname_np(errno) : "success");
}

bool read_text(const char *path, char *buf, size_t size)
{
	int fd = open(path, O_RDONLY);
	size_t len = 0;
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, buf + len, size - 1 - len)) > 0)
		len += got;
	close(fd);

	if (len && buf[len - 1] == '\n')
		len--;
	buf[len] = '\0';
	return !got;
}

long long read_number(const char *path)
{
	char text[32];

	if (!read_text(path, text, sizeof(text)))
		FAIL("cannot read %s: %m", path);
	return strtoll(text, NULL, 0);
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	ssize_t written;

	if (fd < 0)
		return -1;
	written = write(fd, text, strlen(text));
	close(fd);
	return written < 0 ? -1 : 0;
}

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

__u32 random_below(__u32 limit)
{
	static bool seeded;
	static __u64 state;

	if (!seeded) {
		state = strtoull(getenv("SEED") ?: "1", NULL, 0);
		seeded = true;
		note("SEED=%llu", state);
	}
	/* Knuth's 64-bit linear congruential generator; only its top is good. */
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 32) * limit >> 32;
}

void exec_program(const char *path, const char *name, long arg)
{
	char text[24];

	/* A fixed width, so that parsing it costs the same for every value. */
	snprintf(text, sizeof(text), "%020ld", arg);
	execl(path, program_invocation_name, PROGRAM_OPTION, name, text, NULL);
	FAIL("cannot exec %s: %m", path);
}

static int run_program(const char *name, const char *arg)
{
	for (struct test *test = tests; test; test = test->next)
		if (test->program && !strcmp(test->name, name))
			return test->program(strtol(arg, NULL, 10));
	FAIL("no program %s", name);
}

/* Returns false if the deadline passes, and dies after the test if told to. */
static bool await_test(pid_t pid, const struct test *test, const sigset_t *signals, int *status)
{
	const struct timespec deadline = { .tv_sec = test->deadline };

	while (waitpid(pid, status, WNOHANG) != pid) {
		int sig = sigtimedwait(signals, NULL, &deadline);

		if (sig == SIGINT || sig == SIGTERM)
			raise(sig);
		else if (sig == SIGCHLD || errno == EINTR)
			continue;
		return false;
	}
	return true;
}

static bool run_test(const struct test *test)
{
	sigset_t signals, old;
	int status = 0;
	pid_t pid;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, &old);
	report->failed = false;

	pid = fork();
	if (!pid) {
		setsid();
		sigprocmask(SIG_SETMASK, &old, NULL);
		test->run();
		_exit(EXIT_SUCCESS);
	}

	if (pid < 0 || !await_test(pid, test, &signals, &status)) {
		note("did not finish in %u seconds", test->deadline);
		report->failed = true;
	} else if (status && !report->failed) {
		note("ended with wait status %#x", status);
		report->failed = true;
	}

	/* Orphans come to us, so no counter outlives its test. */
	if (pid > 0)
		kill(-pid, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		;
	restore_settings();
	sigprocmask(SIG_SETMASK, &old, NULL);
	return !report->failed;
}

static const char *full_name(const struct test *test)
{
	const char *program = program_invocation_short_name;
	const char *end = strstr(program, "_test") ?: strchr(program, '\0');
	static char name[128];

	snprintf(name, sizeof(name), "%.*s.%s", (int)(end - program), program, test->name);
	return name;
}

/* Drop what T or the machine rules out, and return how many tests are left. */
static int plan_tests(void)
{
	const char *pattern = getenv("T") ?: "";
	struct test **link = &tests;
	regex_t regex;
	int nr = 0;

	if (*pattern && regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		FAIL("T=%s is not a regular expression", pattern);

	while (*link) {
		struct test *test = *link;

		if (!test->run || (*pattern && regexec(&regex, full_name(test), 0, NULL, 0)) ||
		    !test->applies()) {
			*link = test->next;
		} else {
			link = &test->next;
			nr++;
		}
	}
	return nr;
}

static long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	int nr = 0, failures = 0;

	if (argc == 4 && !strcmp(argv[1], PROGRAM_OPTION))
		return run_program(argv[2], argv[3]);

	dprintf(STDOUT_FILENO, "TAP version 13\n1..%d\n", plan_tests());
	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	report = (void *)CHECK_SYS(mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0));

	for (struct test *test = tests; test; test = test->next) {
		long long start = now_ms();
		bool ok = run_test(test);

		if (getenv("TIMES"))
			note("%lld ms", now_ms() - start);
		dprintf(STDOUT_FILENO, "%s %d %s\n", ok ? "ok" : "not ok", ++nr, full_name(test));
		failures += !ok;
	}
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
