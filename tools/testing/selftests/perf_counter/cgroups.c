// SPDX-License-Identifier: GPL-2.0
/* Cgroups to count; see cgroups.h. */
#include <ftw.h>
#include <sys/stat.h>

#include "cgroups.h"

static int remove_directory(const char *path, const struct stat *unused __maybe_unused, int type,
			    struct FTW *place __maybe_unused)
{
	/* A process that has been waited for may have a last step to take. */
	while (type == FTW_DP && rmdir(path) && errno == EBUSY)
		usleep(1000);
	return 0;
}

static void remove_tree(void)
{
	nftw(TOP_CGROUP, remove_directory, 16, FTW_DEPTH | FTW_PHYS);
}

int top_cgroup(void)
{
	mount_once("cgroup2", CGROUP_MOUNT);
	/* Each move waits for a grace period. */
	set_setting("/sys/kernel/rcu_expedited", 1);
	after_test(remove_tree);
	return make_cgroup(AT_FDCWD, TOP_CGROUP);
}

int make_cgroup(int parent, const char *name)
{
	CHECK_SYS(mkdirat(parent, name, 0755));
	return CHECK_SYS(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

__u64 cgroup_id(int cgroup)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(__u64)];
	} found = { .handle.handle_bytes = sizeof(__u64) };
	int mount_id;
	__u64 id;

	CHECK_SYS(name_to_handle_at(cgroup, "", &found.handle, &mount_id, AT_EMPTY_PATH));
	memcpy(&id, found.room + sizeof(found.handle), sizeof(id));
	return id;
}

int try_move_to_cgroup(int cgroup, pid_t pid)
{
	int procs = openat(cgroup, "cgroup.procs", O_WRONLY | O_CLOEXEC), written;
	char text[16];

	if (procs < 0)
		return -1;
	written = write(procs, text, snprintf(text, sizeof(text), "%d", pid));
	close(procs);
	return written < 0 ? -1 : 0;
}

struct runner start_runner(int cgroup, unsigned long turns)
{
	struct runner runner;
	int to[2], from[2];

	CHECK_SYS(pipe(to));
	CHECK_SYS(pipe(from));
	runner = (struct runner){ fork_child(), to[1], from[0] };
	if (!runner.pid)
		relay(to[0], from[1], turns);
	close(to[0]);
	close(from[1]);

	/* Its first lap faults its code in. */
	run_laps(&runner, 1);
	move_to_cgroup(cgroup, runner.pid);
	return runner;
}

void begin_lap(const struct runner *runner)
{
	CHECK_SYS(write(runner->to, "", 1));
}

void end_lap(const struct runner *runner)
{
	char token;

	CHECK_EQ(read(runner->from, &token, 1), 1);
	await_read(runner->pid);
}

void run_laps(const struct runner *runner, int laps)
{
	while (laps--) {
		begin_lap(runner);
		end_lap(runner);
	}
}

void stop_runner(const struct runner *runner)
{
	CHECK_SYS(kill(runner->pid, SIGKILL));
	CHECK_SYS(waitpid(runner->pid, NULL, 0));
	close(runner->to);
	close(runner->from);
}
