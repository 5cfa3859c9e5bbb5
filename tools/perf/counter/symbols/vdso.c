// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/vdso.h"
#include "util/util.h"

#define COPIER_ADDRESS	0x8048000

/*
 * Only a 32-bit process has the 32-bit vDSO, and one that is being recorded may be
 * gone at any moment. So we run this one, which copies it to standard output.
 */
__asm__(".pushsection .rodata; .code32\n"
	"copier_start:\n"
	"	pop %eax\n"			/* the number of arguments */
	"	lea 8(%esp,%eax,4), %esp\n"	/* skip those, and the empty environment */
	"1:	pop %eax\n"
	"	pop %ecx\n"
	"	mov $1, %ebx\n"
	"	test %eax, %eax\n"		/* AT_NULL */
	"	jz 2f\n"
	"	cmp $33, %eax\n"		/* AT_SYSINFO_EHDR */
	"	jne 1b\n"
	"	movzwl 48(%ecx), %edx\n"	/* e_shnum */
	"	imul $40, %edx\n"
	"	add 32(%ecx), %edx\n"		/* e_shoff */
	"	mov $4, %eax\n"			/* write */
	"	int $0x80\n"
	"	cmp %eax, %edx\n"
	"	setne %bl\n"
	"2:	mov $1, %eax\n"			/* exit */
	"	int $0x80\n"
	"copier_end:\n"
	".code64; .popsection");

static int file_of(const void *image, size_t size)
{
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, image, size) != (ssize_t)size) {
		close(fd);
		return -1;
	}
	return fd;
}

static int make_copier(void)
{
	struct {
		Elf32_Ehdr header;
		Elf32_Phdr segment;
		char code[64];
	} program = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				     EV_CURRENT },
			.e_type = ET_EXEC, .e_machine = EM_386, .e_version = EV_CURRENT,
			.e_entry = COPIER_ADDRESS + offsetof(typeof(program), code),
			.e_ehsize = sizeof(Elf32_Ehdr), .e_phoff = sizeof(Elf32_Ehdr),
			.e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 1,
		},
		.segment = {
			.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = COPIER_ADDRESS,
			.p_filesz = sizeof(program), .p_memsz = sizeof(program),
		},
	};
	const char *start, *end;

	__asm__("lea copier_start(%%rip), %0; lea copier_end(%%rip), %1" : "=r"(start), "=r"(end));
	memcpy(program.code, start, end - start);
	return file_of(&program, sizeof(program));
}

static int copy_32bit(void)
{
	int copier = make_copier(), copy = file_of("", 0), status = -1;
	char *path = xasprintf("/proc/self/fd/%d", copier), *argv[2] = { path };
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	if (!posix_spawn_file_actions_adddup2(&actions, copy, STDOUT_FILENO) &&
	    !posix_spawn(&pid, path, &actions, NULL, argv, argv + 1))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	free(path);
	close(copier);
	if (status)
		close(copy);
	return status ? -1 : copy;
}

/* In both, the table of sections comes last. */
int vdso_of_this_kernel(unsigned int bits)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);

	if (bits == 32)
		return copy_32bit();
	return image ? file_of(image, image->e_shoff + image->e_shnum * image->e_shentsize) : -1;
}
