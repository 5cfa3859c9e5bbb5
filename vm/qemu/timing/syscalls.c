// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "syscalls.h"

#define MAX_NUMBER	512

static const struct timing_syscall unlisted = { "other", -1, -1, 1000 };

static const struct timing_syscall syscalls[] = {
	/* Those that only look at or change the task */
	{ "getpid", 39, 20, 0 },
	{ "getppid", 110, 64, 0 },
	{ "gettid", 186, 224, 0 },
	{ "getuid", 102, 199, 0 },
	{ "geteuid", 107, 201, 0 },
	{ "getgid", 104, 200, 0 },
	{ "getegid", 108, 202, 0 },
	{ "getcpu", 309, 318, 0 },
	{ "umask", 95, 60, 0 },
	{ "arch_prctl", 158, 384, 0 },
	{ "set_tid_address", 218, 258, 0 },
	{ "set_robust_list", 273, 311, 0 },
	{ "rseq", 334, 386, 0 },
	{ "rt_sigaction", 13, 174, 200 },
	{ "rt_sigprocmask", 14, 175, 200 },
	{ "sigaltstack", 131, 186, 200 },
	{ "lseek", 8, 140, 200 },
	{ "fcntl", 72, 221, 200 },
	{ "dup", 32, 41, 200 },
	{ "dup2", 33, 63, 200 },
	{ "dup3", 292, 330, 200 },
	{ "uname", 63, 122, 200 },
	{ "prctl", 157, 172, 200 },
	{ "prlimit64", 302, 340, 200 },
	{ "clock_gettime", 228, 265, 200, SYSCALL_TIMES },
	{ "gettimeofday", 96, 78, 200, SYSCALL_TIMES },
	{ "times", 100, 43, 200, SYSCALL_TIMES },
	{ "sched_getaffinity", 204, 242, 200 },
	{ "getrusage", 98, 77, 1000, SYSCALL_TIMES },
	{ "sysinfo", 99, 116, 1000 },
	{ "getcwd", 79, 183, 1000 },
	{ "ioctl", 16, 54, 1000 },
	{ "flock", 73, 143, 1000 },
	{ "sched_yield", 24, 158, 1000 },
	{ "sched_setaffinity", 203, 241, 1000 },
	{ "fadvise64", 221, 272, 1000 },

	/* Data */
	{ "read", 0, 3, 1000, SYSCALL_READS },
	{ "pread64", 17, 180, 1000, SYSCALL_READS },
	{ "readv", 19, 145, 1000, SYSCALL_READS },
	{ "preadv", 295, 333, 1000, SYSCALL_READS },
	{ "preadv2", 327, 378, 1000, SYSCALL_READS },
	{ "getrandom", 318, 355, 1000, SYSCALL_READS },
	{ "recvfrom", 45, 371, 2000, SYSCALL_READS },
	{ "recvmsg", 47, 372, 2000, SYSCALL_READS },
	{ "sendfile", 40, 239, 2000, SYSCALL_READS },
	{ "splice", 275, 313, 2000, SYSCALL_READS },
	{ "write", 1, 4, 1500, SYSCALL_PRINTS },
	{ "pwrite64", 18, 181, 1500, SYSCALL_WRITES },
	{ "writev", 20, 146, 1500, SYSCALL_WRITES },
	{ "pwritev", 296, 334, 1500, SYSCALL_WRITES },
	{ "pwritev2", 328, 379, 1500, SYSCALL_WRITES },
	{ "copy_file_range", 326, 377, 1500, SYSCALL_WRITES },
	{ "sendto", 44, 369, 6000, SYSCALL_WRITES },
	{ "sendmsg", 46, 370, 6000, SYSCALL_WRITES },
	{ "getdents64", 217, 220, 3000, SYSCALL_WRITES },
	{ "fsync", 74, 118, 20000, SYSCALL_SYNCS },
	{ "fdatasync", 75, 148, 20000, SYSCALL_SYNCS },
	{ "msync", 26, 144, 20000, SYSCALL_SYNCS },
	{ "sync", 162, 36, 20000, SYSCALL_SYNCS },
	{ "syncfs", 306, 344, 20000, SYSCALL_SYNCS },

	/* Files and sockets */
	{ "fstat", 5, 197, 1000 },
	{ "fstatfs", 138, 269, 1000 },
	{ "close", 3, 6, 1000, SYSCALL_CLOSES },
	{ "stat", 4, 195, 3000 },
	{ "lstat", 6, 196, 3000 },
	{ "newfstatat", 262, 300, 3000 },
	{ "statx", 332, 383, 3000 },
	{ "statfs", 137, 268, 3000 },
	{ "access", 21, 33, 3000 },
	{ "faccessat", 269, 307, 3000 },
	{ "faccessat2", 439, 439, 3000 },
	{ "readlink", 89, 85, 3000 },
	{ "readlinkat", 267, 305, 3000 },
	{ "chdir", 80, 12, 3000 },
	{ "open", 2, 5, 5000, SYSCALL_OPENS },
	{ "openat", 257, 295, 5000, SYSCALL_OPENS_AT },
	{ "openat2", 437, 437, 5000 },
	{ "pipe", 22, 42, 5000 },
	{ "pipe2", 293, 331, 5000 },
	{ "socket", 41, 359, 5000 },
	{ "socketpair", 53, 360, 5000 },
	{ "eventfd2", 290, 328, 5000 },
	{ "epoll_create1", 291, 329, 5000 },
	{ "memfd_create", 319, 356, 5000 },
	{ "chmod", 90, 15, 5000 },
	{ "fchmod", 91, 94, 5000 },
	{ "fchmodat", 268, 306, 5000 },
	{ "utimensat", 280, 320, 5000 },
	{ "creat", 85, 8, 30000 },
	{ "unlink", 87, 10, 30000 },
	{ "unlinkat", 263, 301, 30000 },
	{ "rename", 82, 38, 30000 },
	{ "renameat", 264, 302, 30000 },
	{ "renameat2", 316, 353, 30000 },
	{ "mkdir", 83, 39, 30000 },
	{ "mkdirat", 258, 296, 30000 },
	{ "rmdir", 84, 40, 30000 },
	{ "link", 86, 9, 30000 },
	{ "linkat", 265, 303, 30000 },
	{ "symlink", 88, 83, 30000 },
	{ "symlinkat", 266, 304, 30000 },
	{ "ftruncate", 77, 194, 30000 },
	{ "fallocate", 285, 324, 30000 },
	{ "connect", 42, 362, 30000 },
	{ "accept", 43, -1, 30000 },
	{ "accept4", 288, 364, 30000 },

	/* Waiting and signals */
	{ "futex", 202, 240, 1000 },
	{ "poll", 7, 168, 1000 },
	{ "ppoll", 271, 309, 1000 },
	{ "select", 23, 142, 1000 },
	{ "pselect6", 270, 308, 1000 },
	{ "epoll_wait", 232, 256, 1000 },
	{ "epoll_pwait", 281, 319, 1000 },
	{ "epoll_ctl", 233, 255, 1000 },
	{ "nanosleep", 35, 162, 3000 },
	{ "clock_nanosleep", 230, 267, 3000 },
	{ "alarm", 37, 27, 1000 },
	{ "setitimer", 38, 104, 1000 },
	{ "timer_settime", 223, 260, 1000 },
	{ "timerfd_settime", 286, 325, 1000 },
	{ "pause", 34, 29, 3000 },
	{ "rt_sigsuspend", 130, 179, 3000 },
	{ "rt_sigtimedwait", 128, 177, 3000 },
	{ "wait4", 61, 114, 3000 },
	{ "waitid", 247, 284, 3000 },
	{ "kill", 62, 37, 4000, SYSCALL_FREES },
	{ "tkill", 200, 238, 4000, SYSCALL_FREES },
	{ "tgkill", 234, 270, 4000, SYSCALL_FREES },
	{ "rt_sigreturn", 15, 173, 4000, SYSCALL_RESUMES },

	/* Memory */
	{ "mmap", 9, 192, 3000, SYSCALL_MAPS },
	{ "brk", 12, 45, 2000, SYSCALL_FREES },
	{ "munmap", 11, 91, 4000, SYSCALL_FREES },
	{ "mremap", 25, 163, 4000, SYSCALL_FREES },
	{ "shmdt", 67, 398, 4000, SYSCALL_FREES },
	{ "mprotect", 10, 125, 4000, SYSCALL_FREES },
	{ "madvise", 28, 219, 2000, SYSCALL_ADVISES },
	{ "mlock", 149, 150, 2000, SYSCALL_LOCKS },

	/* Threads and processes */
	{ "fork", 57, 2, 40000, SYSCALL_FORKS },
	{ "clone", 56, 120, 40000, SYSCALL_CLONES },
	{ "clone3", 435, 435, 40000, SYSCALL_CLONES_3 },
	{ "vfork", 58, 190, 40000 },
	{ "execve", 59, 11, 800000, SYSCALL_EXECUTES },
	{ "execveat", 322, 358, 800000, SYSCALL_EXECUTES },
	{ "exit", 60, 1, 20000, SYSCALL_EXITS },
	{ "exit_group", 231, 252, 200000, SYSCALL_EXITS },
};

const struct timing_syscall *timing_find_syscall(uint64_t number, bool is_32_bit)
{
	static const struct timing_syscall *found[2][MAX_NUMBER];
	const struct timing_syscall **entry;

	if (number >= MAX_NUMBER)
		return &unlisted;
	entry = &found[is_32_bit][number];
	for (size_t i = 0; !*entry && i < sizeof(syscalls) / sizeof(*syscalls); i++)
		if ((is_32_bit ? syscalls[i].number_32 : syscalls[i].number) == (int)number)
			*entry = &syscalls[i];
	if (!*entry)
		*entry = &unlisted;
	return *entry;
}
