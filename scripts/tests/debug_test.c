// SPDX-License-Identifier: GPL-2.0
/*
 * Runs last in a guest with the debug kernel, and asks its checkers what they
 * saw. Saves gcov's counts in out/coverage/$JOB/, for coverage.bats. It is not a
 * script because that kernel takes seconds to start each program of the host.
 */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "test.h"

#define KMEMLEAK	"/sys/kernel/debug/kmemleak"
#define GCOV		"/sys/kernel/debug/gcov"
#define SAVED		"out/coverage"
#define SCAN_DEADLINE	600

static char text[16384];
static int saved_dir, nr_saved;

static bool has_kmemleak(void)
{
	CHECK(read_text("/proc/cmdline", text, sizeof(text)));
	return !strstr(text, "kmemleak=off");
}

/* kmemleak reports only what is five seconds old, and unchanged since a scan. */
TEST_DEADLINE(nothing_leaked, has_kmemleak(), SCAN_DEADLINE)
{
	sleep(5);
	CHECK_SYS(write_text(KMEMLEAK, "scan"));
	CHECK_SYS(write_text(KMEMLEAK, "scan"));
	CHECK(read_text(KMEMLEAK, text, sizeof(text)));
	if (text[0]) {
		dprintf(STDOUT_FILENO, "%s\n", text);
		FAIL("kmemleak found leaks");
	}
}

/* It turns itself off when it has complained, or has run out of room. */
TEST(lockdep_is_still_on)
{
	const char *label = " debug_locks:", *line;

	CHECK(read_text("/proc/lockdep_stats", text, sizeof(text)));
	line = strstr(text, label);
	CHECK(line);
	CHECK_EQ(atoi(line + strlen(label)), 1);
}

static void make_directory(int parent, const char *name)
{
	CHECK(!mkdirat(parent, name, 0777) || errno == EEXIST);
}

static int save(const char *path, const struct stat *stat __maybe_unused, int type,
		struct FTW *place __maybe_unused)
{
	ssize_t size;
	int from, to;

	if (type == FTW_D)
		make_directory(saved_dir, path);
	if (type != FTW_F)
		return 0;

	from = CHECK_SYS(open(path, O_RDONLY));
	to = CHECK_SYS(openat(saved_dir, path, O_WRONLY | O_CREAT | O_TRUNC, 0666));
	while ((size = CHECK_SYS(read(from, text, sizeof(text)))))
		CHECK_EQ(write(to, text, size), size);
	close(from);
	CHECK_SYS(close(to));
	nr_saved++;
	return 0;
}

TEST(coverage_is_saved)
{
	char objects[PATH_MAX], dir[PATH_MAX];

	snprintf(dir, sizeof(dir), SAVED "/%s", getenv("JOB") ?: "debug");
	make_directory(AT_FDCWD, SAVED);
	make_directory(AT_FDCWD, dir);
	saved_dir = CHECK_SYS(open(dir, O_PATH));

	CHECK(realpath("out/kernel/debug", objects));
	CHECK_SYS(chdir(GCOV));
	CHECK_SYS(chdir(objects + 1));
	CHECK_SYS(nftw(".", save, 16, FTW_PHYS));
	CHECK_GT(nr_saved, 0);
}
