// SPDX-License-Identifier: GPL-2.0
/*
 * perf-counter-vm: run a program of the host in a guest that has perf_counter
 * and a PMU. Only the guest's own report of the command's end is success.
 */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

#define NEVER			INT64_MAX
#define PATIENCE_NS		10000000000LL

static struct options options;
static struct machine machine = { .streams[VMHOST_JOB] = -1, .opened = -1 };
static struct link guest;
static struct job_result result;
static struct process_state process;
static bool started, finished;

/* What the guest has to say waits until the terminal is ours again. */
static const char *notes = "";

/* A signal that a hung guest does not acknowledge in time ends the run. */
static int pending_signal;
static int64_t signal_deadline = NEVER;

static void stop(void)
{
	machine_stop(&machine);
	stdio_restore_terminal();
	fputs(notes, stderr);
	notes = "";
}

static void __attribute__((__noreturn__)) die_by_signal(int sig)
{
	sigset_t set;

	stop();
	prctl(PR_SET_DUMPABLE, 0);
	signal(sig, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, sig);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(sig);
	exit(128 + sig);
}

/* Return false if the guest had enough. */
static bool tell_lack_of_memory(void)
{
	const char *victim = log_lack_of_memory(machine.log);

	if (victim)
		warnx("the guest ran out of memory%s; give it more than %lu MiB with --memory",
		      *victim ? format(", and killed '%s'", victim) : "", options.memory);
	return victim;
}

static void __attribute__((__noreturn__)) fail(int status, const char *reason)
{
	stop();
	log_show(machine.log);
	tell_lack_of_memory();
	errx(status, "%s", reason);
}

static void receive(const struct message *message)
{
	switch (message->type) {
	case MSG_READY:
		if (!options.repeatable)
			job_send(&guest, &options, &process);
		started = true;
		break;
	case MSG_SIGNALLED:
		signal_deadline = NEVER;
		break;
	case MSG_NOTE:
		notes = format("%s%s: %.*s\n", notes, program_invocation_short_name,
			       (int)message->size, message->data);
		break;
	case MSG_DISCARDED:
	case MSG_JIT_MAPS:
		report_receive(message);
		break;
	case MSG_EXIT:
		memcpy(&result, message->data, sizeof(result));
		finished = true;
		break;
	}
}

static int catch_signals(void)
{
	static const int passed_on[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, 0
	};
	struct sigaction action;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	for (const int *sig = passed_on; *sig; sig++)
		if (!sigaction(*sig, NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&set, *sig);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		die("cannot catch signals");

	/* Not ignored, since the command inherits the signals that we ignore. */
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

static void pass_signal(int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo == SIGWINCH) {
		if (started)
			stdio_send_window(&guest);
		return;
	}
	if (!started || finished || guest.mute)
		die_by_signal(info.ssi_signo);

	/* What the terminal sends goes to a whole job. */
	link_send(&guest, info.ssi_code == SI_KERNEL ? MSG_SIGNAL_GROUP : MSG_SIGNAL,
		  info.ssi_signo, NULL, 0);
	pending_signal = info.ssi_signo;
	signal_deadline = MIN(signal_deadline, clock_ns() + PATIENCE_NS);
}

static int milliseconds_until(int64_t deadline)
{
	int64_t left = MAX(deadline - clock_ns(), 0);

	return MIN(left / 1000000 + 1, INT_MAX);
}

static void time_out(void)
{
	machine_ask_for_backtrace(&machine);
	fail(EXIT_TIMEOUT, format("timed out after %g seconds%s", options.timeout,
				  started ? "; the guest was stopped with an NMI" :
					    ", before the guest had booted"));
}

/* Carry the terminal until the command or the machine has ended and all output is out. */
static void run(int signals)
{
	int64_t deadline = options.timeout ? clock_ns() + (int64_t)(options.timeout * 1e9) : NEVER;

	while (!(finished || guest.hung_up) || !link_output_done(&guest)) {
		int64_t now = clock_ns();

		if (now >= signal_deadline)
			die_by_signal(pending_signal);
		if (now >= deadline)
			time_out();
		if (link_step(&guest, signals, milliseconds_until(MIN(deadline, signal_deadline))))
			pass_signal(signals);
	}
}

static const char *why_it_stopped(void)
{
	int status = machine.wait_status;

	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGBUS)
		return "the guest used a part of a mapped file that has been cut off on the host";
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
		return format("the emulator died: %s", strsignal(WTERMSIG(status)));
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return !started && machine_lacks_writable_code() ?
		       "the emulator failed; this host denies it executable memory" :
		       "the emulator failed";
	return started ? "the guest stopped before the command had ended" :
			 "the guest did not boot";
}

/* A shell, or perf-counter, reports its child's signal as a status. */
static bool ended_by(int sig)
{
	int status = result.wait_status;

	return WIFSIGNALED(status) ? WTERMSIG(status) == sig : WEXITSTATUS(status) == 128 + sig;
}

/* Such a guest has its whole job before it boots. */
static void prepare_repeatable_job(const char *cwd)
{
	repeatable_prepare(&options, cwd, &process);
	if (options.report_fd >= 0)
		report_prepare(&machine);
	stdio_make_repeatable();
	machine.streams[VMHOST_JOB] = memory_file("job");
	job_send(&guest, &options, &process);
	link_write_job(&guest, machine.streams[VMHOST_JOB]);
}

int main(int argc, char **argv)
{
	const char *cwd;
	int signals;

	stdio_inspect();
	parse_options(&options, argc, argv);
	cwd = getcwd(NULL, 0);
	if (!cwd)
		die("cannot find the current directory");
	directories_find(cwd);

	options.kernel = find_kernel(options.kernel);
	process_describe(&process);
	process_raise_limits();
	signals = catch_signals();
	machine.snapshot = snapshot_prepare(&options);
	link_init(&guest, receive);
	if (options.repeatable)
		prepare_repeatable_job(cwd);
	machine_start(&machine, &options);
	link_connect(&guest, machine.link);
	run(signals);
	stop();

	if (!finished)
		fail(EXIT_VM_FAILED, why_it_stopped());
	if (kernel_complained(machine.log, result.kernel_taint))
		fail(EXIT_VM_FAILED, "the guest's kernel gave a warning");
	snapshot_keep(&options);
	if (!stdio_finish(&guest, &result) || tell_lack_of_memory())
		return EXIT_VM_FAILED;
	if (options.report_fd >= 0)
		report_write(&options, &machine);
	if (ended_by(SIGILL))
		model_explain_illegal_instruction(options.pmu);
	if (WIFSIGNALED(result.wait_status))
		die_by_signal(WTERMSIG(result.wait_status));
	return WEXITSTATUS(result.wait_status);
}
