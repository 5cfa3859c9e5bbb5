// SPDX-License-Identifier: GPL-2.0
/*
 * Signals are blocked and come through a signalfd, so that none can slip in
 * between looking for it and going to sleep.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "target/target.h"
#include "target/workload.h"
#include "util/util.h"

/* How often to look whether the threads of -p and -t are still there. */
#define ALIVE_POLL_MS		100
#define MIN_ALIVE_POLL_MS	40

/* A SIGCHLD that is ignored would leave no status to wait for. */
static struct disposition {
	int		signal;
	sighandler_t	ours, original;
} dispositions[] = {
	{ .signal = SIGPIPE, .ours = SIG_IGN },
	{ .signal = SIGXFSZ, .ours = SIG_IGN },
	{ .signal = SIGCHLD, .ours = SIG_DFL },
};

/* The default of fs.nr_open */
#define MANY_FILES	(1 << 20)

static sigset_t original_mask;
static struct rlimit original_files;
static int signals = -1;
static bool interrupted;

/* A thousand cgroups need more than the kernel's own hard limit, which root may raise. */
static void allow_many_files(void)
{
	struct rlimit many = { MANY_FILES, MANY_FILES };

	getrlimit(RLIMIT_NOFILE, &original_files);
	if (original_files.rlim_max >= MANY_FILES || setrlimit(RLIMIT_NOFILE, &many)) {
		many = (struct rlimit){ original_files.rlim_max, original_files.rlim_max };
		setrlimit(RLIMIT_NOFILE, &many);
	}
}

static void take_over_process(void)
{
	struct sigaction hangup;
	sigset_t mask;

	for (size_t i = 0; i < ARRAY_SIZE(dispositions); i++)
		dispositions[i].original = signal(dispositions[i].signal, dispositions[i].ours);

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	/* Unless under nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &original_mask);
	signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0)
		die("cannot make a signalfd: %m");
	allow_many_files();
}

static __noreturn void run_child(char **argv, int channel)
{
	int code;
	char go;

	for (size_t i = 0; i < ARRAY_SIZE(dispositions); i++)
		signal(dispositions[i].signal, dispositions[i].original);
	setrlimit(RLIMIT_NOFILE, &original_files);

	if (read(channel, &go, 1) == 1) {
		sigprocmask(SIG_SETMASK, &original_mask, NULL);
		execvp(argv[0], argv);
		code = errno;
		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(EXIT_TROUBLE);
}

void workload_prepare(struct workload *workload, char **argv)
{
	int ends[2];

	*workload = (struct workload){ .argv = argv, .channel = -1 };
	if (signals < 0)
		take_over_process();
	if (!argv[0])
		return;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket pair: %m");
	workload->pid = fork();
	if (workload->pid < 0)
		die("cannot fork: %m");
	if (!workload->pid) {
		close(ends[0]);
		run_child(argv, ends[1]);
	}
	close(ends[1]);
	workload->channel = ends[0];
}

static void close_channel(struct workload *workload)
{
	if (workload->channel >= 0)
		close(workload->channel);
	workload->channel = -1;
}

void workload_start(struct workload *workload)
{
	int code;

	if (!workload->pid)
		return;
	/* A successful exec closes the child's end, with nothing written. */
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) == 1 &&
	    recv(workload->channel, &code, sizeof(code), MSG_WAITALL) == sizeof(code)) {
		note("cannot run '%s': %s", workload->argv[0], strerror(code));
		waitpid(workload->pid, NULL, 0);
		exit(code == ENOENT ? 127 : 126);
	}
	close_channel(workload);
}

static bool is_running(const struct workload *workload)
{
	return workload->pid && !workload->exited;
}

static void take_signals(struct workload *workload)
{
	struct signalfd_siginfo info;

	while (read(signals, &info, sizeof(info)) == sizeof(info)) {
		bool from_terminal = info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL;

		if (info.ssi_signo == SIGCHLD)
			continue;
		interrupted = true;
		if (is_running(workload) && !from_terminal)
			kill(workload->pid, info.ssi_signo);
	}
	if (is_running(workload))
		workload->exited = wait4(workload->pid, &workload->status, WNOHANG,
					 &workload->usage) == workload->pid;
}

static void poll_with_signals(struct workload *workload, struct pollfd *fds, size_t nr_fds,
			      int timeout_ms)
{
	struct pollfd *all = xcalloc(nr_fds + 1, sizeof(*all));

	for (size_t i = 0; i < nr_fds; i++)
		all[i] = (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events };
	all[nr_fds] = (struct pollfd){ .fd = signals, .events = POLLIN };

	if (poll(all, nr_fds + 1, timeout_ms) < 0 && errno != EINTR)
		die("cannot poll: %m");

	for (size_t i = 0; i < nr_fds; i++)
		fds[i].revents = all[i].revents;
	if (all[nr_fds].revents)
		take_signals(workload);
	free(all);
}

static bool seems_alive(struct workload *workload, const struct target *target)
{
	uint64_t now = now_ns();

	if (now - workload->seen_alive < MIN_ALIVE_POLL_MS * NSEC_PER_MSEC)
		return true;
	if (!target_alive(target))
		return false;
	workload->seen_alive = now;
	return true;
}

bool workload_wait(struct workload *workload, const struct target *target,
		   struct pollfd *fds, size_t nr_fds, int timeout_ms)
{
	bool watching = !workload->pid && (target->pids || target->tids);

	if (workload->pid ? workload->exited : interrupted)
		return false;
	if (watching && (timeout_ms < 0 || timeout_ms > ALIVE_POLL_MS))
		timeout_ms = ALIVE_POLL_MS;
	poll_with_signals(workload, fds, nr_fds, timeout_ms);

	if (workload->pid)
		return !workload->exited;
	return !interrupted && (!watching || seems_alive(workload, target));
}

uint64_t timeval_ns(const struct timeval *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_usec * 1000ULL;
}

bool workload_interrupted(void)
{
	return interrupted;
}

int workload_finish(struct workload *workload)
{
	close_channel(workload);
	if (is_running(workload))
		kill(workload->pid, SIGTERM);
	while (is_running(workload))
		poll_with_signals(workload, NULL, 0, -1);

	if (WIFSIGNALED(workload->status))
		return 128 + WTERMSIG(workload->status);
	return WEXITSTATUS(workload->status);
}
