// SPDX-License-Identifier: GPL-2.0
/* perf-counter: choosing the command. */
#include <stdlib.h>
#include <string.h>
#include <perf_counter/version.h>

#include "util/command.h"
#include "util/util.h"

static const struct command {
	const char	*name;
	int		(*run)(int argc, char **argv);
	const char	*summary;
} commands[] = {
	{ "list",	cmd_list,	"show the events that this machine has" },
	{ "stat",	cmd_stat,	"count events" },
	{ "gate",	cmd_gate,	"fail if a command has got slower, and say where" },
	{ "record",	cmd_record,	"sample a program into perf.data" },
	{ "report",	cmd_report,	"show where the samples fell" },
	{ "diff",	cmd_diff,	"compare two recordings, function by function" },
	{ "top",	cmd_top,	"show the hottest symbols, live" },
};

static void usage(FILE *out)
{
	fputs("Usage: perf-counter COMMAND [OPTION]...\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
	fputs("\n'perf-counter COMMAND --help' shows a command's options. For hardware events\n"
	      "on a machine without a PMU, put 'perf-counter-vm --' in front.\n", out);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	die("'%s' is not a command; see 'perf-counter --help'", name);
}

static int run(int argc, char **argv)
{
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		printf("perf-counter %s\n", perf_counter_version());
		return 0;
	}
	if (strcmp(argv[0], "--help") && strcmp(argv[0], "-h") && strcmp(argv[0], "help"))
		return find_command(argv[0])->run(argc, argv);
	if (argc > 1)
		return find_command(argv[1])->run(2, (char *[]){ argv[1], "--help", NULL });
	usage(stdout);
	return 0;
}

int main(int argc, char **argv)
{
	int status;

	/* One write for each line keeps ours apart from the measured command's. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (argc < 2) {
		usage(stderr);
		return EXIT_TROUBLE;
	}
	status = run(argc - 1, argv + 1);
	if (fflush(stdout))
		die("cannot write the output: %m");
	return status;
}
