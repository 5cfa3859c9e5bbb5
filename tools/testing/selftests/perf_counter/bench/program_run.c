// SPDX-License-Identifier: GPL-2.0
/* Run a program under one side's tool, and read what the tool wrote. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <linux/perf_event.h>

#include "programs.h"

#define MAX_RUNS	3
/* In memory, so that no figure depends on the machine's file system. */
#define DIRECTORY	"/dev/shm/perf_counter_bench.XXXXXX"

static char directory[sizeof(DIRECTORY)] = DIRECTORY;
static const char *stop_server;

/* Both tools put the count first on its line. */
static void read_counts(struct run *run, FILE *file)
{
	char line[256];

	/* On a hybrid CPU, perf has a line for each kind of core. */
	while (fgets(line, sizeof(line), file))
		if (strstr(line, "instructions"))
			run->result += atol(line);
}

/* Both tools write perf.data, whose sixth and seventh words say where the records are. */
static void read_recording(struct run *run, FILE *file)
{
	struct perf_event_header header;
	__u64 words[7], lost;

	require(fread(words, sizeof(words), 1, file), "the recording is empty");
	for (__u64 at = words[5]; at < words[5] + words[6]; at += header.size) {
		require(!fseek(file, at, SEEK_SET) && fread(&header, sizeof(header), 1, file) &&
			header.size, "the recording is damaged");
		require(header.type != PERF_RECORD_THROTTLE, "the kernel skipped samples");
		run->result += header.type == PERF_RECORD_SAMPLE;
		if (header.type == PERF_RECORD_LOST_SAMPLES && fread(&lost, sizeof(lost), 1, file))
			run->lost += lost;
	}
}

static void read_result(struct run *run)
{
	FILE *file = fopen("result", "r");

	require(file, "the tool wrote no result");
	(run->report ? read_recording : read_counts)(run, file);
	fclose(file);
}

static void prepare_environment(void)
{
	char path[PATH_MAX];

	require(realpath("/proc/self/exe", path), "cannot find this program");
	strcpy(strrchr(path, '/'), "/inputs");
	require(!access(path, F_OK), "there is no %s; run 'make inputs'", path);
	must(setenv("INPUTS", path, 1));
	/* Silicon would pass both sides' limits on the rate of samples. */
	must(setenv("PERIOD", emulated ? "100003" : "1000003", 1));
	must(setenv("PERF_CONFIG", "/dev/null", 1));
	must(setenv("DEBUGINFOD_URLS", "", 1));
	/* How often Go collects garbage would otherwise depend on how its threads take turns. */
	must(setenv("GODEBUG", "gcstoptheworld=1", 1));
	must(setenv("LC_ALL", "C", 1));
	must(setenv("TMPDIR", directory, 1));
}

static void clean_up(void)
{
	char command[sizeof(directory) + 16];

	if (stop_server && system(stop_server))
		warnx("failed: %s", stop_server);
	sprintf(command, "rm -r %s", directory);
	if (chdir("/") || system(command))
		warnx("failed: %s", command);
}

/* A server may be another user's, and finds its own directory through this one. */
static void enter_directory(void)
{
	require(mkdtemp(directory), "cannot make %s", directory);
	atexit(clean_up);
	must(chmod(directory, 0711));
	must(chdir(directory));
}

/* @how is "exec" for a tool, so that the program is a child of the first process either way. */
static struct busy run_quietly(const char *how, const char *tool, const char *command)
{
	struct busy busy;
	char *line;

	must(asprintf(&line, "exec 2>said >/dev/null; %s %s %s || exit", how, tool, command));
	if (!timeline_run(line, &busy)) {
		warnx("failed: %s %s", tool, command);
		must(system("cat said >&2"));
		exit(EXIT_FAILURE);
	}
	free(line);
	return busy;
}

/* Keep the cheapest run, since the first two read the files in, and its result. */
static void run_program(struct run *run)
{
	for (int i = 0; i < MIN(nr_runs + 1, MAX_RUNS); i++) {
		struct busy busy = run_quietly(run->tool ? "exec" : "", run->tool ?: "",
					       run->program->command);

		require(busy.ns[IN_PROGRAM] && busy.ns[AFTER_PROGRAM],
			"the trace lacks the program's start or its end");
		if (!i || busy_in_all(&busy) < busy_in_all(&run->busy)) {
			run->busy = busy;
			rename("result", "best");
		}
		unlink("result");
	}
	rename("best", "result");
}

void measure_run(void *arg)
{
	struct run *run = arg;
	const struct program *program = run->program;

	use_cpus(run->nr_cpus);
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));
	enter_directory();
	prepare_environment();
	require(!program->start_server || !system(program->start_server), "failed: %s",
		program->start_server);
	stop_server = program->stop_server;

	run_program(run);
	if (run->tool)
		read_result(run);
	if (run->report) {
		struct busy busy = run_quietly("exec", run->report, "");

		run->reporting = busy_in_all(&busy);
	}
	exit(EXIT_SUCCESS);
}
