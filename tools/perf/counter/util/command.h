/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The commands. Each gets its own name as argv[0], parses the rest with
 * next_option(), and returns the exit status.
 */
#ifndef COMMAND_H
#define COMMAND_H

#include <getopt.h>
#include <stddef.h>

int cmd_diff(int argc, char **argv);
int cmd_gate(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_top(int argc, char **argv);

/*
 * getopt_long(), stopping at the first operand. The short options are those
 * whose val is a character; give the others a val from LONG_ONLY up. Prints
 * @help and exits for -h and --help, and dies of a bad option. A long option
 * must be written in full, since the start of one of ours may be one of perf's.
 */
#define LONG_ONLY 256
int next_option(int argc, char **argv, const struct option *options, const char *help);

/*
 * The same for a command that perf has too. @lacking lists the options of perf's that
 * this one has not, as in "-M --metrics --table". Each is refused as such.
 */
int next_perf_option(int argc, char **argv, const struct option *options, const char *help,
		     const char *lacking);

/* A whole decimal number within the bounds, or die naming @option. */
long long parse_number(const char *option, const char *text, long long min, long long max);

/* The same for each number of a list such as "0,2-3". The caller frees the result. */
int *parse_numbers(const char *option, const char *list, int min, int max, size_t *nr);

#endif /* COMMAND_H */
