/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* What a counter watches: the arguments that both system calls take for that. */
#ifndef LIBPC_KERNEL_SCOPE_H
#define LIBPC_KERNEL_SCOPE_H

#include <stdbool.h>
#include <sys/types.h>

struct scope {
	pid_t	pid;		/* for a cgroup, a descriptor of its directory */
	int	cpu;
	bool	is_cgroup;
};

#define TASK_SCOPE(pid, cpu)		((struct scope){ pid, cpu, false })
#define CGROUP_SCOPE(cgroup, cpu)	((struct scope){ cgroup, cpu, true })
#define OWN_THREAD			TASK_SCOPE(0, -1)

#endif /* LIBPC_KERNEL_SCOPE_H */
