// SPDX-License-Identifier: GPL-2.0
/* What a check says when it fails, and the small files that tests look at. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

bool *test_failed;
static char current_context[128];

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
	if (test_failed) {
		*test_failed = true;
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
