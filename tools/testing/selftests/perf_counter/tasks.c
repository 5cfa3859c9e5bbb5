// SPDX-License-Identifier: GPL-2.0
/* Threads and processes to count, and things for them to do. */
#include <grp.h>
#include <sys/resource.h>
#include <linux/capability.h>

#include "helpers.h"

struct request {
	void (*fn)(unsigned long arg);
	unsigned long arg;
};

struct thread_start {
	void *(*fn)(void *arg);
	void *arg;
};

/* The sums follow the comments in loops.S. */
__u64 spin_tree_instructions(__u64 processes, __u64 threads, __u64 n)
{
	return processes * (3 + threads * (8 + 2)) + (processes - 1) * (4 + 2) +
	       processes * (threads + 1) * (2 * n + 3);
}

void touch_pages(size_t n)
{
	size_t size = n * PAGE_BYTES;
	char *pages = (char *)CHECK_SYS(mmap(NULL, size, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	/* This fails only where there are no huge pages to avoid. */
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < n; i++)
		WRITE_ONCE(pages[i * PAGE_BYTES], 1);
	CHECK_SYS(munmap(pages, size));
}

void pin_thread(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK_SYS(sched_setaffinity(tid, sizeof(set), &set));
}

void pin_to_cpu(int cpu)
{
	pin_thread(0, cpu);
}

void become_real_time(void)
{
	CHECK_SYS(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
}

void move_to_next_cpu(pid_t tid)
{
	static unsigned int moves;

	pin_thread(tid, ++moves % machine()->nr_cpus);
}

static long voluntary_switches(void)
{
	struct rusage usage;

	CHECK_SYS(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* On a slow machine a short sleep can be over before it has begun. */
void switch_out(unsigned long times)
{
	long end = voluntary_switches() + times;

	while (voluntary_switches() < end)
		usleep(200);
}

/* The file says "running" unless the thread is blocked and off its CPU. */
void await_sleep(pid_t tid)
{
	char path[40], state[160];

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	for (;; usleep(200)) {
		CHECK(read_text(path, state, sizeof(state)));
		if (strcmp(state, "running") && state[0] != '-')
			return;
	}
}

/* Unlike await_sleep(), this is not content with a wait for a pipe's lock in write(). */
void await_read(pid_t tid)
{
	char path[40], state[160];

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	for (;; usleep(200)) {
		CHECK(read_text(path, state, sizeof(state)));
		if (strcmp(state, "running") && atoi(state) == SYS_read)
			return;
	}
}

void allow_descriptors(int nr)
{
	CHECK_SYS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ nr, nr }));
}

void become_user(uid_t uid)
{
	CHECK_SYS(setgroups(0, NULL));
	CHECK_SYS(setresgid(uid, uid, uid));
	CHECK_SYS(setresuid(uid, uid, uid));
	CHECK_SYS(prctl(PR_SET_DUMPABLE, 1));
}

void become_user_with(uid_t uid, __u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};

	CHECK_SYS(prctl(PR_SET_KEEPCAPS, 1));
	become_user(uid);
	for (int i = 0; i < 2; i++) {
		sets[i].permitted = capabilities >> 32 * i;
		sets[i].effective = sets[i].permitted;
	}
	CHECK_SYS(syscall(SYS_capset, &header, sets));
}

void *shared_memory(size_t size)
{
	return (void *)CHECK_SYS(mmap(NULL, size, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
}

pid_t fork_child(void)
{
	return CHECK_SYS(fork());
}

void wait_child(pid_t pid)
{
	int status;

	CHECK_SYS(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
	CHECK_EQ(status, 0);
}

void run_child(void (*fn)(unsigned long), unsigned long arg)
{
	pid_t pid = fork_child();

	if (!pid) {
		fn(arg);
		_exit(0);
	}
	wait_child(pid);
}

/* Gives the thread's id to join_thread(). */
static void *thread_main(void *arg)
{
	struct thread_start *start = arg;

	start->fn(start->arg);
	return (void *)(long)gettid();
}

pthread_t start_thread(void *(*fn)(void *), void *arg)
{
	/* Never freed: a thread's first free() would set up an arena. */
	struct thread_start *start = malloc(sizeof(*start));
	pthread_attr_t attr;
	pthread_t thread;

	CHECK(start);
	*start = (struct thread_start){ fn, arg };
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	CHECK_EQ(pthread_create(&thread, &attr, thread_main, start), 0);
	return thread;
}

void join_thread(pthread_t thread)
{
	void *tid;

	CHECK_EQ(pthread_join(thread, &tid), 0);
	while (!tgkill(getpid(), (long)tid, 0))
		usleep(100);
}

static void *serve_once(void *arg)
{
	const struct request *request = arg;

	request->fn(request->arg);
	return NULL;
}

void run_thread(void (*fn)(unsigned long), unsigned long arg)
{
	join_thread(start_thread(serve_once, &(struct request){ fn, arg }));
}

static void __noreturn serve(int requests, int replies)
{
	struct request request;

	for (;;) {
		CHECK_SYS(write(replies, "", 1));
		if (TEMP_FAILURE_RETRY(read(requests, &request, sizeof(request))) <= 0 ||
		    !request.fn)
			_exit(0);
		request.fn(request.arg);
	}
}

struct worker start_worker(void)
{
	int requests[2], replies[2];
	struct worker worker;

	CHECK_SYS(pipe(requests));
	CHECK_SYS(pipe(replies));
	worker = (struct worker){ fork_child(), requests[1], replies[0] };
	if (!worker.pid)
		serve(requests[0], replies[1]);
	close(requests[0]);
	close(replies[1]);
	worker_wait(&worker);
	return worker;
}

void worker_begin(const struct worker *worker, void (*fn)(unsigned long), unsigned long arg)
{
	struct request request = { fn, arg };

	CHECK_SYS(write(worker->request, &request, sizeof(request)));
}

void worker_wait(const struct worker *worker)
{
	char done;

	CHECK_EQ(TEMP_FAILURE_RETRY(read(worker->reply, &done, 1)), 1);
}

void worker_run(const struct worker *worker, void (*fn)(unsigned long), unsigned long arg)
{
	worker_begin(worker, fn, arg);
	worker_wait(worker);
}

void stop_worker(const struct worker *worker)
{
	worker_begin(worker, NULL, 0);
	wait_child(worker->pid);
	close(worker->request);
	close(worker->reply);
}
