// SPDX-License-Identifier: GPL-2.0
/*
 * Threads of known length live through a seeded story: they work, clone, exit and
 * use the prctl, while counters on them are opened, attached, toggled, reset and closed,
 * and while they migrate, CPUs come and go, and perf_events takes a register. After
 * each step, every count must be that of a simple model, to the instruction. So must
 * samples plus lost ones.
 *
 * Threads act at the same time, but sleep between steps, when their counters change.
 */
#include "counting.h"
#include "chaos.h"
#include "peer.h"
#include "test.h"

#define SHORT_RUN	3	/* seeds */
#define STEPS		120
#define MAX_THREADS	20	/* that are ever born in a story */
#define MAX_GROUPS	3
#define NEW_THREAD	(CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
#define NEW_PROCESS	(CLONE_FILES | CLONE_PARENT)

enum member { INSNS, BRANCHES, NR_MEMBERS };

static struct thread {
	pid_t tid, pid;
	int orders[2];
	bool alive, acting;
} threads[MAX_THREADS];

static struct group {
	int size;			/* 0 if it is not open */
	int fds[NR_MEMBERS];
	struct perf_counter_hw_event event;
	struct ring *ring;		/* if the leader samples */
	int original;
	__u64 counts[NR_MEMBERS];

	struct instance {
		bool exists, enabled[NR_MEMBERS];
		__u64 instructions;	/* which no reset changes */
	} on[MAX_THREADS];
} groups[MAX_GROUPS];

static struct actor *actors;
static int nr_threads, free_registers, reports[2], peer, offline;

/* The model */

static void count(int thread, __u64 instructions, __u64 branches)
{
	for (struct group *group = groups; group < groups + MAX_GROUPS; group++) {
		struct instance *inst = &group->on[thread];

		if (!inst->exists || !inst->enabled[INSNS])
			continue;
		inst->instructions += instructions;
		group->counts[INSNS] += instructions;
		group->counts[BRANCHES] += inst->enabled[BRANCHES] ? branches : 0;
	}
}

static void copy(struct group *group, int from, int to)
{
	group->on[to] = group->on[from];
	group->on[to].instructions = 0;
}

static void inherit(int parent, int child, bool is_thread)
{
	for (struct group *group = groups; group < groups + MAX_GROUPS; group++) {
		const struct perf_counter_hw_event *event = &group->event;

		if (event->inherit && (is_thread || !event->inherit_thread) &&
		    (parent == group->original || !event->inherit_once))
			copy(group, parent, child);
	}
}

static bool has_hung_up(const struct group *group)
{
	for (int i = 0; i < nr_threads; i++)
		if (threads[i].alive && group->on[i].exists)
			return false;
	return true;
}

static __u64 overflows_of(const struct group *group)
{
	__u64 sum = 0;

	for (int i = 0; i < nr_threads; i++)
		sum += group->on[i].instructions / group->event.irq_period;
	return sum;
}

/* The threads */

static int random_thread(void)
{
	int i;

	do {
		i = roll(nr_threads);
	} while (!threads[i].alive);
	return i;
}

static int nr_alive(void)
{
	int nr = 0;

	for (int i = 0; i < nr_threads; i++)
		nr += threads[i].alive;
	return nr;
}

static int new_thread(void)
{
	struct thread *thread = &threads[nr_threads];

	*thread = (struct thread){ .alive = true };
	CHECK_SYS(pipe(thread->orders));
	actors[nr_threads] = (struct actor){
		.from = thread->orders[0], .to = reports[1], .turns = 1 + roll(3000),
	};
	return nr_threads++;
}

static void order_clone(int parent)
{
	int child = new_thread();
	bool is_thread = !one_in(3);

	actors[parent].call = SYS_clone;
	actors[parent].arg = is_thread ? NEW_THREAD : NEW_PROCESS;
	actors[parent].next = &actors[child];
	threads[child].pid = is_thread ? threads[parent].pid : 0;
	threads[child].acting = true;
	inherit(parent, child, is_thread);
	count(child, ACT_INSTRUCTIONS_AFTER(actors[child].turns),
	      ACT_BRANCHES_AFTER(actors[child].turns));
}

static void order_prctl(int thread, bool enable)
{
	actors[thread].call = SYS_prctl;
	actors[thread].arg = enable ? PR_TASK_PERF_COUNTERS_ENABLE : PR_TASK_PERF_COUNTERS_DISABLE;
	for (struct group *group = groups; group < groups + MAX_GROUPS; group++)
		for (int i = 0; i < NR_MEMBERS; i++)
			group->on[thread].enabled[i] = enable;
}

static void set_going(int thread)
{
	struct actor *actor = &actors[thread];

	actor->call = SYS_getpid;
	actor->turns = 1 + roll(one_in(4) ? 200000 : 2000);
	actor->next = actor;
	threads[thread].acting = true;

	count(thread, ACT_INSTRUCTIONS_BEFORE, ACT_BRANCHES_BEFORE);
	if (one_in(8) && nr_threads < MAX_THREADS) {
		order_clone(thread);
	} else if (one_in(16)) {
		order_prctl(thread, !one_in(3));
	} else if (one_in(20) && nr_alive() > 2) {
		actor->call = SYS_exit;
		threads[thread].alive = false;
	}
	if (threads[thread].alive)
		count(thread, ACT_INSTRUCTIONS_AFTER(actor->turns),
		      ACT_BRANCHES_AFTER(actor->turns));
	CHECK_SYS(write(threads[thread].orders[1], "", 1));
}

static void await_exit(pid_t tid)
{
	char path[32], stat[512];

	snprintf(path, sizeof(path), "/proc/%d/stat", tid);
	while (read_text(path, stat, sizeof(stat)) && !strstr(stat, ") Z "))
		usleep(200);
}

static void await_threads(void)
{
	char token;

	for (int i = 0; i < nr_threads; i++)
		if (threads[i].acting && threads[i].alive)
			CHECK_EQ(read(reports[0], &token, 1), 1);

	/* A parent comes before its child, and has learnt its id. */
	for (int i = 0; i < nr_threads; i++) {
		if (!threads[i].acting)
			continue;
		if (actors[i].call == SYS_clone) {
			struct thread *child = &threads[actors[i].next - actors];

			CHECK_GT(actors[i].result, 0);
			child->tid = actors[i].result;
			child->pid = child->pid ?: child->tid;
		}
		if (threads[i].alive)
			await_read(threads[i].tid);
		else
			await_exit(threads[i].tid);
		threads[i].acting = false;
	}
}

/* What must change no count, and so may happen while threads act */

static void migrate(void)
{
	int thread = random_thread(), cpu = roll(machine()->nr_cpus);

	if (threads[thread].tid && !(offline && cpu == offline))
		pin_thread(threads[thread].tid, cpu);
}

static void plug(void)
{
	int cpu = offline ?: 1 + (int)roll(machine()->nr_cpus - 1);

	set_cpu_online(cpu, offline);
	offline = offline ? 0 : cpu;
}

static void move_peer(void)
{
	int thread = random_thread();

	if (peer >= 0)
		close(peer);
	if (one_in(2) && threads[thread].tid)
		peer = open_peer(PEER(BRANCH_INSTRUCTIONS, .inherit = one_in(2),
				      .sample_period = one_in(2) ? 0 : 50021),
				 threads[thread].tid, -1, -1);
	else
		peer = one_in(2) ? -1 : open_peer(PEER(BRANCH_INSTRUCTIONS), -1, 0, -1);
}

static void meddle(void)
{
	struct group *group = &pick(groups);

	if (one_in(2))
		migrate();
	if (one_in(8))
		move_peer();
	if (one_in(40) && has_cpus(2))
		plug();
	if (group->size)
		read_group(group->fds[INSNS]);
}

static void work(void)
{
	for (int i = 0, nr = nr_threads; i < nr; i++)
		if (threads[i].alive && one_in(2))
			set_going(i);
	meddle();
	await_threads();
}

/* The counters */

static void open_group(struct group *group)
{
	static const __u64 periods[] = { 0, 0, 1009, 30011 };
	int thread = random_thread();

	*group = (struct group){
		.size		= 1 + (free_registers > 1 && one_in(2)),
		.event		= *INSTRUCTIONS(WHOLE, .irq_period = pick(periods)),
		.original	= thread,
	};
	group->event.inherit = !one_in(4);
	group->event.inherit_once = group->event.inherit && one_in(6);
	group->event.inherit_thread = group->event.inherit && one_in(6);
	group->event.nmi = group->event.irq_period && one_in(2);
	group->on[thread].exists = true;

	for (int i = 0; i < group->size; i++) {
		struct perf_counter_hw_event event = group->event;

		if (i == BRANCHES) {
			event.config = HW(BRANCH_INSTRUCTIONS);
			event.irq_period = 0;
		}
		event.disabled = one_in(4);
		group->on[thread].enabled[i] = !event.disabled;
		group->fds[i] = open_counter(&event, threads[thread].tid, -1,
					     i ? group->fds[INSNS] : -1);
	}
	if (group->event.irq_period)
		group->ring = attach_ring(group->fds[INSNS], 0, 1, READ_WRITE);
	free_registers -= group->size;
}

static void toggle(struct group *group, int member, bool enable)
{
	if (enable)
		control(group->fds[member], ENABLE);
	else
		control(group->fds[member], DISABLE);
	for (int i = 0; i < nr_threads; i++)
		group->on[i].enabled[member] = enable;

	/* A sample can be put off until its thread is back, but not past this. */
	if (group->ring && member == INSNS && !enable)
		CHECK_EQ(total_overflows(group->ring), overflows_of(group));
}

static void close_all_of(struct group *group)
{
	toggle(group, INSNS, false);
	if (group->size > BRANCHES)
		close(group->fds[BRANCHES]);
	if (group->ring)
		close_ring(group->ring);
	else
		close(group->fds[INSNS]);
	free_registers += group->size;
	*group = (struct group){};
}

static void attach(struct group *group)
{
	pid_t pid = threads[random_thread()].pid;
	int fd = group->fds[INSNS];

	if (!group->event.inherit || group->event.inherit_once) {
		CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_ATTACH, pid), EINVAL);
	} else if (has_hung_up(group)) {
		CHECK_ERRNO(ioctl(fd, PERF_COUNTER_IOC_ATTACH, pid), ESRCH);
	} else {
		control_arg(fd, ATTACH, pid);
		for (int i = 0; i < nr_threads; i++)
			if (threads[i].alive && threads[i].pid == pid && !group->on[i].exists)
				copy(group, group->original, i);
	}
}

static void change(struct group *group)
{
	int member = roll(group->size);

	if (one_in(10)) {
		close_all_of(group);
	} else if (one_in(4)) {
		attach(group);
	} else if (one_in(4)) {
		control(group->fds[member], RESET);
		group->counts[member] = 0;
		group->counts[BRANCHES] = 0;
	} else if (one_in(6)) {
		group->counts[member] = roll_bits() >> 2;
		control_arg(group->fds[member], SET_COUNT, &group->counts[member]);
	} else {
		toggle(group, member, !one_in(3));
	}
}

static void check(struct group *group)
{
	struct group_reading reading = read_group(group->fds[INSNS]);

	CHECK_EQ(reading.nr, group->size);
	CHECK_EQ(reading.running, reading.enabled);
	for (int i = 0; i < group->size; i++)
		CHECK_EQ(reading.counts[i], group->counts[i]);
	CHECK_EQ(!!(poll_now(group->fds[INSNS]) & POLLHUP), has_hung_up(group));
	if (group->ring && one_in(4))
		CHECK_LE(total_overflows(group->ring), overflows_of(group));
}

/* The story */

static void begin(void)
{
	pid_t pid;

	actors = shared_memory(MAX_THREADS * sizeof(*actors));
	CHECK_SYS(pipe(reports));
	signal(SIGCHLD, SIG_IGN);
	new_thread();
	/* It shares our descriptors, since the pipes of its descendants are yet to come. */
	pid = CHECK_SYS(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));
	if (!pid)
		act(actors);
	threads[0].tid = pid;
	threads[0].pid = pid;
	await_read(pid);

	/* So that no group has to wait, one is left for perf_events, and one for the watchdog. */
	free_registers = machine()->general_counters - 1 -
			 (is_amd() && has_file(WATCHDOG) && read_number(WATCHDOG));
	peer = -1;
}

static void end(void)
{
	for (struct group *group = groups; group < groups + MAX_GROUPS; group++)
		if (group->size)
			close_all_of(group);
	for (int i = 0; i < nr_threads; i++)
		if (threads[i].alive)
			kill(threads[i].pid, SIGKILL);
	if (offline)
		plug();
}

static void tell(unsigned long nth)
{
	__u64 seed = first_seed() + nth;

	seed_dice(seed);
	begin();
	for (int step = 0; step < STEPS; step++) {
		struct group *chosen = &pick(groups);

		context("SEED=%llu, step %d", seed, step);
		if (!one_in(3))
			work();
		else if (chosen->size)
			change(chosen);
		else if (free_registers)
			open_group(chosen);

		/* A read makes copies dormant, so some steps must go without. */
		for (struct group *group = groups; group < groups + MAX_GROUPS; group++)
			if (group->size && !one_in(3))
				check(group);
	}
	end();
}

TEST_DEADLINE(counts_follow_the_model, has_exact_pmu(), NO_DEADLINE)
{
	__u64 until = now_ns() + stress_seconds() * 1000000000ULL;

	stop_throttling_peer();
	for (int i = 0; stress_seconds() ? now_ns() < until : i < SHORT_RUN; i++) {
		begin_seed(first_seed() + i);
		run_child(tell, i);
	}
}
