// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/benchmark_json.h"
#include "gate/child.h"
#include "gate/jobs.h"
#include "gate/libraries.h"
#include "gate/run.h"
#include "gate/settings.h"
#include "util/util.h"

struct worker {
	pid_t pid;
	size_t job;
	int result;		/* a file for the benchmark, in JSON */
	int output, errors;	/* files, for a list */
};

static void take_streams(const struct worker *worker, struct buffer *arguments)
{
	/* The launcher no longer sees where the output ends up, and must still not list that. */
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		guest_add_option(arguments, "--hide", xasprintf("/proc/%d/fd/%d", getppid(), fd));
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(worker->output, STDOUT_FILENO);
	dup2(worker->errors, STDERR_FILENO);
}

/* Both runs must have the same input. */
static void enter_copy(const struct checkout *checkout)
{
	struct stat st;
	bool is_file = !fstat(STDIN_FILENO, &st) && S_ISREG(st.st_mode);

	dup2(open(is_file ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	if (chdir(checkout->directory) || setenv("PWD", checkout->directory, 1))
		die("cannot enter %s: %m", checkout->directory);
}

static __noreturn void work(const struct batch *batch, const struct worker *worker)
{
	const struct job *job = &batch->jobs[worker->job];
	char **variables = (char **)job->variables.data;
	struct buffer arguments = {};
	struct benchmark benchmark = {};
	int status;

	buffer_add(&arguments, job->launcher.data, job->launcher.size);
	buffer_add(&arguments, batch->hidden->data, batch->hidden->size);
	guest_add_option(&arguments, "--smp", job->cpus);
	if (batch->is_list)
		take_streams(worker, &arguments);
	if (batch->checkout)
		enter_copy(batch->checkout);

	benchmark_set_command(&benchmark, job->command);
	status = run_benchmark(&benchmark, &arguments, job->command, batch->is_baseline);
	if (status)
		exit(status);
	if (batch->is_of_revision)
		checkout_refuse_strays(batch->checkout, &benchmark.opened);
	libraries_find(&benchmark, batch->checkout ? batch->checkout->temporary : NULL);
	for (size_t i = 0; i < buffer_count(&job->variables, char *); i++)
		settings_add_variable(&benchmark, variables[i]);
	if (dprintf(worker->result, "%s", json_dumps(benchmark_to_json(&benchmark), 0)) < 0)
		die("cannot keep the costs of '%s': %m", job->name);
	exit(EXIT_SUCCESS);
}

static void start(const struct batch *batch, struct worker *worker, size_t job)
{
	*worker = (struct worker){ .job = job, .result = child_file() };
	if (batch->is_list) {
		worker->output = child_file();
		worker->errors = child_file();
	}
	worker->pid = child_start();
	if (!worker->pid)
		work(batch, worker);
}

static void pass_on(int fd, FILE *out)
{
	struct buffer text = child_file_take(fd);

	fwrite(text.data, 1, text.size, out);
	fflush(out);
	buffer_free(&text);
}

static void finish(const struct batch *batch, const struct worker *worker,
		   struct job_result *result)
{
	struct buffer text = child_file_take(worker->result);
	json_t *json = json_loadb(text.data, text.size, 0, NULL);
	const char *wrong = result->status ? NULL : benchmark_from_json(&result->benchmark, json);

	if (batch->is_list) {
		pass_on(worker->output, stdout);
		pass_on(worker->errors, stderr);
	}
	if (wrong)
		die("the run of '%s' gave no \"%s\"", batch->jobs[worker->job].name, wrong);
	json_decref(json);
	buffer_free(&text);
}

struct job_result *jobs_run(const struct batch *batch)
{
	struct job_result *results = xcalloc(batch->nr_jobs, sizeof(*results));
	struct worker *workers = xcalloc(batch->nr_at_once, sizeof(*workers));
	size_t next = 0, nr_busy = 0;

	while (next < batch->nr_jobs || nr_busy) {
		pid_t pid = -1;
		int status;

		while (next < batch->nr_jobs && nr_busy < batch->nr_at_once)
			start(batch, &workers[nr_busy++], next++);
		status = child_wait(&pid);
		for (size_t i = 0; i < nr_busy; i++) {
			if (workers[i].pid != pid)
				continue;
			results[workers[i].job].status = status;
			finish(batch, &workers[i], &results[workers[i].job]);
			workers[i] = workers[--nr_busy];
			break;
		}
	}
	free(workers);
	return results;
}
