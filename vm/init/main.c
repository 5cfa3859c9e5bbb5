// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's init: take a job from perf-counter-vm, run it, carry its terminal
 * and say how it ended. The host then switches the machine off.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

static struct link host;
static const struct identity root;
static struct job job = { .user = &root };
static struct command command;
static struct job_result result;

/* The copy ends in a NUL. */
static void *copy_data(const struct message *message)
{
	char *copy = calloc(message->size + 1, 1);

	if (!copy)
		die("cannot store the job");
	return memcpy(copy, message->data, message->size);
}

static void add_string(struct strings *strings, const struct message *message)
{
	strings->items = reallocarray(strings->items, strings->count + 2, sizeof(char *));
	if (!strings->items)
		die("cannot store the job");
	strings->items[strings->count++] = copy_data(message);
	strings->items[strings->count] = NULL;
}

static void start_job(const struct job_settings *settings)
{
	job.settings = *settings;
	machine_prepare(settings);
	enter_host_files(&job);
	if (settings->nr_cpus > 1 && get_nprocs_conf() < (int)settings->nr_cpus)
		link_send_note(&host, "--smp %u: this kernel uses only %d CPUs",
			       settings->nr_cpus, get_nprocs_conf());
	machine_set_date(settings);
	if (settings->simulate)
		totals_start(settings);
	command_start(&command, &job, &host);
}

static void pass_signal(int sig, bool to_group)
{
	/* The group exists only once the command has called setsid(). */
	if (!to_group || kill(-command.pid, sig))
		kill(command.pid, sig);
	link_send(&host, MSG_SIGNALLED, 0, NULL, 0);
}

static void receive(const struct message *message)
{
	switch (message->type) {
	case MSG_ARG:
		add_string(&job.argv, message);
		break;
	case MSG_ENV:
		add_string(&job.env, message);
		break;
	case MSG_TEMPORARY:
		add_string(&job.temporary, message);
		break;
	case MSG_CWD:
		job.cwd = copy_data(message);
		break;
	case MSG_TOOL:
		job.tool = copy_data(message);
		break;
	case MSG_TOOL_DIR:
		job.tool_dir = copy_data(message);
		break;
	case MSG_STDIN_FILE:
		job.stdin_file = copy_data(message);
		break;
	case MSG_USER:
		job.user = copy_data(message);
		break;
	case MSG_START:
		start_job((const void *)message->data);
		break;
	case MSG_SIGNAL:
	case MSG_SIGNAL_GROUP:
		pass_signal(message->arg, message->type == MSG_SIGNAL_GROUP);
		break;
	case MSG_RESIZE:
		ioctl(command.terminal, TIOCSWINSZ, message->data);
		break;
	}
}

/* Later runs may resume from SNAPSHOT_BOOTED, so nothing is said or heard before that. */
static void connect_to_host(void)
{
	int fixed_job;

	machine_reach(SNAPSHOT_BOOTED);
	host_connect();
	link_init(&host, receive);
	link_connect(&host, host_take_stream(VMHOST_LINK_STREAM));
	link_send(&host, MSG_READY, 0, NULL, 0);
	fixed_job = host_take_stream(VMHOST_JOB);
	if (fixed_job >= 0)
		link_read_job(&host, fixed_job);
}

static int open_child_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Return whether the command is among the children that have exited. */
static bool reap(void)
{
	bool found = false;
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid == command.pid && !found) {
			result.wait_status = status;
			found = true;
		}
	}
	return found;
}

static void run_job(void)
{
	int children = open_child_signal();
	struct signalfd_siginfo ignored;

	connect_to_host();
	do {
		while (!link_step(&host, children, totals_skip_spin(&job.settings)))
			;
		while (read(children, &ignored, sizeof(ignored)) > 0)
			;
	} while (!reap());
}

/* Stop what the command left behind, and get all that it wrote to the terminal out. */
static void finish_job(void)
{
	if (job.settings.totals)
		totals_stop();
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		;
	if (job.settings.totals)
		totals_send(&job, &host);
	tell_of_lost_files(&job, &host);
	while (!link_output_done(&host))
		link_step(&host, -1, -1);

	if (command.stdin_file >= 0)
		result.stdin_offset = lseek(command.stdin_file, 0, SEEK_CUR);
	result.kernel_taint = machine_taint();
	machine_reach(SNAPSHOT_DONE);
	link_send(&host, MSG_EXIT, 0, &result, sizeof(result));
}

/* Letting init exit would bury its last words under a panic. */
static void stop_machine(void)
{
	if (getpid() == 1) {
		tcdrain(STDERR_FILENO);
		reboot(RB_AUTOBOOT);
	}
}

int main(void)
{
	if (getpid() != 1)
		errx(EXIT_VM_FAILED, "this is the init of perf-counter-vm's guest");
	atexit(stop_machine);
	signal(SIGPIPE, SIG_IGN);
	umask(0);

	machine_mount_devices();
	run_job();
	finish_job();
	for (;;)
		link_step(&host, -1, -1);
}
