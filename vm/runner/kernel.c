// SPDX-License-Identifier: GPL-2.0
/* Find the guest's kernel, and read its header. */
#include <asm/bootparam.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

#define SECTOR_SIZE	512

/* Only a build tree has this script; an installation has the kernels that it was given. */
static void build_kernel(const char *name)
{
	char *script = installed_path(LIBRARY "build-kernel");
	pid_t pid;

	if (access(script, X_OK))
		return;
	warnx("building the %s kernel for its first use; this takes some minutes", name);
	pid = fork();
	if (!pid) {
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execl(script, script, name, NULL);
		die("%s", script);
	}
	waitpid(pid, NULL, 0);
}

/* Return the path of the bzImage that --kernel @name stands for. */
const char *find_kernel(const char *name)
{
	char *file = format("bzImage-%s", name);

	if (strcmp(name, "default") && strcmp(name, "debug") && strcmp(name, "distro") &&
	    strcmp(name, "i386"))
		return name;
	if (access(installed_path(format(LIBRARY "%s", file)), F_OK))
		build_kernel(name);
	return library_file(file);
}

/* Return the open file. */
static int read_header(const char *path, struct boot_params *start)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		die("--kernel: '%s' is not default, debug, distro, i386 or a readable file", path);
	if (read(fd, start, sizeof(*start)) != sizeof(*start) ||
	    memcmp(&start->hdr.header, "HdrS", sizeof(start->hdr.header)))
		diex("--kernel: %s is not a bzImage", path);
	return fd;
}

bool kernel_is_64bit(const char *path)
{
	struct boot_params start;

	close(read_header(path, &start));
	return start.hdr.xloadflags & XLF_KERNEL_64;
}

const char *kernel_initramfs(const char *path)
{
	return library_file(kernel_is_64bit(path) ? "initramfs-x86_64" : "initramfs-i386");
}

/* As "6.12". The point release is left out: two builds seldom have the same. */
const char *kernel_release(const char *path)
{
	struct boot_params start;
	int fd = read_header(path, &start);
	unsigned int major, minor;
	char version[32] = "";

	if (pread(fd, version, sizeof(version) - 1, SECTOR_SIZE + start.hdr.kernel_version) < 0 ||
	    sscanf(version, "%u.%u", &major, &minor) != 2)
		diex("--kernel: %s does not say its version", path);
	close(fd);
	return format("%u.%u", major, minor);
}
