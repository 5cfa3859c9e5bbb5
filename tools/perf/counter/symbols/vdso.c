// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/vdso.h"
#include "util/util.h"

#define MAX_VDSO_SIZE	(1 << 20)

static int file_of(const void *image, size_t size)
{
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, image, size) != (ssize_t)size) {
		close(fd);
		return -1;
	}
	return fd;
}

/* That of 64-bit programs. Its table of sections comes last. */
int vdso_of_this_kernel(void)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);

	return image ? file_of(image, image->e_shoff + image->e_shnum * image->e_shentsize) : -1;
}

int vdso_of_process(uint32_t pid, uint64_t start, uint64_t end)
{
	size_t size = end - start;
	int memory, fd = -1;
	char *path, *image;

	if (vdso_bits(start) == 64)
		return vdso_of_this_kernel();
	if (size < SELFMAG || size > MAX_VDSO_SIZE)
		return -1;

	path = xasprintf("/proc/%u/mem", pid);
	image = xcalloc(1, size);
	memory = open(path, O_RDONLY | O_CLOEXEC);
	if (memory >= 0) {
		if (pread(memory, image, size, start) == (ssize_t)size &&
		    !memcmp(image, ELFMAG, SELFMAG))
			fd = file_of(image, size);
		close(memory);
	}
	free(image);
	free(path);
	return fd;
}
