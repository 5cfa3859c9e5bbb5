// SPDX-License-Identifier: GPL-2.0
/* Looking at the kernel and at other processes; see records.h. */
#include <sys/mount.h>

#include "records.h"

struct range kernel_function(const char *name)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	struct range range = {};
	size_t len = strlen(name);
	char line[600];

	CHECK(symbols);
	while (range.end <= range.start && fgets(line, sizeof(line), symbols)) {
		const char *symbol = strchr(line, ' ') + strlen(" T ");

		if (range.start)
			range.end = strtoull(line, NULL, 16);
		else if (!strncmp(symbol, name, len) && symbol[len] == '\n')
			range.start = strtoull(line, NULL, 16);
	}
	fclose(symbols);
	if (!range.end)
		FAIL("the kernel has no function %s", name);
	return range;
}

char await_states(pid_t pid, const char *states)
{
	char path[32], stat[512], state;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	for (;; usleep(200)) {
		CHECK(read_text(path, stat, sizeof(stat)));
		state = strrchr(stat, ')')[2];
		if (strchr(states, state))
			return state;
	}
}

void mount_private_tmp(void)
{
	CHECK_SYS(unshare(CLONE_NEWNS));
	CHECK_SYS(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK_SYS(mount("tmpfs", "/tmp", "tmpfs", 0, NULL));
	CHECK_SYS(chdir("/tmp"));
}
