// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's init: take a job from perf-counter-vm, run it, carry its streams
 * and say how it ended. The host then switches the machine off.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "init.h"

#define PORT		"/dev/vport0p1"
#define PORT_TRIES	30000	/* a millisecond apart */

static struct link host;
static const struct identity root;
static struct job job = { .user = &root };
static struct command command;
static struct job_result result;
static bool asked_to_save, saved;
static int events;	/* readable when something but the link needs us */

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

static void watch(int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(events, EPOLL_CTL_ADD, fd, &event))
		die("cannot wait for events");
}

static void start_job(const struct job_settings *settings)
{
	job.settings = *settings;
	machine_prepare(settings);
	random_seed_kernel(settings->seed);
	if (settings->repeatable)
		watch(random_take_over());
	enter_host_files(&job);
	if (settings->nr_cpus > 1 && get_nprocs_conf() < (int)settings->nr_cpus)
		link_send_note(&host, false, "--smp %u: this kernel uses only %d CPUs",
			       settings->nr_cpus, get_nprocs_conf());
	machine_set_date(settings);
	if (settings->totals)
		totals_start();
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
	case MSG_SCRATCH:
		add_string(&job.scratch, message);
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
	case MSG_SAVE:
		asked_to_save = true;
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

/* The driver adds the port, and later learns of its host side, in the background. */
static int open_port(void)
{
	struct pollfd port = { .events = POLLOUT };

	for (int i = 0; i < PORT_TRIES; i++) {
		port.fd = open(PORT, O_RDWR | O_CLOEXEC);
		if (port.fd >= 0) {
			while (poll(&port, 1, 0) < 1 || port.revents != POLLOUT)
				usleep(1000);
			return port.fd;
		}
		usleep(1000);
	}
	die("cannot open the virtio console port " PORT);
}

static int open_channel(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s", path);
	return fd;
}

/* Later runs may resume from SNAPSHOT_BOOTED, so nothing is said or heard before that. */
static void connect_to_host(void)
{
	link_init(&host, receive);
	link_send(&host, MSG_READY, 0, NULL, 0);
	if (!getenv(REPEATABLE)) {
		link_connect(&host, open_port());
		machine_reach(SNAPSHOT_BOOTED);
		return;
	}
	machine_reach(SNAPSHOT_BOOTED);
	mount_channel();
	link_connect(&host, open_channel(CHANNEL "/output", O_WRONLY));
	job.channel_input = open_channel(CHANNEL "/input", O_RDONLY);
	link_read_job(&host, open_channel(CHANNEL "/job", O_RDONLY));
}

static int open_child_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/*
 * The port's interrupt is lost if data arrives while the guest is suspended,
 * and no other comes until the port has been polled. A resume makes the clock
 * jump, which wakes whoever waits on a timer like this one.
 */
static int open_resume_timer(void)
{
	const struct itimerspec never = { .it_value.tv_sec = INT32_MAX };
	int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
	return fd;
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

static void save_once(void)
{
	if (!saved)
		save_files(&job, &host);
	saved = true;
}

static void run_job(void)
{
	int children = open_child_signal(), clock = open_resume_timer();
	struct signalfd_siginfo ignored;
	struct epoll_event ready[3];

	events = epoll_create1(EPOLL_CLOEXEC);
	watch(children);
	watch(clock);
	connect_to_host();
	do {
		while (!link_step(&host, events, -1))
			if (asked_to_save)
				save_once();
		epoll_wait(events, ready, ARRAY_SIZE(ready), 0);
		random_answer_calls();
		while (read(children, &ignored, sizeof(ignored)) > 0 ||
		       read(clock, &ignored, sizeof(ignored)) > 0)
			;
	} while (!reap());
}

/* Stop what the command left behind, and get all that it wrote to the host. */
static void finish_job(void)
{
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		;
	if (job.settings.totals)
		totals_stop(&host);
	save_once();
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

	mount_devices();
	run_job();
	finish_job();
	for (;;)
		link_step(&host, -1, -1);
}
