// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>

#include "gate/judge.h"
#include "util/util.h"

/* The launcher's, after a timeout */
#define EXIT_TIMEOUT	124

const char *judge_list_name(const struct gate_options *options)
{
	const char *list = options->list;
	struct stat st;

	if (!list || stat(list, &st) || !S_ISREG(st.st_mode) || !strncmp(list, "/dev/", 5))
		return NULL;
	return strncmp(list, "./", 2) ? list : list + 2;
}

static struct verdict *add_verdict(struct summary *summary, const char *name, struct limit *limits)
{
	summary->verdicts = grow_array(summary->verdicts, summary->nr_verdicts,
				       sizeof(*summary->verdicts));
	summary->verdicts[summary->nr_verdicts] = (struct verdict){
		.name = name, .limits = limits,
	};
	return &summary->verdicts[summary->nr_verdicts++];
}

/* One of the two may be empty. */
static void judge(struct verdict *verdict, const struct benchmark *old, const struct benchmark *new)
{
	if (old->command && new->command)
		verdict_reach(verdict, old, new);
	else
		verdict_declare(verdict, new->command ? STANDING_NEW : STANDING_REMOVED, NULL);
}

/* A command that fails in the revision is taken to lack the benchmark, unless the guest failed. */
static void judge_failed_revision(struct verdict *verdict, const char *revision, int status)
{
	bool is_trouble = status == EXIT_TROUBLE || status == EXIT_TIMEOUT;

	verdict_declare(verdict, is_trouble ? STANDING_UNJUDGED : STANDING_NEW,
			xasprintf("in %s it failed with status %d%s", revision, status,
				  is_trouble ? "" : "; --share PATH adds a file that it lacks"));
}

void judge_jobs(struct summary *summary, const struct gate_options *options,
		const struct job_result *before, const struct job_result *now)
{
	for (size_t i = 0; i < options->nr_jobs; i++) {
		const struct job *job = &options->jobs[i];
		struct verdict *verdict = add_verdict(summary, job->name, job->limits);

		if (now[i].status)
			verdict_declare(verdict, STANDING_UNJUDGED,
					xasprintf("the run failed with status %d", now[i].status));
		else if (before[i].status)
			judge_failed_revision(verdict, options->checkout.revision,
					      before[i].status);
		else
			judge(verdict, &before[i].benchmark, &now[i].benchmark);
	}
}

static const struct job *find_job(const struct gate_options *options, const char *name)
{
	size_t place = json_integer_value(json_object_get(options->places, name));

	return place ? &options->jobs[place - 1] : NULL;
}

bool judge_is_listed(const struct gate_options *options, const char *name)
{
	return find_job(options, name);
}

void judge_removed(struct summary *summary, const struct gate_options *options,
		   const struct gate_file *baseline)
{
	const char *ours = judge_list_name(options);

	for (const char *name = NULL; (name = gate_file_next(baseline, name));) {
		const char *list = gate_file_list_of(baseline, name);

		if (!find_job(options, name) && (!list || !ours || !strcmp(list, ours)))
			verdict_declare(add_verdict(summary, name, NULL), STANDING_REMOVED, NULL);
	}
}

void judge_unlisted(struct summary *summary, const struct gate_options *options,
		    const struct buffer *names)
{
	for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1)
		if (!find_job(options, names->data + at))
			verdict_declare(add_verdict(summary, names->data + at, NULL),
					STANDING_REMOVED, NULL);
}

static void judge_saved(struct summary *summary, const struct gate_options *options,
			const char *name, const struct gate_file *old, const struct gate_file *new)
{
	const struct job *job = find_job(options, name) ?: &options->common;
	struct benchmark *sides = xcalloc(2, sizeof(*sides));

	gate_file_get(old, name, &sides[0]);
	gate_file_get(new, name, &sides[1]);
	judge(add_verdict(summary, name, job->limits), &sides[0], &sides[1]);
}

void judge_files(struct summary *summary, const struct gate_options *options,
		 const struct gate_file *old, const struct gate_file *new)
{
	const char *name = options->common.name;

	if (name) {
		gate_file_require(old, name);
		gate_file_require(new, name);
		judge_saved(summary, options, name, old, new);
		return;
	}
	while ((name = gate_file_next(new, name)))
		judge_saved(summary, options, name, old, new);
	while ((name = gate_file_next(old, name)))
		if (!gate_file_has(new, name))
			judge_saved(summary, options, name, old, new);
}
