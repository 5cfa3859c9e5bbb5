// SPDX-License-Identifier: GPL-2.0
/* perf-counter gate: run benchmarks, hold them against others, and save them. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "gate/guest.h"
#include "gate/judge.h"
#include "gate/settings.h"
#include "util/command.h"
#include "util/output_file.h"
#include "util/util.h"

#define EXIT_SLOWER	1

struct gate {
	struct gate_options options;
	struct gate_file *baseline;
	struct output_file save, json, markdown, flame_graph;
	struct buffer hidden;			/* arguments for the launcher */
	struct job_result *before, *now;	/* for each job */
	struct buffer earlier_names;		/* in the revision's list */
	struct summary summary;			/* it starts with a verdict for each job, if any */
};

/* A program that lists its directory, as Python does, would count our files too. */
static void keep_unlisted(struct gate *gate, const char *path)
{
	if (path)
		guest_add_option(&gate->hidden, "--hide", path);
}

static void hide_other_baselines(struct gate *gate)
{
	glob_t found;

	if (glob("*.json", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (gate_file_is_ours(found.gl_pathv[i]))
			keep_unlisted(gate, xstrdup(found.gl_pathv[i]));
	globfree(&found);
}

static void open_output(struct gate *gate, struct output_file *file, const char *option,
			const char *path, unsigned int flags)
{
	if (path)
		output_file_open(file, option, path, OUTPUT_WHOLE | flags);
	keep_unlisted(gate, path);
}

static void protect(struct gate *gate, const char *path, const char *what)
{
	if (path)
		output_file_protect(open(path, O_PATH | O_CLOEXEC), what);
	keep_unlisted(gate, path);
}

static void open_outputs(struct gate *gate)
{
	const struct gate_options *options = &gate->options;

	protect(gate, options->list, "the list");
	/* This one may be the baseline. */
	open_output(gate, &gate->save, "--save", options->save, OUTPUT_IN_TURN);
	protect(gate, options->baseline, "the baseline");
	protect(gate, options->compared, "a baseline");
	open_output(gate, &gate->json, "--json", options->json, 0);
	open_output(gate, &gate->markdown, "--markdown", options->markdown, 0);
	open_output(gate, &gate->flame_graph, "--flamegraph", options->flame_graph, 0);
	hide_other_baselines(gate);
	/* A file that cannot be added to is refused before the run. */
	gate_file_free(gate_file_load_or_new(gate->save.target));
}

/* A lone benchmark that cannot be compared is not worth running. */
static void require_saved(const struct gate *gate, const struct job *job)
{
	struct benchmark new = {};
	char *difference;

	gate_file_require(gate->baseline, job->name);
	benchmark_set_command(&new, job->command);
	difference = settings_command_difference(&gate->before->benchmark, &new);
	if (difference)
		die("%s\nNothing was compared; run it as it was saved, or save it again.",
		    difference);
	benchmark_free(&new);
}

static void read_baseline(struct gate *gate)
{
	struct gate_options *options = &gate->options;

	gate->before = xcalloc(options->nr_jobs, sizeof(*gate->before));
	for (size_t i = 0; i < options->nr_jobs; i++) {
		struct benchmark *old = &gate->before[i].benchmark;
		struct job *job = &options->jobs[i];

		if (gate->baseline)
			gate_file_get(gate->baseline, job->name, old);
		job->cpus = job->cpus ?: benchmark_setting(old, "smp") ?: DEFAULT_CPUS;
	}
	if (gate->baseline && !options->list)
		require_saved(gate, options->jobs);
}

static void refuse_piped_input(void)
{
	struct stat st;
	int waiting;

	if (!fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) &&
	    !ioctl(STDIN_FILENO, FIONREAD, &waiting) && waiting)
		die("--against runs the command twice, and a pipe can be read only once\n"
		    "Redirect its input from a file, or from /dev/null.");
}

static bool any_succeeded(const struct gate *gate)
{
	for (size_t i = 0; i < gate->options.nr_jobs; i++)
		if (!gate->now[i].status)
			return true;
	return false;
}

static void read_earlier_list(struct gate *gate)
{
	char *list = checkout_place_of(&gate->options.checkout, gate->options.list);

	if (list && !access(list, F_OK))
		gate->earlier_names = gate_options_names_in(list);
	free(list);
}

/* The user's files go first, since a mistake is likelier to show in them. */
static void run_against(struct gate *gate, struct batch *batch)
{
	struct checkout *checkout = &gate->options.checkout;

	batch->checkout = checkout;
	checkout_open(checkout);
	checkout_build(checkout, false);
	if (!batch->is_list)
		refuse_piped_input();
	gate->now = jobs_run(batch);
	if (any_succeeded(gate)) {
		checkout_build(checkout, true);
		batch->is_baseline = true;
		batch->is_of_revision = true;
		free(gate->before);
		gate->before = jobs_run(batch);
		if (batch->is_list)
			read_earlier_list(gate);
	} else {
		note("the copy lacks the files that git ignores; --build or --share adds them");
	}
	checkout_close(checkout);
}

static void run(struct gate *gate)
{
	const struct gate_options *options = &gate->options;
	struct batch batch = {
		.jobs = options->jobs, .nr_jobs = options->nr_jobs,
		.nr_at_once = options->nr_at_once, .hidden = &gate->hidden,
		.is_list = options->list, .is_baseline = options->save,
	};

	if (options->checkout.revision)
		run_against(gate, &batch);
	else
		gate->now = jobs_run(&batch);
}

static void put_summary(const struct gate *gate, struct output_file *file,
			void (*put)(const struct summary *summary, FILE *out))
{
	if (!file->path)
		return;
	put(&gate->summary, output_file_start(file));
	output_file_close(file);
}

/* Return the exit status. A benchmark that was not judged outweighs one that is slower. */
static int report(struct gate *gate)
{
	struct summary *summary = &gate->summary;

	summary_arrange(summary);
	summary_put_text(summary, stderr);
	for (size_t i = 0; i < summary->nr_verdicts; i++)
		limits_tell_unmatched(summary->verdicts[i].limits);
	put_summary(gate, &gate->json, summary_put_json);
	put_summary(gate, &gate->markdown, summary_put_markdown);
	put_summary(gate, &gate->flame_graph, summary_put_flame_graph);

	for (size_t i = 0; i < summary->nr_verdicts; i++)
		if (summary->verdicts[i].standing == STANDING_UNJUDGED)
			return EXIT_TROUBLE;
	if (summary_standing(summary) == STANDING_UNJUDGED) {
		note("the two sides have no benchmark in common, so nothing was compared");
		return EXIT_TROUBLE;
	}
	return summary_standing(summary) == STANDING_SLOWER ? EXIT_SLOWER : 0;
}

/* A rise must not become the new baseline by failing once. */
static bool is_to_be_saved(const struct gate *gate, size_t job)
{
	const struct gate_options *options = &gate->options;

	if (gate->now[job].status)
		return false;
	return !are_one_file(options->save, options->baseline) ||
	       (gate->summary.verdicts[job].standing != STANDING_SLOWER &&
		!gate->summary.verdicts[job].is_mismatch);
}

static void tell_saved(const char *name, const char *path, const struct benchmark *benchmark)
{
	const struct costs *totals = &benchmark->totals;

	if (!benchmark->unjudged)
		note("saved '%s' in %s: an estimated %s of CPU time, %s elapsed, %s of memory",
		     name, path, words_of_cost(totals, COST_CPU_TIME).text,
		     words_of_cost(totals, COST_ELAPSED_TIME).text,
		     words_of_cost(totals, COST_PEAK_MEMORY).text);
	else if (benchmark->regions.nr)
		note("saved '%s' in %s: %zu region%s", name, path, benchmark->regions.nr,
		     benchmark->regions.nr == 1 ? "" : "s");
	else
		note("saved '%s' in %s, but it cannot be judged: %s", name, path,
		     benchmark->unjudged);
}

static void drop_removed(const struct gate_options *options, struct gate_file *file)
{
	const char *ours = judge_list_name(options), *next = gate_file_next(file, NULL);

	for (const char *name = next; ours && name; name = next) {
		next = gate_file_next(file, name);
		if (strcmp(gate_file_list_of(file, name) ?: "", ours) ||
		    judge_is_listed(options, name))
			continue;
		note("'%s' is no longer in %s, and is dropped from %s", name, ours, options->save);
		gate_file_drop(file, name);
	}
}

/* Other gates may have saved since we started, so the file is read again when it is our turn. */
static void write_baseline(struct gate *gate, const bool *saved)
{
	const struct gate_options *options = &gate->options;
	const char *list = judge_list_name(options);
	FILE *out = output_file_start(&gate->save);
	/* A stream has no target, and no earlier benchmarks to keep. */
	struct gate_file *file = gate_file_load_or_new(gate->save.target);

	drop_removed(options, file);
	for (size_t i = 0; i < options->nr_jobs; i++) {
		gate->now[i].benchmark.list = list ? xstrdup(list) : NULL;
		if (saved[i])
			gate_file_put(file, options->jobs[i].name, &gate->now[i].benchmark);
	}
	gate_file_write(file, out);
	output_file_close(&gate->save);
	gate_file_free(file);
}

static void save(struct gate *gate)
{
	const struct gate_options *options = &gate->options;
	bool *saved = xcalloc(options->nr_jobs, sizeof(*saved)), any = false;

	for (size_t i = 0; i < options->nr_jobs; i++) {
		saved[i] = is_to_be_saved(gate, i);
		any |= saved[i];
	}
	if (any)
		write_baseline(gate, saved);
	for (size_t i = 0; i < options->nr_jobs; i++) {
		const char *name = options->jobs[i].name;

		if (saved[i])
			tell_saved(name, options->save, &gate->now[i].benchmark);
		else if (gate->now[i].status)
			note("the run of '%s' failed with status %d, so it was not saved", name,
			     gate->now[i].status);
		else
			note("'%s' did not pass, so it was not saved in %s", name, options->save);
	}
	free(saved);
}

/* Return that of the first command to have failed, or else @status. Ours alone means slower. */
static int status_of_runs(const struct gate *gate, int status)
{
	for (size_t i = 0; i < gate->options.nr_jobs; i++) {
		int own = gate->now[i].status;

		if (own)
			return own == EXIT_SLOWER ? EXIT_TROUBLE : own;
	}
	return status;
}

int cmd_gate(int argc, char **argv)
{
	static struct gate gate;
	const struct gate_options *options = &gate.options;
	int status = 0;

	gate_options_parse(&gate.options, argc, argv);
	gate.summary.is_list = options->list || !options->common.name;
	if (options->baseline)
		gate.baseline = gate_file_load(options->baseline);
	if (options->compared) {
		judge_files(&gate.summary, options, gate.baseline,
			    gate_file_load(options->compared));
		open_outputs(&gate);
		return report(&gate);
	}

	read_baseline(&gate);
	open_outputs(&gate);
	run(&gate);
	if (options->baseline || options->checkout.revision) {
		judge_jobs(&gate.summary, options, gate.before, gate.now);
		if (options->baseline && options->list)
			judge_removed(&gate.summary, options, gate.baseline);
		judge_unlisted(&gate.summary, options, &gate.earlier_names);
		status = report(&gate);
	}
	if (options->save)
		save(&gate);
	return status_of_runs(&gate, status);
}
