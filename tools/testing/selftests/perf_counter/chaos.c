// SPDX-License-Identifier: GPL-2.0
/* Random requests; see chaos.h. */
#include <limits.h>
#include <sys/stat.h>

#include "cgroups.h"
#include "chaos.h"

#define SEED_DEADLINE	300
#define CHAOS_RATE	2000

/* Between them, these are hit in every context and under the locks that we take. */
static const char *const tracepoint_names[][2] = {
	{ "task", "task_rename" },	  { "task", "task_newtask" },
	{ "sched", "sched_switch" },	  { "sched", "sched_wakeup" },
	{ "sched", "sched_process_exit" }, { "raw_syscalls", "sys_enter" },
	{ "irq", "softirq_entry" },	  { "irq_vectors", "local_timer_entry" },
	{ "nmi", "nmi_handler" },	  { "timer", "hrtimer_start" },
	{ "kmem", "kfree" },		  { "msr", "write_msr" },
	{ "signal", "signal_generate" },  { "exceptions", "page_fault_kernel" },
};

static const char *const cgroup_names[] = { ".", "a", "a/b", "a/b/c", "a/d", "e" };
static int top;

static __u64 tracepoints[ARRAY_SIZE(tracepoint_names)];
static __thread __u64 dice;

__u64 first_seed(void)
{
	return strtoull(getenv("SEED") ?: "1", NULL, 0);
}

unsigned int stress_seconds(void)
{
	return strtoul(getenv("STRESS_SECONDS") ?: "0", NULL, 10);
}

static void give_up(int sig __maybe_unused)
{
	/* Have the kernel log where its blocked threads are. */
	write_text("/proc/sysrq-trigger", "w");
	FAIL("stuck for %d seconds", SEED_DEADLINE);
}

void begin_seed(__u64 seed)
{
	/* A long run should end at the seed that upset the kernel, not an hour later. */
	check_kernel_log();

	/* Said first, since a kernel that crashes leaves no other clue. */
	note("SEED=%llu", seed);
	context("SEED=%llu", seed);
	signal(SIGALRM, give_up);
	alarm(SEED_DEADLINE);
}

void seed_dice(__u64 seed)
{
	dice = seed;
}

/* SplitMix64, under which neighbouring seeds give unrelated sequences. */
__u64 roll_bits(void)
{
	__u64 bits;

	dice += 0x9e3779b97f4a7c15ULL;
	bits = (dice ^ dice >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return bits ^ bits >> 31;
}

__u32 roll(__u32 limit)
{
	return (roll_bits() >> 32) * limit >> 32;
}

int prepare_chaos(void)
{
	machine();
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		tracepoints[i] = tracepoint(tracepoint_names[i][0], tracepoint_names[i][1]);

	top = top_cgroup();

	/* Waiting for grace periods would leave little time for anything else. */
	set_setting("/sys/kernel/rcu_expedited", 1);
	set_setting(MAX_IRQ_RATE, CHAOS_RATE);

	hold_signal(SIGIO);
	hold_signal(SIGPROF);
	hold_signal(SIGRTMIN);
	return top;
}

__u64 random_period(void)
{
	static const __u64 edges[] = {
		1, 1, 2, 3, INT_MAX, 1ULL << 31, 1ULL << 32, 1ULL << 40, 1ULL << 48, LLONG_MAX,
	};

	return one_in(4) ? pick(edges) : 1 + roll(1 << (4 + roll(17)));
}

static __u64 random_config(bool cpu_wide, bool hardware)
{
	static const __u64 raw_codes[] = { 0xc0, 0xc2, 0xc4, 0x3c, 0x76, 0x412e, 0x018400c0 };

	if (hardware && one_in(4))
		return PERF_COUNTER_RAW(pick(raw_codes));
	if (hardware && one_in(12))
		return PERF_COUNTER_HW_CACHE(roll(PERF_COUNTER_CACHE_MAX), roll(3), roll(2));
	if (hardware)
		return one_in(2) ? HW(INSTRUCTIONS) : roll(PERF_COUNTER_HW_MAX);
	if (one_in(5))
		return pick(tracepoints);
	if (one_in(4) && !cpu_wide)
		return SW(WALL_CLOCK);
	return PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, roll(PERF_COUNTER_SW_WALL_CLOCK));
}

static void add_sampling(struct perf_counter_hw_event *event, bool cpu_wide)
{
	event->irq_period = random_period();
	event->restart_period = one_in(4) ? random_period() : 0;
	event->wakeup_events = one_in(2) ? roll(5) : 0;
	event->record_type = roll(REC_ALL + 1) | (one_in(2) ? REC(WAKER) : 0) |
			     (one_in(2) ? REC(CGROUP) : 0);
	if (one_in(3)) {
		event->record_type |= REC(ID);
		event->id = roll(1 << 16);
	}
	if (one_in(6)) {
		event->record_type |= REC(USER_STACK);
		event->stack_size = one_in(4) ? PERF_COUNTER_MAX_STACK_SIZE : 8 + 8 * roll(2048);
	}
	if (one_in(6)) {
		event->freq = 1;
		event->irq_period = 1 + roll(CHAOS_RATE);
		event->restart_period = 0;
	}
	event->stagger = one_in(3);
	event->nmi = one_in(2) && is_hardware(event);
	event->signal_self = one_in(4) && !cpu_wide;
	event->block = one_in(5) && !cpu_wide && !event->signal_self;
}

struct perf_counter_hw_event random_event(bool cpu_wide, bool hardware)
{
	struct perf_counter_hw_event event = { .config = random_config(cpu_wide, hardware) };

	event.read_format = roll(4);
	event.disabled = one_in(4);
	event.pinned = one_in(8);
	event.exclusive = one_in(12);
	event.exclude_kernel = one_in(2);
	event.exclude_user = one_in(4) && !event.exclude_kernel;
	event.exclude_irq = one_in(6);
	event.track = one_in(4);
	event.build_id = one_in(2) && event.track;
	event.thread_control = one_in(4) && !cpu_wide;
	event.await_cpu = one_in(4);
	event.core_type = hardware && one_in(12) ? 1 + roll(2) : PERF_COUNTER_CORE_ANY;
	event.exclude_guest = one_in(3);
	event.exclude_host = one_in(12) && hardware && !event.exclude_guest;

	if (cpu_wide) {
		event.sole_owner = one_in(16) && hardware;
	} else {
		event.enable_on_exec = one_in(8);
		event.inherit = one_in(3);
		event.inherit_once = one_in(12);
		event.inherit_thread = one_in(12);
	}
	if (!one_in(3))
		add_sampling(&event, cpu_wide);
	return event;
}

void make_member(struct perf_counter_hw_event *event, const struct perf_counter_hw_event *leader)
{
	event->pinned = 0;
	event->exclusive = 0;
	event->inherit = leader->inherit;
	event->inherit_once = leader->inherit_once;
	event->inherit_thread = leader->inherit_thread;
}

int open_random_cgroup(void)
{
	const char *name = pick(cgroup_names);

	mkdirat(top, name, 0755);
	return MAY_FAIL(openat(top, name, O_RDONLY | O_CLOEXEC), ENOENT, ENODEV);
}

void shuffle_cgroups(pid_t pid)
{
	int cgroup = open_random_cgroup();

	MAY_FAIL(try_move_to_cgroup(cgroup, pid), EBADF, ENOENT, ENODEV, ESRCH, EACCES);
	close(cgroup);
	MAY_FAIL(unlinkat(top, pick(cgroup_names), AT_REMOVEDIR), EBUSY, ENOENT, ENODEV, EINVAL,
		 EACCES);
}

void request_random_signal(int fd)
{
	const int signals[] = { 0, SIGPROF, SIGRTMIN };

	/* Another thread may close the descriptor meanwhile. */
	MAY_FAIL(fcntl(fd, F_SETOWN, getpid()), EBADF);
	MAY_FAIL(fcntl(fd, F_SETSIG, pick(signals)), EBADF);
	MAY_FAIL(fcntl(fd, F_SETFL, one_in(4) ? 0 : O_ASYNC), EBADF);
}

void discard_signals(void)
{
	/* Ignoring a signal empties its queue, even while it is blocked. */
	signal(SIGRTMIN, SIG_IGN);
	signal(SIGRTMIN, SIG_DFL);
}

static void move_to_random_cpu(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(roll(machine()->nr_cpus), &set);
	MAY_FAIL(sched_setaffinity(0, sizeof(set), &set), EINVAL);
	memset(&set, 0xff, sizeof(set));
	CHECK_SYS(sched_setaffinity(0, sizeof(set), &set));
}

static void map_code(void)
{
	int fd = one_in(2) ? open(SELF, O_RDONLY) : -1;

	munmap(mmap(NULL, PAGE_BYTES, PROT_EXEC, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0),
	       PAGE_BYTES);
	close(fd);
}

void random_work(void)
{
	switch (roll(7)) {
	case 0:
		touch_pages(1 + roll(4));
		break;
	case 1:
		rename_self(1 + roll(4));
		break;
	case 2:
		usleep(1 + roll(300));
		break;
	case 3:
		move_to_random_cpu();
		break;
	case 4:
		map_code();
		break;
	default:
		spin(1 + roll(1 << roll(17)));
	}
}

void spawn_thread(void *(*fn)(void *))
{
	pthread_t thread;
	int err = pthread_create(&thread, NULL, fn, (void *)(long)roll(~0U));

	/* It is refused while another thread is in exec. */
	CHECK(!err || err == EAGAIN);
	if (!err)
		pthread_detach(thread);
}

long check_allowed(const char *file, int line, const char *text, long ret, const int *allowed)
{
	for (; ret == -1 && *allowed; allowed++)
		if (errno == *allowed)
			return ret;
	return check_sys(file, line, text, ret);
}
