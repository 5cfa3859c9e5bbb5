// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <string.h>

#include "bench.h"

#define EXIT_USAGE	2
#define MAX_RUNS	100000

static const struct option options[] = {
	{ "csv",	required_argument,	NULL, 'c' },
	{ "help",	no_argument,		NULL, 'h' },
	{ "pmu",	required_argument,	NULL, 'p' },
	{ "runs",	required_argument,	NULL, 'r' },
	{}
};

static const struct part *const parts[] = {
	&counts_part, &rows_part, &sweep_part, &scaling_part, &writers_part, &cgroups_part,
	&programs_part,
};

static void usage(FILE *out)
{
	fputs("Usage: perf_counter_bench [--runs N] [--csv FILE [--pmu NAME]] [WHAT]...\n"
	      "Measure perf_counter beside perf_events, as root. WHAT is a part, by default all\n"
	      "of them, or a shell pattern for the names within the parts.\n", out);
	for (int i = 0; i < ARRAY_SIZE(parts); i++) {
		fprintf(out, "\n%s: %s", parts[i]->name, parts[i]->summary);
		parts[i]->list(out);
	}
	fputs("\n\nThe rows, cells and programs are added to FILE, labelled with NAME.\n"
	      "The exit status is 1 if a counter did not count; a missed goal is only shown.\n",
	      out);
}

static int parse_runs(const char *text)
{
	char *end;
	long runs = strtol(text, &end, 10);

	if (*end || runs < 1 || runs > MAX_RUNS)
		errx(EXIT_USAGE, "--runs: '%s' is not a number from 1 to %d", text, MAX_RUNS);
	return runs;
}

static void pick(const char *what)
{
	bool found = false;

	for (int i = 0; i < ARRAY_SIZE(parts); i++)
		found |= parts[i]->pick(strcmp(what, parts[i]->name) ? what : "*");
	if (!found)
		errx(EXIT_USAGE, "nothing is called '%s'; --help has the names", what);
}

int main(int argc, char **argv)
{
	struct results results = { .machine = "native" };
	const struct verdicts *verdicts = &results.verdicts;
	const char *csv_path = NULL;
	int letter;

	while ((letter = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (letter) {
		case 'c':
			csv_path = optarg;
			break;
		case 'h':
			usage(stdout);
			return EXIT_SUCCESS;
		case 'p':
			results.machine = optarg;
			break;
		case 'r':
			nr_runs = parse_runs(optarg);
			break;
		default:
			usage(stderr);
			return EXIT_USAGE;
		}
	}
	if (optind == argc)
		pick("*");
	while (optind < argc)
		pick(argv[optind++]);
	require(!geteuid(), "this needs root, for real-time priority, NMIs and /proc/slabinfo");
	if (csv_path) {
		results.csv = fopen(csv_path, "a");
		if (!results.csv)
			err(EXIT_FAILURE, "%s", csv_path);
	}

	isolate_init();
	meter_calibrate();
	for (int i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i]->run(&results);
	if (results.csv && fclose(results.csv))
		err(EXIT_FAILURE, "%s", csv_path);

	printf("Goals: %d met, %d missed", verdicts->met, verdicts->missed);
	printf(verdicts->broken ? ", %d not measured.\n" : ".\n", verdicts->broken);
	return verdicts->broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
