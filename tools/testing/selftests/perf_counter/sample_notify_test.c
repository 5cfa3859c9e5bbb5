// SPDX-License-Identifier: GPL-2.0
/* When a notification happens, and whom it reaches by poll, epoll or signal. */
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/resource.h>

#include "peer.h"
#include "records.h"
#include "test.h"

#define THREADS		8
#define SIGNAL		(SIGRTMIN + 1)

/* Real-time signals queue, so each notification can be counted. */
static void signal_me(int fd)
{
	hold_signal(SIGNAL);
	send_signals(fd, SIGNAL, F_OWNER_TID, gettid());
}

static int notifications(int fd)
{
	return count_signals(SIGNAL, fd, POLL_IN);
}

TEST_SOURCES(each_overflow_without_a_ring)
{
	int fd = open_self(SOURCE());

	signal_me(fd);
	CHECK_EQ(poll_now(fd), 0);
	overflow(5);
	CHECK_EQ(notifications(fd), 5);
	CHECK_EQ(poll_now(fd), POLLIN);
	CHECK_EQ(poll_now(fd), 0);

	/* A control page is not a ring. */
	map_counter(fd, 0, PROT_READ);
	overflow(2);
	CHECK_EQ(notifications(fd), 2);
}

TEST_ONE_SOURCE(wakeup_events)
{
	for (int pages = 0; pages <= 1; pages++) {
		int fd = open_self(SOURCE(.wakeup_events = 3));

		signal_me(fd);
		map_counter(fd, pages, PROT_READ);
		for (int i = 1; i <= 10; i++) {
			context("overflow %d, %d pages", i, pages);
			overflow(1);
			CHECK_EQ(poll_now(fd), i % 3 ? 0 : POLLIN);
			CHECK_EQ(notifications(fd), i % 3 == 0);
		}
		control(fd, DISABLE);
	}
}

/* Samples of 64 bytes: 32 are half of a page. */
#define FIELDS_64	(REC(IP) | REC(TID) | REC(TIME) | REC(CPU) | REC(PERIOD) | REC(GROUP))

TEST_ONE_SOURCE(half_of_the_ring)
{
	struct ring *ring = open_own_ring(SOURCE(.record_type = FIELDS_64), 1);

	signal_me(ring->fd);
	for (int round = 1; round <= 3; round++) {
		overflow(31);
		CHECK_EQ(poll_now(ring->fd), 0);
		overflow(1);
		CHECK_EQ(poll_now(ring->fd), POLLIN);
		CHECK_EQ(notifications(ring->fd), 1);
		CHECK_EQ(total_samples(ring), 32 * round);
	}
}

TEST_ONE_SOURCE(half_of_an_overwriting_ring)
{
	int fd = open_self(SOURCE(.record_type = FIELDS_64));

	signal_me(fd);
	map_counter(fd, 1, PROT_READ);
	overflow(4 * 32 + 31);
	CHECK_EQ(notifications(fd), 4);
}

TEST(track_records_fill_half_of_the_ring)
{
	struct ring *ring = open_own_ring(EVENT(SW(PAGE_FAULTS), .track = 1), 1);

	rename_self(PAGE_BYTES / 2 / sizeof(struct perf_counter_comm_event));
	CHECK_EQ(poll_now(ring->fd), 0);
	rename_self(1);
	CHECK_EQ(poll_now(ring->fd), POLLIN);
}

TEST_ONE_SOURCE(no_room)
{
	struct ring *ring = open_own_ring(SOURCE(.record_type = FIELDS_64, .wakeup_events = 1000),
					  1);

	overflow(64);
	CHECK_EQ(poll_now(ring->fd), 0);
	overflow(1);
	CHECK_EQ(poll_now(ring->fd), POLLIN);
	CHECK_EQ(total_lost(ring), 1);
}

TEST_SOURCES(refresh_ends_with_poll_hup)
{
	struct ring *ring = open_own_ring(SOURCE(.disabled = 1), 1);
	siginfo_t info;

	signal_me(ring->fd);
	for (int n = 1; n <= 4; n += 3) {
		control_arg(ring->fd, REFRESH, n);
		overflow(n + 2);
		for (int i = 1; i <= n; i++) {
			CHECK(take_signal(SIGNAL, &info));
			CHECK_EQ(info.si_fd, ring->fd);
			CHECK_EQ(info.si_code, i < n ? POLL_IN : POLL_HUP);
		}
		CHECK(!take_signal(SIGNAL, &info));
		CHECK_EQ(poll_now(ring->fd), POLLIN);
	}
	CHECK_EQ(total_samples(ring), 1 + 4);
	CHECK_EQ(poll_now(ring->fd), 0);
}

TEST_ONE_SOURCE(poll_hup_does_not_wait_for_wakeup_events)
{
	int fd = open_self(SOURCE(.disabled = 1, .wakeup_events = 10));

	signal_me(fd);
	control_arg(fd, REFRESH, 3);
	overflow(5);
	CHECK_EQ(count_signals(SIGNAL, fd, POLL_HUP), 1);
}

static void overflow_later(unsigned long source)
{
	await_sleep(getppid());
	overflow(1);
}

TEST_SOURCES(poll_and_epoll_wake)
{
	struct worker worker = start_worker();
	int fd = open_thread(SOURCE(), worker.pid);
	int epoll = CHECK_SYS(epoll_create1(0));
	struct epoll_event event;

	worker_begin(&worker, overflow_later, source);
	CHECK_EQ(poll_wait(fd), POLLIN);
	worker_wait(&worker);

	for (int edge = 0; edge <= 1; edge++) {
		event = (struct epoll_event){ EPOLLIN | (edge ? EPOLLET : 0), { .fd = fd } };
		CHECK_SYS(epoll_ctl(epoll, edge ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event));
		CHECK_EQ(epoll_wait(epoll, &event, 1, 0), 0);
		worker_begin(&worker, overflow_later, source);
		CHECK_EQ(epoll_wait(epoll, &event, 1, -1), 1);
		CHECK_EQ(event.events, EPOLLIN);
		worker_wait(&worker);
	}

	worker_begin(&worker, NULL, 0);
	CHECK_EQ(epoll_wait(epoll, &event, 1, -1), 1);
	CHECK_EQ(event.events, EPOLLHUP);
}

/* Adding a descriptor polls it, and that must not use the notification up. */
TEST_ONE_SOURCE(epoll_sees_an_earlier_notification)
{
	struct ring *ring = open_own_ring(SOURCE(.wakeup_events = 1), 1);
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = CHECK_SYS(epoll_create1(0));

	overflow(1);
	CHECK_SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, ring->fd, &event));
	CHECK_EQ(epoll_wait(epoll, &event, 1, 0), 1);
	CHECK_EQ(total_samples(ring), 1);
	CHECK_EQ(epoll_wait(epoll, &event, 1, 0), 0);
}

static int orphan_pipe[2];

static void leave_an_orphan(unsigned long unused __maybe_unused)
{
	char byte;

	if (!fork_child())
		_exit(read(orphan_pipe[0], &byte, 1));
}

TEST(pollhup_waits_for_the_last_copy)
{
	struct worker worker;
	int alone, inherited;

	CHECK_SYS(pipe(orphan_pipe));
	worker = start_worker();
	alone = open_thread(EVENT(SW(PAGE_FAULTS)), worker.pid);
	inherited = open_thread(EVENT(SW(PAGE_FAULTS), .inherit = 1), worker.pid);
	worker_run(&worker, leave_an_orphan, 0);
	CHECK_EQ(poll_now(alone), 0);

	stop_worker(&worker);
	CHECK_EQ(poll_now(alone), POLLHUP);
	CHECK_EQ(poll_now(inherited), 0);

	CHECK_SYS(write(orphan_pipe[1], "", 1));
	CHECK_EQ(poll_wait(inherited), POLLHUP);
	CHECK_EQ(poll_now(inherited), POLLHUP);
}

TEST_ONE_SOURCE(choice_of_signal)
{
	const int signals[] = { SIGPROF, SIGRTMIN, SIGRTMAX };
	int fd = open_self(SOURCE());
	siginfo_t info;

	hold_signal(SIGIO);
	CHECK_SYS(fcntl(fd, F_SETOWN, getpid()));
	overflow(1);
	CHECK(!take_signal(SIGIO, &info));

	CHECK_SYS(fcntl(fd, F_SETFL, O_ASYNC));
	overflow(1);
	CHECK(take_signal(SIGIO, &info));

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		hold_signal(signals[i]);
		CHECK_SYS(fcntl(fd, F_SETSIG, signals[i]));
		overflow(1);
		CHECK_EQ(count_signals(signals[i], fd, POLL_IN), 1);
	}

	CHECK_SYS(fcntl(fd, F_SETFL, 0));
	overflow(1);
	CHECK(!take_signal(SIGRTMAX, &info));
}

static void expect_signal_for(unsigned long fd)
{
	siginfo_t info;

	await_signal(SIGNAL, &info);
	CHECK_EQ(info.si_fd, fd);
}

TEST_ONE_SOURCE(signal_to_another_process)
{
	struct worker worker;
	int fd;

	hold_signal(SIGNAL);
	worker = start_worker();
	fd = open_self(SOURCE());
	send_signals(fd, SIGNAL, F_OWNER_PID, worker.pid);
	overflow(1);
	worker_run(&worker, expect_signal_for, fd);
	CHECK_EQ(notifications(fd), 0);
}

static pthread_barrier_t all_open;

static void *take_own_signals(void *arg)
{
	enum source source = (long)arg;
	int fd = open_self(SOURCE()), n = 1 + gettid() % 5;

	signal_me(fd);
	pthread_barrier_wait(&all_open);
	overflow(n);
	pthread_barrier_wait(&all_open);
	CHECK_EQ(notifications(fd), n);
	return NULL;
}

TEST_SOURCES(eight_threads_each_with_its_own_signal)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&all_open, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		threads[i] = start_thread(take_own_signals, (void *)source);
	for (int i = 0; i < THREADS; i++)
		join_thread(threads[i]);
}

static __thread int handled;
static __thread unsigned long handled_at;
static int shared_fd;

static void handle(int sig __maybe_unused, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	CHECK_EQ(info->si_fd, shared_fd);
#ifdef __x86_64__
	handled_at = regs[REG_RIP];
#else
	handled_at = regs[REG_EIP];
#endif
	WRITE_ONCE(handled, handled + 1);
}

static void handle_own_overflows(int fd)
{
	struct sigaction action = { .sa_sigaction = handle, .sa_flags = SA_SIGINFO };

	shared_fd = fd;
	CHECK_SYS(sigaction(SIGNAL, &action, NULL));
	send_signals(fd, SIGNAL, F_OWNER_PID, getpid());
}

static void *overflow_and_be_handled(void *arg)
{
	enum source source = (long)arg;

	for (int i = 1; i <= 4; i++) {
		overflow(1);
		CHECK_EQ(READ_ONCE(handled), i);
	}
	return NULL;
}

TEST_SOURCES(signal_self_finds_the_thread)
{
	pthread_t threads[4];

	handle_own_overflows(open_self(SOURCE(.signal_self = 1, .inherit = 1)));
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(overflow_and_be_handled, (void *)source);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK_EQ(pthread_join(threads[i], NULL), 0);
	CHECK_EQ(handled, 0);
}

static void note_count(int sig, siginfo_t *info, void *context)
{
	handle(sig, info, context);
	control(shared_fd, DISABLE);
}

TEST_DELIVERY(signal_self_comes_before_more_user_code)
{
	struct sigaction action = { .sa_sigaction = note_count, .sa_flags = SA_SIGINFO };
	struct ring *ring = open_own_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 10001,
						     .nmi = nmi, .signal_self = 1, .disabled = 1,
						     .wakeup_events = 1,
						     .record_type = REC(IP) | REC(GROUP)), 1);
	__u64 in_handler = 0;

	handle_own_overflows(ring->fd);
	CHECK_SYS(sigaction(SIGNAL, &action, NULL));
	for (int i = 1; i <= 10; i++) {
		spin_enabled(ring->fd, 6000);
		CHECK_EQ(handled, i);
		CHECK(next_sample(ring));
		CHECK_EQ(handled_at, ring->sample.ip);

		/* All that ran between the sample and DISABLE is the handler, every time. */
		in_handler = in_handler ?: read_count(ring->fd) - ring->sample.counts[0];
		CHECK_EQ(read_count(ring->fd) - ring->sample.counts[0], in_handler);
	}
	CHECK_LT(in_handler, 200);
}

static void refresh_again(int sig, siginfo_t *info, void *context)
{
	handle(sig, info, context);
	CHECK_EQ(info->si_code, POLL_HUP);
	control_arg(shared_fd, REFRESH, 1);
}

TEST_SOURCES(handler_refreshes)
{
	struct sigaction action = { .sa_sigaction = refresh_again, .sa_flags = SA_SIGINFO };
	int fd = open_self(SOURCE(.signal_self = 1, .disabled = 1));

	handle_own_overflows(fd);
	CHECK_SYS(sigaction(SIGNAL, &action, NULL));
	control_arg(fd, REFRESH, 1);
	overflow(20);
	CHECK_EQ(READ_ONCE(handled), 20);
}

/* In these two corners, a signal to the thread itself is like any other from a file. */
TEST_ONE_SOURCE(signal_with_codes_of_its_own)
{
	hold_signal(SIGTRAP);
	for (int self = 0; self <= 1; self++) {
		int fd = open_self(SOURCE(.signal_self = self));

		send_signals(fd, SIGTRAP, F_OWNER_TID, gettid());
		overflow(1);
		CHECK_EQ(count_signals(SIGTRAP, fd, SI_SIGIO), 1);
		control(fd, DISABLE);
	}
}

TEST_ONE_SOURCE(full_signal_queue_gives_sigio)
{
	siginfo_t info;

	hold_signal(SIGIO);
	CHECK_SYS(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){}));
	for (int self = 0; self <= 1; self++) {
		int fd = open_self(SOURCE(.signal_self = self));

		signal_me(fd);
		overflow(1);
		CHECK(take_signal(SIGIO, &info));
		control(fd, DISABLE);
	}
}

TEST(signal_self_does_not_feed_itself)
{
	int fd = open_self(EVENT(tracepoint("signal", "signal_generate"), .irq_period = 1,
				 .signal_self = 1));

	signal_me(fd);
	hold_signal(SIGUSR1);
	raise(SIGUSR1);
	CHECK_EQ(notifications(fd), 1);
}

/* Under PREEMPT_RT a thread sends the signal. A tick may bring one more round, but no other. */
TEST_IF(signals_of_a_cpus_switches_do_not_feed_themselves, has_cpus(2))
{
	int fd = open_cpu(EVENT(SW(CONTEXT_SWITCHES), .irq_period = 1), 0);
	long long ticks = -interrupts_on("LOC", 0), works = -interrupts_on("IWI", 0);

	hold_signal(SIGIO);
	pin_to_cpu(0);
	send_signals(fd, SIGIO, F_OWNER_TID, gettid());
	pin_to_cpu(1);
	usleep(300000);
	control(fd, DISABLE);
	ticks += interrupts_on("LOC", 0);
	works += interrupts_on("IWI", 0);
	CHECK_GT(works, 0);
	CHECK_LE(works, 4 * ticks + 50);
}

static void __noreturn wander(enum source source)
{
	CHECK_SYS(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	raise(SIGSTOP);
	for (int i = 0;; i++) {
		pin_to_cpu(i % machine()->nr_cpus);
		if (source == BY_TRACEPOINT)
			rename_self(1);
		else
			spin(SOURCE_PERIOD / 7);
	}
}

/* How a record-and-replay debugger runs a program up to a point. */
TEST_SOURCES_IF(one_overflow_of_a_traced_child, has_cpus(2))
{
	struct perf_counter_hw_event *event = SOURCE(.disabled = 1, .signal_self = 1, .pinned = 1);
	pid_t child = fork_child();
	siginfo_t info;
	int fd, status;

	if (!child)
		wander(source);
	CHECK_SYS(waitpid(child, &status, 0));
	fd = open_thread(event, child);
	send_signals(fd, SIGNAL, F_OWNER_TID, child);

	for (int i = 1; i <= 8; i++) {
		control_arg(fd, REFRESH, 1);
		CHECK_SYS(ptrace(PTRACE_CONT, child, NULL, NULL));
		CHECK_SYS(waitpid(child, &status, 0));
		CHECK_EQ(status, W_STOPCODE(SIGNAL));
		CHECK_SYS(ptrace(PTRACE_GETSIGINFO, child, NULL, &info));
		CHECK_EQ(info.si_code, POLL_HUP);
		CHECK_EQ(info.si_fd, fd);
		CHECK_RANGE(read_count(fd), i * event->irq_period,
			    i * (event->irq_period + (source == BY_TRACEPOINT ? 0 : MAX_SKID)));
	}
}

static void spin_then_expect_two(unsigned long fd)
{
	spin(SOURCE_PERIOD + SOURCE_PERIOD / 4);
	CHECK_EQ(notifications(fd), 2);
}

TEST_DELIVERY(huge_period_on_a_child_changed_later)
{
	struct worker worker;
	int fd;

	hold_signal(SIGNAL);
	worker = start_worker();
	fd = open_thread(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 1ULL << 60, .pinned = 1,
				    .nmi = nmi), worker.pid);
	send_signals(fd, SIGNAL, F_OWNER_TID, worker.pid);
	worker_run(&worker, spin, 10 * SOURCE_PERIOD);
	CHECK_RANGE(read_count(fd), 20 * SOURCE_PERIOD, 20 * SOURCE_PERIOD + 1000);

	control_arg(fd, PERIOD, &(__u64){ SOURCE_PERIOD });
	worker_run(&worker, spin_then_expect_two, fd);
}
