// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of single effects, by the program's own clock. On a real machine this is
 * where the model's constants come from, and in the guest it shows what the model
 * makes of them. It prints a name and a number of cycles on each line. A cycle is a
 * third of a multiplication that waits for the one before.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define KIB		1024
#define MIB		(1024 * KIB)
#define LINE		64
#define PAGE		4096
#define TRIES		5

/* Each does one thing @n times. */
#define EFFECT(name, body)				\
static void name(long n)				\
{							\
	for (long i = 0; i < n; i++) {			\
		body;					\
	}						\
}

#define ASM_EFFECT(name, text)								\
	EFFECT(name, asm volatile(text : : "D"(buffer), "S"(3L)				\
				  : "rax", "rdx", "xmm0", "xmm1", "memory"))

static _Alignas(PAGE) char buffer[64 * KIB];
static int file, ends[2];
static struct stat status;
static uint64_t bits = 1;
static void **node;

static void must(int holds)
{
	if (!holds) {
		perror("effects");
		exit(EXIT_FAILURE);
	}
}

static void *map(size_t bytes, int flags)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	must(memory != MAP_FAILED);
	return memory;
}

static uint64_t next_random(void)
{
	bits = bits * 6364136223846793005 + 1;
	return bits >> 33;
}

/* Link the lines of @bytes into one ring, by chance or in order. */
static void make_ring(size_t bytes, int in_order)
{
	void *(*lines)[LINE / sizeof(void *)] = map(bytes, 0);
	size_t count = bytes / LINE;

	for (size_t i = 0; i < count; i++) {
		size_t before = in_order || !i ? i - !!i : next_random() % i;

		lines[i][0] = lines[i];
		lines[i][0] = lines[before][0];
		lines[before][0] = lines[i];
	}
	node = lines[0];
}

static void chase(long n)
{
	void **at = node;

	while (n--)
		at = *at;
	node = at;
}

static void touch_pages(long n)
{
	char *memory = map(n * PAGE, 0);

	for (long i = 0; i < n; i++)
		memory[i * PAGE] = 1;
	munmap(memory, n * PAGE);
}

static void populate_pages(long n)
{
	munmap(map(n * PAGE, MAP_POPULATE), n * PAGE);
}

static void *do_nothing(void *unused)
{
	return NULL;
}

static void ignore(int sig)
{
}

static void run_thread(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL));
}

static void run_child(void)
{
	if (!fork())
		_exit(0);
	must(wait(NULL) > 0);
}

static void run_program(void)
{
	pid_t pid;

	must(!posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){ "true", NULL }, environ));
	must(wait(NULL) == pid);
}

ASM_EFFECT(multiply, "imul %%rax, %%rax")
ASM_EFFECT(divide, "xor %%edx, %%edx; bts $40, %%rax; div %%rsi")
ASM_EFFECT(add_float, "addsd %%xmm1, %%xmm0")
ASM_EFFECT(divide_float, "divsd %%xmm1, %%xmm0")
ASM_EFFECT(atomic, "lock incq (%%rdi)")
ASM_EFFECT(fence, "mfence")
ASM_EFFECT(spin, "pause")
ASM_EFFECT(forward, "mov %%rax, (%%rdi); mov (%%rdi), %%rax")
ASM_EFFECT(forward_byte, "mov %%al, (%%rdi); movzbl (%%rdi), %%eax")
ASM_EFFECT(fail_to_forward, "mov %%al, (%%rdi); mov (%%rdi), %%rax")
EFFECT(toss, asm volatile("test $256, %0; jz 1f; nop; 1:" : : "r"(next_random())))
EFFECT(call, syscall(SYS_getppid))
EFFECT(look_up, must(!stat("/etc/passwd", &status)))
EFFECT(open_close, must(!close(open("/etc/passwd", O_RDONLY))))
EFFECT(write_little, must(write(file, buffer, 32) == 32))
EFFECT(write_much, must(write(file, buffer, sizeof(buffer)) > 0))
EFFECT(read_little, must(pread(file, buffer, 32, i * 32) == 32))
EFFECT(read_much, must(pread(file, buffer, sizeof(buffer), i * sizeof(buffer)) > 0))
EFFECT(use_pipe, must(write(ends[1], buffer, 1) + read(ends[0], buffer, 1) == 2))
EFFECT(map_unmap, munmap(map(PAGE, 0), PAGE))
EFFECT(take_signal, raise(SIGUSR1))
EFFECT(start_thread, run_thread())
EFFECT(start_child, run_child())
EFFECT(start_program, run_program())

static const struct effect {
	const char *name;
	void (*run)(long n);
	long n;
	size_t ring_bytes;
	int in_order;
} effects[] = {
	{ "integer division", divide, 100000 },
	{ "floating addition", add_float, 100000 },
	{ "floating division", divide_float, 100000 },
	{ "atomic addition", atomic, 100000 },
	{ "fence", fence, 10000 },
	{ "pause", spin, 10000 },
	{ "word, stored and loaded", forward, 100000 },
	{ "byte, stored and loaded", forward_byte, 100000 },
	{ "failed store forwarding", fail_to_forward, 100000 },
	{ "branch on a coin", toss, 100000 },
	{ "scattered list of 16 KiB", chase, 100000, 16 * KIB },
	{ "scattered list of 192 KiB", chase, 100000, 192 * KIB },
	{ "scattered list of 4 MiB", chase, 100000, 4 * MIB },
	{ "scattered list of 128 MiB", chase, 50000, 128 * MIB },
	{ "ordered list of 4 MiB", chase, 100000, 4 * MIB, 1 },
	{ "ordered list of 128 MiB", chase, 100000, 128 * MIB, 1 },
	{ "getppid", call, 1000 },
	{ "stat", look_up, 200 },
	{ "open and close", open_close, 200 },
	{ "write 32 bytes", write_little, 1000 },
	{ "write 64 KiB", write_much, 20 },
	{ "read 32 bytes", read_little, 1000 },
	{ "read 64 KiB", read_much, 20 },
	{ "a byte through a pipe", use_pipe, 500 },
	{ "mmap and munmap", map_unmap, 500 },
	{ "page fault", touch_pages, 500 },
	{ "populated page", populate_pages, 500 },
	{ "signal", take_signal, 200 },
};

/* These come first, while the process is small. */
static const struct effect starts[] = {
	{ "thread", start_thread, 20 },
	{ "fork", start_child, 10 },
	{ "program", start_program, 5 },
};

static double least_ns(const struct effect *effect)
{
	double least = 1e18;

	for (int i = 0; i < TRIES; i++) {
		struct timespec start, end;
		double took;

		clock_gettime(CLOCK_MONOTONIC, &start);
		effect->run(effect->n);
		clock_gettime(CLOCK_MONOTONIC, &end);
		took = (end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec;
		least = took < least ? took : least;
	}
	return least / effect->n;
}

static void report(const struct effect *effect, size_t count, double cycle_ns)
{
	for (; count--; effect++) {
		if (effect->ring_bytes)
			make_ring(effect->ring_bytes, effect->in_order);
		printf("%s\t%.1f\n", effect->name, least_ns(effect) / cycle_ns);
	}
}

int main(void)
{
	double cycle_ns = least_ns(&(struct effect){ .run = multiply, .n = 300000 }) / 3;

	file = fileno(tmpfile());
	must(!pipe(ends));
	signal(SIGUSR1, ignore);
	report(starts, sizeof(starts) / sizeof(*starts), cycle_ns);
	report(effects, sizeof(effects) / sizeof(*effects), cycle_ns);
	printf("cycles in a nanosecond\t%.1f\n", 1 / cycle_ns);
	return 0;
}
