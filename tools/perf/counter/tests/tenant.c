// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in cgroups. A turn is two instructions, of which one is a branch.
 *
 *	tenant [-r] DIRECTORY TURNS...	move to each cgroup in turn, and run the loop there
 *
 * With -r it makes each of them first, and at the end moves to the parent of the first
 * and removes them all.
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

static void move_to(const char *directory, const char *procs)
{
	int at = open(directory, O_PATH), fd = openat(at, procs, O_WRONLY);

	if (fd < 0 || write(fd, "0", 1) != 1)
		err(1, "cannot move to %s", directory);
	close(fd);
	close(at);
}

static __attribute__((__noinline__)) void spin(unsigned long turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (turns) : : "cc");
}

int main(int argc, char **argv)
{
	bool passing = argc > 1 && !strcmp(argv[1], "-r");
	int first = 1 + passing, i;

	for (i = first; i + 1 < argc; i += 2) {
		if (passing)
			mkdir(argv[i], 0755);
		move_to(argv[i], "cgroup.procs");
		spin(strtoul(argv[i + 1], NULL, 10));
	}
	if (passing)
		move_to(argv[first], "../cgroup.procs");
	while (passing && (i -= 2) >= first)
		if (rmdir(argv[i]))
			err(1, "cannot remove %s", argv[i]);
	return 0;
}
