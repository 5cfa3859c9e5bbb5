// SPDX-License-Identifier: GPL-2.0
/* block and signal_self act on the way back to the program that they were meant for, only. */
#include <sys/ptrace.h>

#include "records.h"
#include "test.h"

#define PAGES	50

/* Each system call overflows as it starts, and so runs with a stop pending. */
static int block_at_each_call(pid_t pid)
{
	return open_thread(EVENT(tracepoint("raw_syscalls", "sys_enter"), .irq_period = 1,
				 .block = 1), pid);
}

/* A tracee that makes no system call before @call. */
static pid_t start_tracee(void (*call)(void), long options, int *fd)
{
	struct {
		bool ready, go;
	} *stage = shared_memory(sizeof(*stage));
	pid_t pid = fork_child();

	if (!pid) {
		WRITE_ONCE(stage->ready, true);
		while (!READ_ONCE(stage->go))
			spin(100);
		call();
		_exit(0);
	}
	while (!READ_ONCE(stage->ready))
		usleep(1000);
	CHECK_SYS(ptrace(PTRACE_SEIZE, pid, 0, options));
	*fd = block_at_each_call(pid);
	WRITE_ONCE(stage->go, true);
	return pid;
}

/* Linux runs task work as it tells a debugger of an event, in the middle of the call. */
static void check_stop_waits(void (*call)(void), int event)
{
	int fd, status;
	pid_t pid = start_tracee(call, 1 << event, &fd);

	CHECK_SYS(waitpid(pid, &status, 0));
	CHECK_EQ(status >> 16, event);
	CHECK_SYS(ptrace(PTRACE_DETACH, pid, 0, 0));

	/* Then it does stop, if it is to return at all. */
	if (event != PTRACE_EVENT_EXIT) {
		CHECK_EQ(await_states(pid, "SDZ") == 'Z', false);
		CHECK_EQ(read_count(fd), 1);
		CHECK_SYS(close(fd));
	}
	wait_child(pid);
}

static void call_exit(void)
{
	syscall(SYS_exit_group, 0);
}

static void call_fork(void)
{
	syscall(SYS_fork);
}

PROGRAM(fault)
{
	touch_pages(arg);
	return 0;
}

static void call_exec(void)
{
	exec_program(SELF, "fault", PAGES);
}

TEST_DEADLINE(no_stop_within_exit, true, 30)
{
	check_stop_waits(call_exit, PTRACE_EVENT_EXIT);
}

TEST_DEADLINE(no_stop_within_fork, true, 30)
{
	check_stop_waits(call_fork, PTRACE_EVENT_FORK);
}

TEST_DEADLINE(no_stop_within_exec, true, 30)
{
	check_stop_waits(call_exec, PTRACE_EVENT_EXEC);
}

static int nr_signals;

static void count_signal(int sig __maybe_unused)
{
	WRITE_ONCE(nr_signals, nr_signals + 1);
}

/* SIGPROF kills a program that has no handler. */
static int signal_faults(pid_t pid, struct perf_counter_hw_event *event)
{
	int fd;

	event->irq_period = PAGES / 5;
	event->signal_self = 1;
	fd = open_thread(event, pid);
	send_signals(fd, SIGPROF, F_OWNER_TID, gettid());
	return fd;
}

static void fault_and_exec(unsigned long unused __maybe_unused)
{
	int before = READ_ONCE(nr_signals);

	touch_pages(PAGES);
	CHECK_GE(READ_ONCE(nr_signals) - before, 4);
	call_exec();
}

TEST(signals_end_at_a_childs_exec)
{
	int fd, before;

	signal(SIGPROF, count_signal);
	fd = signal_faults(0, USER_EVENT(SW(PAGE_FAULTS), .inherit = 1));
	run_child(fault_and_exec, 0);
	CHECK_GE(read_count(fd), 2 * PAGES);

	before = READ_ONCE(nr_signals);
	touch_pages(PAGES);
	CHECK_GE(READ_ONCE(nr_signals) - before, 4);
}

static void keep_descriptor_and_exec(unsigned long unused __maybe_unused)
{
	CHECK_SYS(fcntl(signal_faults(0, USER_EVENT(SW(PAGE_FAULTS))), F_SETFD, 0));
	fault_and_exec(0);
}

TEST(signals_end_at_the_openers_exec)
{
	signal(SIGPROF, count_signal);
	run_child(keep_descriptor_and_exec, 0);
}

TEST(signals_end_at_a_watched_threads_exec)
{
	struct worker worker;
	int fd;

	signal(SIGPROF, count_signal);
	worker = start_worker();
	fd = signal_faults(worker.pid, USER_EVENT(SW(PAGE_FAULTS)));
	worker_begin(&worker, fault_and_exec, 0);
	wait_child(worker.pid);
	CHECK_GE(read_count(fd), 2 * PAGES);
}

/* The overflow comes before the exec's point of no return, and the signal would come after. */
static void overflow_within_exec(unsigned long unused __maybe_unused)
{
	int fd = open_self(EVENT(tracepoint("raw_syscalls", "sys_enter"), .irq_period = 1,
				 .signal_self = 1, .disabled = 1));

	send_signals(fd, SIGPROF, F_OWNER_TID, gettid());
	CHECK_SYS(fcntl(fd, F_SETFD, 0));
	control(fd, ENABLE);
	call_exec();
}

TEST(signal_of_the_exec_itself_is_dropped)
{
	signal(SIGPROF, count_signal);
	run_child(overflow_within_exec, 0);
}

static void block_fault_and_exec(unsigned long unused __maybe_unused)
{
	signal_faults(0, USER_EVENT(SW(PAGE_FAULTS)));
	hold_signal(SIGPROF);
	touch_pages(PAGES);
	exec_program(SELF, "unblock", 0);
}

PROGRAM(unblock)
{
	sigset_t none;

	sigemptyset(&none);
	return sigprocmask(SIG_SETMASK, &none, NULL);
}

TEST(signal_that_is_pending_is_dropped)
{
	signal(SIGPROF, count_signal);
	run_child(block_fault_and_exec, 0);
}

/* posix_spawn() and system() reset handlers well before the exec. */
TEST(signals_end_with_the_handler)
{
	signal(SIGPROF, count_signal);
	signal_faults(0, USER_EVENT(SW(PAGE_FAULTS)));
	touch_pages(PAGES);
	CHECK_GE(READ_ONCE(nr_signals), 4);
	signal(SIGPROF, SIG_DFL);
	touch_pages(PAGES);
}

static void signal_owner_and_exec(unsigned long unused __maybe_unused)
{
	int fd = open_self(USER_EVENT(SW(PAGE_FAULTS), .irq_period = PAGES / 5));

	send_signals(fd, SIGPROF, F_OWNER_PID, getpid());
	CHECK_SYS(fcntl(fd, F_SETFD, 0));
	touch_pages(PAGES);
	while (!READ_ONCE(nr_signals))
		spin(100);
	call_exec();
}

TEST(signals_to_an_owner_end_at_its_exec)
{
	signal(SIGPROF, count_signal);
	run_child(signal_owner_and_exec, 0);
}

static void exec_and_fault(unsigned long pages)
{
	exec_program(SELF, "fault", pages);
}

/* A monitor's limit on a job needs no handler. */
TEST(signal_that_never_had_a_handler_goes_on)
{
	struct worker worker = start_worker();
	int fd = open_thread(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 10 * PAGES,
					.signal_self = 1), worker.pid), status;

	send_signals(fd, SIGKILL, F_OWNER_TID, gettid());
	worker_begin(&worker, exec_and_fault, 20 * PAGES);
	CHECK_SYS(waitpid(worker.pid, &status, 0));
	CHECK_EQ(status, SIGKILL);
}
