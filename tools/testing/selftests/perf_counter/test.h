/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tests, run by Linux's kselftest_harness.h. Include this in one file of each
 * program: it brings main(), and "program -h" lists the options.
 *
 * In the environment, T is an extended regular expression that picks tests by
 * "program.test".
 */
#ifndef SELFTESTS_PERF_COUNTER_TEST_H
#define SELFTESTS_PERF_COUNTER_TEST_H

#include <regex.h>

#include "guard.h"
#include "kselftest_harness.h"

#define DEFAULT_DEADLINE	120	/* seconds */

FIXTURE(guarded) {};

FIXTURE_SETUP(guarded)
{
	guard_test();
}

FIXTURE_TEARDOWN(guarded) {}

/* A test that is skipped unless @condition holds. "make test" must run it somewhere. */
#define TEST_DEADLINE(id, condition, seconds)			\
	static void test_##id(void);				\
	TEST_F_TIMEOUT(guarded, id, seconds)			\
	{							\
		if (condition)					\
			test_##id();				\
		else						\
			SKIP(, "needs %s", #condition);		\
	}							\
	static void test_##id(void)

#undef TEST
#define TEST_IF(id, condition)	TEST_DEADLINE(id, condition, DEFAULT_DEADLINE)
#define TEST(id)		TEST_IF(id, true)

#define PROGRAM_OPTION		"--program"

/*
 * Something for a test to exec: it gets "long arg" and returns an exit status.
 * It runs before the harness sets itself up, which would add to its counts.
 */
#define PROGRAM(id)									\
	static int program_##id(long arg);						\
	static void __attribute__((__constructor__(101)))				\
	enter_##id(int argc, char **argv)						\
	{										\
		if (argc == 4 && !strcmp(argv[1], PROGRAM_OPTION) && !strcmp(argv[2], #id)) \
			_exit(program_##id(strtol(argv[3], NULL, 10)));			\
	}										\
	static int program_##id(long arg __maybe_unused)

/* Exec @path, which is SELF or a copy of it, and run PROGRAM(@name) there. */
static inline void __noreturn exec_program(const char *path, const char *name, long arg)
{
	char text[24];

	/* A fixed width, so that parsing it costs the same for every value. */
	snprintf(text, sizeof(text), "%020ld", arg);
	execl(path, program_invocation_name, PROGRAM_OPTION, name, text, NULL);
	FAIL("cannot exec %s: %m", path);
}

/* The harness picks tests by their whole names, so give it those that match. */
static int run_matching(struct __fixture_metadata *fixture, const char *pattern)
{
	char *argv[1024] = { program_invocation_name, "-t", "" }, name[128];
	regex_t regex;
	int argc = 3;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		FAIL("T=%s is not a regular expression", pattern);
	for (struct __test_metadata *test = fixture->tests; test; test = test->next) {
		snprintf(name, sizeof(name), "%s.%s", fixture->name, test->name);
		if (regexec(&regex, name, 0, NULL, 0))
			continue;
		CHECK_LT(argc + 2, ARRAY_SIZE(argv));
		argv[argc++] = "-t";
		argv[argc++] = (char *)test->name;
	}
	return test_harness_run(argc, argv);
}

int main(int argc, char **argv)
{
	struct __fixture_metadata *fixture = &_guarded_fixture_object;
	const char *program = program_invocation_short_name;
	const char *end = strstr(program, "_test") ?: strchr(program, '\0');

	/* Results then bear the program's name, whatever its width. */
	fixture->name = strndup(program, end - program);
	if (argc == 1 && getenv("T"))
		return run_matching(fixture, getenv("T"));
	return test_harness_run(argc, argv);
}

#endif /* SELFTESTS_PERF_COUNTER_TEST_H */
