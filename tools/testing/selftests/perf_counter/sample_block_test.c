// SPDX-License-Identifier: GPL-2.0
/* "block": the thread that caused a notification waits for the reader. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "records.h"
#include "test.h"

#define WRITERS		4

/* How many overflows the worker has come back from. */
static int *progress;

static void overflow_thrice(unsigned long source)
{
	for (int i = 0; i < 3; i++) {
		overflow(1);
		WRITE_ONCE(*progress, *progress + 1);
	}
}

/* Returns false if it exits instead. Its state is that of any sleep, but not its place. */
static bool comes_to_wait(pid_t pid)
{
	char path[32], place[128];

	snprintf(path, sizeof(path), "/proc/%d/wchan", pid);
	for (; await_states(pid, "SZ") == 'S'; usleep(200)) {
		CHECK(read_text(path, place, sizeof(place)));
		if (strstr(place, "perf_counter"))
			return true;
	}
	return false;
}

static void await_stop(int fd, pid_t pid)
{
	CHECK_EQ(poll_wait(fd), POLLIN);
	CHECK(comes_to_wait(pid));
	/* That poll may have seen the stop just before its notification, which this one takes. */
	CHECK_EQ(poll_now(fd), POLLIN);
}

/* Gives a counter that has stopped @worker at the first of three overflows. */
static int stop_a_worker(enum source source, struct worker *worker)
{
	int fd;

	progress = shared_memory(sizeof(*progress));
	*worker = start_worker();
	fd = open_thread(SOURCE(.block = 1, .read_format = WITH_TIMES), worker->pid);
	worker_begin(worker, overflow_thrice, source);
	await_stop(fd, worker->pid);
	CHECK_EQ(READ_ONCE(*progress), 0);
	return fd;
}

TEST_SOURCES(restart_releases_once)
{
	__u64 period = SOURCE()->irq_period;
	struct worker worker;
	int fd = stop_a_worker(source, &worker);

	for (int i = 1; i <= 3; i++) {
		if (i > 1)
			await_stop(fd, worker.pid);
		CHECK_EQ(READ_ONCE(*progress), i - 1);
		CHECK_RANGE(read_count(fd), i * period,
			    i * period + (source == BY_TRACEPOINT ? 0 : MAX_SKID));
		control(fd, RESTART);
	}
	worker_wait(&worker);
}

TEST_ONE_SOURCE(restart_is_not_saved_up)
{
	struct worker worker;
	int fd;

	progress = shared_memory(sizeof(*progress));
	worker = start_worker();
	fd = open_thread(SOURCE(.block = 1), worker.pid);
	control(fd, RESTART);
	worker_begin(&worker, overflow_thrice, source);
	await_stop(fd, worker.pid);
	CHECK_EQ(READ_ONCE(*progress), 0);
}

TEST_SOURCES(sigkill_releases)
{
	struct worker worker;
	int fd = stop_a_worker(source, &worker), status;

	CHECK_SYS(kill(worker.pid, SIGKILL));
	CHECK_SYS(waitpid(worker.pid, &status, 0));
	CHECK_EQ(status, SIGKILL);
	CHECK_EQ(*progress, 0);
	control(fd, RESTART);
	CHECK_EQ(poll_now(fd), POLLHUP);
}

static void ignore(int sig __maybe_unused)
{
}

TEST_ONE_SOURCE(only_a_fatal_signal_releases)
{
	struct worker worker;
	int status;

	signal(SIGUSR1, ignore);
	stop_a_worker(source, &worker);
	CHECK_SYS(kill(worker.pid, SIGUSR1));
	usleep(5000);
	CHECK(comes_to_wait(worker.pid));
	CHECK_EQ(READ_ONCE(*progress), 0);

	CHECK_SYS(kill(worker.pid, SIGTERM));
	CHECK_SYS(kill(worker.pid, SIGKILL));
	CHECK_SYS(waitpid(worker.pid, &status, 0));
	CHECK(WIFSIGNALED(status));
	CHECK_EQ(*progress, 0);
}

TEST_SOURCES(job_control_stops_a_waiting_thread_and_does_not_release_it)
{
	struct worker worker;
	int fd = stop_a_worker(source, &worker), status;

	CHECK_SYS(kill(worker.pid, SIGSTOP));
	CHECK_SYS(waitpid(worker.pid, &status, WUNTRACED));
	CHECK(WIFSTOPPED(status));
	CHECK_SYS(kill(worker.pid, SIGCONT));
	CHECK(comes_to_wait(worker.pid));
	CHECK_EQ(READ_ONCE(*progress), 0);

	/* A RESTART that comes meanwhile counts. */
	CHECK_SYS(kill(worker.pid, SIGSTOP));
	CHECK_SYS(waitpid(worker.pid, &status, WUNTRACED));
	control(fd, RESTART);
	CHECK_SYS(kill(worker.pid, SIGCONT));
	await_stop(fd, worker.pid);
	CHECK_EQ(READ_ONCE(*progress), 1);
}

/* The signal of an ordinary "kill" is fatal too. */
TEST_ONE_SOURCE(sigterm_releases)
{
	struct worker worker;
	int status;

	stop_a_worker(source, &worker);
	CHECK_SYS(kill(worker.pid, SIGTERM));
	CHECK_SYS(waitpid(worker.pid, &status, 0));
	CHECK_EQ(status, SIGTERM);
}

TEST_SOURCES(last_close_releases)
{
	struct worker worker;
	int fd = stop_a_worker(source, &worker), copy = CHECK_SYS(dup(fd));

	close(fd);
	usleep(2000);
	CHECK_EQ(READ_ONCE(*progress), 0);
	close(copy);
	worker_wait(&worker);
	CHECK_EQ(*progress, 3);
}

/* The worker cannot run until the close is over, so it wakes to find the counter gone. */
TEST_ONE_SOURCE(released_thread_outlives_the_counter)
{
	struct worker worker;
	int fd;

	pin_to_cpu(0);
	fd = stop_a_worker(source, &worker);
	open_self(SOURCE(.disabled = 1));	/* so that closing need not sleep */
	become_real_time();
	close(fd);
	worker_wait(&worker);
	CHECK_EQ(*progress, 3);
}

static void await_text(const char *path, const char *wanted)
{
	char text[128];

	while (read_text(path, text, sizeof(text)) && !strstr(text, wanted))
		usleep(500);
	CHECK(strstr(text, wanted));
}

/* Freeze a stopped worker through a cgroup of @type, and thaw it again. */
static void check_freezer(enum source source, const char *type, const char *options,
			  const char *const files[2], const char *const words[3])
{
	struct worker worker;
	int fd = stop_a_worker(source, &worker);
	char pid[16];

	mount_private_tmp();
	CHECK_SYS(mkdir("cgroups", 0700));
	CHECK_SYS(mount(type, "cgroups", type, 0, options));
	CHECK_SYS(chdir("cgroups"));
	CHECK(!mkdir("blocked", 0700) || errno == EEXIST);
	CHECK_SYS(chdir("blocked"));
	snprintf(pid, sizeof(pid), "%d", worker.pid);
	CHECK_SYS(write_text("cgroup.procs", pid));

	CHECK_SYS(write_text(files[0], words[0]));
	await_text(files[1], words[1]);
	CHECK_SYS(write_text(files[0], words[2]));

	/* Frozen or not, it has run no user code. */
	CHECK(comes_to_wait(worker.pid));
	CHECK_EQ(READ_ONCE(*progress), 0);
	close(fd);
	worker_wait(&worker);
	stop_worker(&worker);
	CHECK_SYS(rmdir("../blocked"));
}

/* This is the freezer of suspend and hibernation too. */
TEST_ONE_SOURCE(stopped_thread_freezes)
{
	check_freezer(source, "cgroup", "freezer",
		      (const char *[]){ "freezer.state", "freezer.state" },
		      (const char *[]){ "FROZEN", "FROZEN", "THAWED" });
}

TEST_ONE_SOURCE(stopped_thread_freezes_in_cgroup2)
{
	check_freezer(source, "cgroup2", NULL,
		      (const char *[]){ "cgroup.freeze", "cgroup.events" },
		      (const char *[]){ "1", "frozen 1", "0" });
}

TEST_SOURCES(opener_is_never_stopped)
{
	struct ring *ring = open_own_ring(SOURCE(.block = 1, .inherit = 1, .wakeup_events = 1), 1);

	overflow(3);
	CHECK_EQ(total_samples(ring), 3);
}

TEST_ONE_SOURCE(restart_period_follows_restart)
{
	struct perf_counter_hw_event *event = SOURCE(.block = 1);
	__u64 unit = event->irq_period;
	struct worker worker;
	int fd;

	progress = shared_memory(sizeof(*progress));
	worker = start_worker();
	event->irq_period = 2 * unit;
	event->restart_period = unit;
	fd = open_thread(event, worker.pid);
	worker_begin(&worker, overflow_thrice, source);
	await_stop(fd, worker.pid);
	CHECK_EQ(READ_ONCE(*progress), 1);

	control(fd, RESTART);
	await_stop(fd, worker.pid);
	CHECK_EQ(READ_ONCE(*progress), 2);
	CHECK_EQ(read_count(fd) / unit, 3);
}

/* Serve @ring as a recorder would, but late, until all that it counts are gone. */
static void read_slowly(struct ring *ring)
{
	while (!(poll_wait(ring->fd) & POLLHUP)) {
		usleep(1000);
		total_samples(ring);
		control(ring->fd, RESTART);
	}
	control(ring->fd, DISABLE);
	total_samples(ring);
}

static void overflow_on_all_cpus(unsigned long source)
{
	for (int cpu = 0; cpu < WRITERS; cpu++) {
		if (fork_child())
			continue;
		pin_to_cpu(cpu % machine()->nr_cpus);
		overflow(25);
		_exit(0);
	}
	_exit(0);
}

TEST_DELIVERY(slow_reader_loses_nothing)
{
	enum source source = nmi ? BY_NMI : BY_VECTOR;
	struct worker worker = start_worker();
	struct ring *ring = open_ring(SOURCE(.block = 1, .inherit = 1, .record_type = REC_ALL),
				      worker.pid, -1, 1);

	worker_begin(&worker, overflow_on_all_cpus, source);
	read_slowly(ring);
	CHECK_EQ(total_samples(ring), WRITERS * 25);
	CHECK_EQ(total_lost(ring), 0);
}

/* Each sample finds another stack, of several times the size of the ring. */
static void overflow_on_new_stacks(unsigned long source)
{
	volatile char room[8 * PAGE_BYTES];

	for (int i = 0; i < 5; i++) {
		for (size_t at = 0; at < sizeof(room); at += 64)
			room[at] = i + 1;
		overflow(1);
	}
	_exit(0);
}

TEST_ONE_SOURCE(nor_a_stack)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(SOURCE(.block = 1, .record_type = REC(USER_STACK),
					     .stack_size = 1 << 20), worker.pid, -1, 2);

	worker_begin(&worker, overflow_on_new_stacks, source);
	read_slowly(ring);
	CHECK_EQ(ring->seen[RECORD(USER_STATE)], 5);
	CHECK_EQ(ring->page->lost_other, 0);
}

static void rename_and_exit(unsigned long nr)
{
	rename_self(nr);
	_exit(0);
}

/* No sample comes, and only samples count towards wakeup_events. */
TEST(nor_a_name)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(EVENT(SW(PAGE_FAULTS), .irq_period = 1 << 30, .block = 1,
					    .track = 1, .wakeup_events = 1), worker.pid, -1, 1);

	worker_begin(&worker, rename_and_exit, 1000);
	read_slowly(ring);
	total_samples(ring);
	CHECK_EQ(ring->seen[RECORD(COMM)], 1000);
}

static char *pages;

static void touch_and_exit(unsigned long nr)
{
	for (unsigned long i = 0; i < nr; i++)
		WRITE_ONCE(pages[i * PAGE_BYTES], 1);
	_exit(0);
}

/* Only a ring with no room notifies. The sample that found none waits, address and all. */
TEST(full_ring_loses_nothing)
{
	struct worker worker;
	struct ring *ring;
	unsigned long nr = 0;
	bool ended = false;

	pages = (char *)CHECK_SYS(mmap(NULL, 100 * PAGE_BYTES, READ_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	worker = start_worker();
	ring = open_ring(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1, .block = 1,
				    .record_type = REC_ALL, .wakeup_events = 1000),
			 worker.pid, -1, 1);
	worker_begin(&worker, touch_and_exit, 100);
	while (!ended) {
		ended = poll_wait(ring->fd) & POLLHUP;
		while (next_sample(ring))
			nr += ring->sample.addr == (unsigned long)pages + nr * PAGE_BYTES;
		control(ring->fd, RESTART);
	}
	CHECK_EQ(nr, 100);
	CHECK_EQ(total_samples(ring), read_count(ring->fd));
}

TEST_IF(waiting_sample_keeps_the_cpu_of_its_counter, has_cpus(2))
{
	const int fit = PAGE_BYTES / (sizeof(struct perf_counter_event_header) + sizeof(__u64));
	struct worker worker = start_worker();
	struct ring *ring;

	pin_thread(worker.pid, 1);
	ring = open_ring(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1, .block = 1,
				    .record_type = REC(CPU), .wakeup_events = 1000),
			 worker.pid, 1, 1);
	worker_begin(&worker, (void *)touch_pages, 2 * fit);
	await_stop(ring->fd, worker.pid);
	CHECK_EQ(total_samples(ring), fit);

	pin_thread(worker.pid, 0);
	control(ring->fd, RESTART);
	worker_wait(&worker);
	CHECK(next_sample(ring));
	CHECK_EQ(ring->sample.cpu, 1);
	CHECK_EQ(total_samples(ring), fit + 1);
}

/* A sample of the kernel cannot wait, but its thread can, so it loses no second one. */
TEST(each_thread_stops_at_a_full_ring)
{
	enum source source = BY_TRACEPOINT;
	struct worker workers[2];
	struct ring *ring;

	ring = open_own_ring(SOURCE(.block = 1, .inherit = 1, .wakeup_events = 1000), 1);
	rename_self(PAGE_BYTES / sizeof(struct perf_counter_event_header) + 1);
	for (int i = 0; i < 2; i++) {
		workers[i] = start_worker();
		worker_begin(&workers[i], rename_self, 10);
		while (total_lost(ring) < 2U + i)
			usleep(200);
		usleep(2000);
		CHECK_EQ(total_lost(ring), 2 + i);
	}
}

static void spin_and_exit(unsigned long turns)
{
	spin(turns);
	_exit(0);
}

TEST_DELIVERY(rate_limit_loses_nothing)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(USER_EVENT(HW(INSTRUCTIONS), .irq_period = 2000, .nmi = nmi,
						 .block = 1), worker.pid, -1, 1);

	set_setting(MAX_IRQ_RATE, 2000);
	worker_begin(&worker, spin_and_exit, 60000);
	read_slowly(ring);
	CHECK_EQ(total_lost(ring), 0);
	CHECK_EQ(total_samples(ring), 60);
}

/* The stop itself, a sleep in the kernel, must not show in the counts. */
TEST(stop_is_not_counted)
{
	enum source source = BY_TRACEPOINT;
	struct worker worker;
	int fd = stop_a_worker(source, &worker);
	int switches = open_counter(EVENT(SW(CONTEXT_SWITCHES)), worker.pid, -1, fd);
	struct reading stopped = read_times(fd);

	usleep(3000);
	CHECK_EQ(read_times(fd).running, stopped.running);
	CHECK_EQ(read_count(switches), 0);
}

/* Every stop is a context switch: if that counted, the thread would never get out. */
TEST(stop_does_not_cause_the_next)
{
	struct worker worker = start_worker();
	struct ring *ring = open_ring(EVENT(SW(CONTEXT_SWITCHES), .irq_period = 1, .block = 1,
					    .wakeup_events = 1), worker.pid, -1, 1);

	worker_begin(&worker, switch_out, 3);
	worker_begin(&worker, spin_and_exit, 1);
	read_slowly(ring);
	CHECK_EQ(total_samples(ring), read_count(ring->fd));
}

TEST(stops_do_not_cause_one_another)
{
	struct perf_counter_hw_event *event = EVENT(SW(CONTEXT_SWITCHES), .irq_period = 1,
						    .block = 1);
	struct worker worker = start_worker();
	int fds[] = { open_thread(event, worker.pid), open_thread(event, worker.pid) };

	worker_begin(&worker, switch_out, 1);
	worker_begin(&worker, NULL, 0);
	for (int turn = 0; comes_to_wait(worker.pid); turn++) {
		CHECK_LT(turn, 100);

		/* The state is set a moment before the switch. */
		usleep(2000);
		control(fds[turn % 2], RESTART);
	}
}
