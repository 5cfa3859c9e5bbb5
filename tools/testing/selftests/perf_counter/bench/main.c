// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>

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

static void usage(FILE *out)
{
	fputs("Usage: perf_counter_bench [--runs N] [--csv FILE [--pmu NAME]] [WHAT]...\n"
	      "Measure perf_counter beside perf_events, as root. WHAT is \"rows\", or some of:",
	      out);
	list_rows(out);
	fputs("\nor \"scaling\", or some of:", out);
	list_scaling(out);
	fputs("\nThe default is both. The rows are added to FILE, labelled with NAME.\n"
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

static void pick(char **names)
{
	if (!*names) {
		pick_rows("rows");
		pick_scaling("scaling");
	}
	for (; *names; names++)
		if (!pick_rows(*names) && !pick_scaling(*names))
			errx(EXIT_USAGE, "nothing is called '%s'; --help has the names", *names);
}

int main(int argc, char **argv)
{
	const char *pmu = "native", *csv_path = NULL;
	struct verdicts verdicts = {};
	FILE *csv = NULL;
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
			pmu = optarg;
			break;
		case 'r':
			nr_runs = parse_runs(optarg);
			break;
		default:
			usage(stderr);
			return EXIT_USAGE;
		}
	}
	pick(argv + optind);
	require(!geteuid(), "this needs root, for real-time priority, NMIs and /proc/slabinfo");
	if (csv_path) {
		csv = fopen(csv_path, "a");
		if (!csv)
			err(EXIT_FAILURE, "%s", csv_path);
	}

	isolate_init();
	meter_calibrate();
	run_rows(&verdicts, pmu, csv);
	run_scaling(&verdicts);
	if (csv && fclose(csv))
		err(EXIT_FAILURE, "%s", csv_path);

	printf("Goals: %d met, %d missed", verdicts.met, verdicts.missed);
	printf(verdicts.broken ? ", %d not measured.\n" : ".\n", verdicts.broken);
	return verdicts.broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
