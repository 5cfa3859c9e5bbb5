// SPDX-License-Identifier: GPL-2.0
/* perf-counter top: the hottest functions, as they run. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#include "record/sampler.h"
#include "report/table.h"
#include "util/util.h"

#define HEADING_LINES	2
#define DEFAULT_ENTRIES	20

#define CLEAR_SCREEN	"\033[H\033[J"
#define CUT_LINES	"\033[?7l"
#define WRAP_LINES	"\033[?7h"

static const char help[] =
	"Usage: perf-counter top [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Show the hottest functions live: of all CPUs, unless told otherwise. q quits.\n"
	"\n"
	SAMPLING_HELP
	"  -d, --delay SECONDS     the time that each view covers; the default is 2\n"
	"  -E, --entries N         show so many rows\n"
	"  -n, --iterations N      stop after so many views\n"
	"  -s, --sort KEYS         sum by these of command, thread, object, symbol and cgroup;\n"
	"                          with --wall also of state, waker and call\n"
	"      --no-idle           with --wall, leave out the sleep of idle threads\n"
	"      --stdio             print one view after another, as into a pipe\n";

enum {
	OPTION_STDIO = OPTION_AFTER_SAMPLING,
	OPTION_NO_IDLE,
};

static const struct option options[] = {
	SAMPLING_OPTIONS,
	{ "delay",	required_argument,	NULL, 'd' },
	{ "entries",	required_argument,	NULL, 'E' },
	{ "iterations",	required_argument,	NULL, 'n' },
	{ "sort",	required_argument,	NULL, 's' },
	{ "stdio",	no_argument,		NULL, OPTION_STDIO },
	{ "no-idle",	no_argument,		NULL, OPTION_NO_IDLE },
	{}
};

/* The options of perf top that this lacks. */
#define LACKING \
	"-b -D -f -H -j -K -k -M -r -U -u -v -w -z --addr2line --asm-raw " \
	"--branch-any --branch-filter --branch-history --children --column-widths " \
	"--comms --count-filter --demangle-kernel --disassembler-style --dsos --dump-symtab " \
	"--fields --filter --force --group --group-sort-idx --hide_kernel_symbols " \
	"--hide_user_symbols --hierarchy --ignore-callees --ignore-vmlinux --kallsyms " \
	"--max-stack --namespaces --no-bpf-event --num-thread-synthesize --objdump --overwrite " \
	"--percent-limit --percentage --pfm-events --prefix --prefix-strip --proc-map-timeout " \
	"--raw-trace --realtime --show-nr-samples --show-on-off-events --show-total-period " \
	"--source --stitch-lbr --switch-off --switch-on --sym-annotate --symbols --tui --uid " \
	"--verbose --vmlinux --zero"

struct top {
	struct sampler sampler;
	struct view view;
	uint64_t delay_ns;
	size_t entries;		/* 0 for what fits */
	uint64_t views_left;
	bool on_screen;
	bool no_idle;

	struct buffer records;
	struct profile profile;
	struct pollfd keys;
};

static struct termios saved_terminal;

static void restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved_terminal);
}

/* Takes keys as they are pressed, unless there is a command, whose they are. */
static void watch_keys(struct top *top)
{
	struct termios terminal;

	if (top->sampler.workload.pid || tcgetpgrp(STDIN_FILENO) != getpgrp() ||
	    tcgetattr(STDIN_FILENO, &saved_terminal))
		return;
	terminal = saved_terminal;
	terminal.c_lflag &= ~(ICANON | ECHO);
	terminal.c_cc[VMIN] = 1;
	terminal.c_cc[VQUIT] = _POSIX_VDISABLE;
	atexit(restore_terminal);
	tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
	top->keys.fd = STDIN_FILENO;
}

static bool wants_to_quit(const struct top *top)
{
	char key;

	return top->keys.revents && (read(top->keys.fd, &key, 1) != 1 || key == 'q');
}

static size_t rows_per_event(const struct top *top)
{
	struct winsize size;
	int lines;

	if (top->entries)
		return top->entries;
	if (!top->on_screen || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		return DEFAULT_ENTRIES;
	lines = (size.ws_row - 1) / top->sampler.events.nr;
	return MAX(lines - HEADING_LINES - 1, 1);
}

/* Callers take lines too, and must not push the top of the table off the screen. */
static void print_table(const struct top *top, const struct table *table)
{
	size_t size, lines = HEADING_LINES + top->view.max_rows;
	char *text, *end;
	FILE *page;

	if (!top->on_screen || top->entries) {
		table_print_text(stdout, table);
		return;
	}
	page = open_memstream(&text, &size);
	if (!page)
		die("out of memory");
	table_print_text(page, table);
	xfclose(page, "a view");
	for (end = text; lines-- && strchr(end, '\n');)
		end = strchr(end, '\n') + 1;
	fwrite(text, 1, end - text, stdout);
	free(text);
}

/* Shows the samples since the last view. Return: false if nobody reads any more. */
static bool show_view(struct top *top)
{
	profile_flush(&top->profile);
	top->view.max_rows = rows_per_event(top);
	if (top->on_screen)
		fputs(CLEAR_SCREEN CUT_LINES, stdout);
	for (size_t i = 0; i < top->sampler.events.nr; i++) {
		struct table table;

		table_build(&table, &top->profile.of_event[i], &top->view);
		print_table(top, &table);
		table_free(&table);
		putchar('\n');
	}
	if (top->on_screen)
		fputs(WRAP_LINES, stdout);
	profile_clear(&top->profile);
	return !fflush(stdout);
}

static void run(struct top *top)
{
	uint64_t due = now_ns() + top->delay_ns;

	for (;;) {
		uint64_t now = now_ns();
		int timeout_ms = due > now ? howmany(due - now, NSEC_PER_MSEC) : 0;

		if (!sampler_round(&top->sampler, timeout_ms, &top->keys)) {
			sampler_stop(&top->sampler);
			show_view(top);
			return;
		}
		if (wants_to_quit(top))
			break;
		if (now_ns() < due)
			continue;
		sampler_flush(&top->sampler);
		if (!show_view(top) || !--top->views_left)
			break;
		due = now_ns() + top->delay_ns;
	}
	sampler_stop(&top->sampler);
}

static uint64_t parse_delay(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.01 && seconds <= 86400))
		die("-d takes seconds, from 0.01 to 86400, not '%s'", text);
	return seconds * NSEC_PER_SEC;
}

static void take_records(void *arg)
{
	const struct perf_event_header *record;
	struct top *top = arg;

	for (size_t at = 0; at < top->records.size; at += record->size) {
		record = (const void *)(top->records.data + at);
		profile_add(&top->profile, record);
	}
	top->records.size = 0;
}

static void start_profile(struct top *top)
{
	struct profile *profile = &top->profile;

	profile_init(profile, &top->sampler.events);
	top->view.callers = top->sampler.options.call_graph;
	profile->use_chains = top->view.callers;
	view_prepare(&top->view, profile, "");
	if (top->no_idle)
		profile_leave_out_idle(profile);
	profile->machine.objects.in_detail = profile->stack.with_lines;
	profile->machine.objects.live = true;
}

int cmd_top(int argc, char **argv)
{
	const char *terminal = getenv("TERM");
	struct top top = {
		.delay_ns = 2 * NSEC_PER_SEC,
		.views_left = UINT64_MAX,
		.on_screen = isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb"),
		.keys = { .fd = -1, .events = POLLIN },
	};
	struct sampler *sampler = &top.sampler;
	int option, status;
	bool ran_out;

	while ((option = next_perf_option(argc, argv, options, help, LACKING)) != -1) {
		if (option == 'd')
			top.delay_ns = parse_delay(optarg);
		else if (option == 'E')
			top.entries = parse_number("-E", optarg, 1, INT_MAX);
		else if (option == 'n')
			top.views_left = parse_number("-n (--iterations)", optarg, 1, LLONG_MAX);
		else if (option == 's')
			view_set_columns(&top.view, optarg);
		else if (option == OPTION_STDIO)
			top.on_screen = false;
		else if (option == OPTION_NO_IDLE)
			top.no_idle = true;
		else
			sampling_option(&sampler->options, option, argv);
	}
	if (optind == argc && target_is_command(&sampler->options.target))
		sampler->options.target.all_cpus = true;

	sampler->options.all_cgroups |= view_has(&top.view, COLUMN_CGROUP);
	sampler_open(sampler, argv + optind);
	start_profile(&top);
	watch_keys(&top);
	sampler_start(sampler, &(struct record_sink){ &top.records, take_records, &top }, NULL);
	run(&top);

	machine_explain(&top.profile.machine);
	machine_advise(&top.profile.machine, top.view.callers);
	profile_free(&top.profile);
	ran_out = !top.views_left && !sampler->is_partial && !sampler->workload.exited;
	status = sampler_finish(sampler);
	/* A command that -n ended has not failed. */
	return ran_out ? 0 : status;
}
