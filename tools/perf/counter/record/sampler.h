/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What record and top have in common: from options to a stream of records.
 *
 *	sampler_option() for each option
 *	sampler_open(), after which @events is known
 *	sampler_start()
 *	sampler_round() until it is false
 *	sampler_stop(), sampler_finish()
 */
#ifndef PROFILE_SAMPLER_H
#define PROFILE_SAMPLER_H

#include "perf_data/translate.h"
#include "target/target.h"
#include "target/workload.h"
#include "util/command.h"

struct sampler {
	struct target target;
	char *names;			/* of all -e, joined */
	uint64_t period;
	uint64_t frequency;
	size_t pages;
	bool call_chains;
	bool nmi;
	bool lossless;

	struct events events;
	struct workload workload;
	struct translator translator;
	struct source *sources;		/* one for each event at each site */
	struct pollfd *fds;		/* of @sources, and one more for the caller */
	size_t nr_sources;
	uint64_t lost;
	uint64_t lost_other;
	bool throttled;
};

enum {
	OPTION_NMI = LONG_ONLY,
	OPTION_LOSSLESS,
	OPTION_AFTER_SAMPLER,
};

#define SAMPLER_OPTIONS							\
	{ "event",	required_argument,	NULL, 'e' },		\
	{ "count",	required_argument,	NULL, 'c' },		\
	{ "freq",	required_argument,	NULL, 'F' },		\
	{ "mmap-pages",	required_argument,	NULL, 'm' },		\
	TARGET_OPTIONS,							\
	{ "no-inherit",	no_argument,		NULL, 'i' },		\
	{ "nmi",	no_argument,		NULL, OPTION_NMI },	\
	{ "lossless",	no_argument,		NULL, OPTION_LOSSLESS }

#define SAMPLER_HELP									\
	"  -e, --event EVENTS      what to sample; cycles, or cpu-clock without a PMU\n"	\
	"  -c, --count N           take a sample every N events\n"			\
	"  -F, --freq HZ           take so many samples a second, of a clock\n"		\
	TARGET_HELP									\
	"  -i, --no-inherit        leave out new threads and processes\n"		\
	"  -m, --mmap-pages N      the size of each ring, in pages or as 512K or 8M\n"	\
	"      --nmi               also sample code that runs with interrupts off\n"	\
	"      --lossless          make the program wait rather than lose a sample\n"

void sampler_option(struct sampler *sampler, int option, const char *arg);
void sampler_open(struct sampler *sampler, char **command);
void sampler_start(struct sampler *sampler, record_fn *deliver, void *arg);
bool sampler_round(struct sampler *sampler, int timeout_ms, struct pollfd *also);
void sampler_stop(struct sampler *sampler);
int sampler_finish(struct sampler *sampler);

#endif /* PROFILE_SAMPLER_H */
