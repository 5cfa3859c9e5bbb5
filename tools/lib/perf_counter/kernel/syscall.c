// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <signal.h>
#include <unistd.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "internal.h"
#include "kernel/backend.h"
#include "kernel/syscall.h"

/* Elsewhere that number may mean another call, while -1 gives ENOSYS. */
#ifdef ON_X86
#define NR_OPEN	PERF_COUNTER_NR_OPEN
#else
#define NR_OPEN	(-1)
#endif

int perf_counter_open(struct perf_counter_hw_event *hw_event, pid_t pid, int cpu, int group_fd,
		      unsigned long flags)
{
	return syscall(NR_OPEN, hw_event, pid, cpu, group_fd, flags);
}

int libpc_native_open(struct perf_counter_hw_event *hw, struct scope scope, int group_fd)
{
	return perf_counter_open(hw, scope.pid, scope.cpu, group_fd,
				 scope.is_cgroup ? PERF_COUNTER_OPEN_CGROUP : 0);
}

/*
 * A seccomp filter cannot be read, so a child tries the call. That child runs no handler of
 * the program's, dumps no core, and ends without a signal or a status for wait().
 */
static bool sandbox_may_kill(void)
{
	int status;
	long child;

	if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER)
		return false;
	child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (!child) {
		signal(SIGSYS, SIG_DFL);
		prctl(PR_SET_DUMPABLE, 0L);
		perf_counter_open(NULL, 0, -1, -1, ~0UL);
		syscall(SYS_exit_group, 0L);
	}
	return child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, __WCLONE)) < 0 || status;
}

static unsigned int probe_abi(void)
{
	struct perf_counter_hw_event hw = { .explain = 1 };

	/* A sandbox may kill for a call that it does not know, so none is made in vain. */
	if (access("/proc/sys/kernel/perf_counter_paranoid", F_OK) &&
	    !access("/proc/sys/kernel/perf_event_paranoid", F_OK))
		return 0;
	if (libpc_wanted_backend(NULL) != PERF_COUNTER_BACKEND_NATIVE && sandbox_may_kill())
		return 0;
	/* Every version refuses the flags, and the second says so. */
	if (perf_counter_open(&hw, 0, -1, -1, ~0UL) >= 0 || errno != EINVAL)
		return 0;
	if (!hw.reason)
		return 1;

	/* The third knows the bit, and misses a period to go with it. */
	hw = (struct perf_counter_hw_event){ .explain = 1, .stagger = 1 };
	perf_counter_open(&hw, -1, -1, -1, 0);
	return hw.reason == PERF_COUNTER_REASON_NEEDS_PERIOD ? 3 : 2;
}

unsigned int perf_counter_abi_version(void)
{
	static int known = -1;
	int version = __atomic_load_n(&known, __ATOMIC_RELAXED), saved = errno;

	if (version < 0) {
		version = probe_abi();
		__atomic_store_n(&known, version, __ATOMIC_RELAXED);
		errno = saved;
	}
	return version;
}

/* Only a counter gets as far as the bad pointer, and that changes nothing. */
int libpc_check_counter(int fd, struct perf_counter_error *error)
{
	if (ioctl(fd, PERF_COUNTER_IOC_SET_COUNT, NULL) && errno == EFAULT)
		return 0;
	return libpc_fail(error, EBADF,
			  "descriptor %d is not a counter; pass one from perf_counter_open()", fd);
}
