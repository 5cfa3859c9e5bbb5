// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: callee JOB TURNS [DEPTH]
 *
 * Loops so many times in leaf(), at the end of a known chain of calls. It is built
 * as programs are shipped, with no frame pointers.
 */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define __frame		__attribute__((__noipa__))

/* After a call, this keeps it from becoming a jump. */
#define keep(value)	__asm__ volatile("" : : "r"(value) : "memory")

static unsigned long turns, depth;

static __frame void leaf(void)
{
	unsigned long left = turns;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
}

/* It keeps so much that it needs bp for that. */
static __frame void crowded(void)
{
	unsigned long a = turns * 3, b = turns * 5, c = turns * 7, d = depth + 1, e = depth + 2;

	__asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e));
	leaf();
	__asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e));
}

static __frame void growing(size_t size)
{
	char *room = alloca(size);

	crowded();
	keep(room);
}

/* Its table has expressions. */
static __frame void realigned(size_t size)
{
	_Alignas(64) char line[64];
	char *room = alloca(size);

	growing(size);
	keep(line);
	keep(room);
}

static __frame int compare(const void *a, const void *b)
{
	realigned(100);
	return *(const int *)a - *(const int *)b;
}

static __frame void sorted(void)
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(*numbers), compare);
}

static __frame void descend(unsigned long levels)
{
	char room[80];

	if (levels)
		descend(levels - 1);
	else
		leaf();
	keep(room);
}

static __frame void deep(void)
{
	descend(depth);
	keep(0);
}

/* DEPTH times, it works with a short stack and then with a long one. */
static __frame void sawtooth(void)
{
	char room[1024];

	for (unsigned long i = 0; i < depth; i++) {
		leaf();
		descend(200);
	}
	keep(room);
}

/* Frames that lie where others lay, and differ only further out. */
static __frame void left(void)
{
	descend(3);
	keep(1);
}

static __frame void right(void)
{
	descend(3);
	keep(2);
}

static __frame void by_turns(void)
{
	for (unsigned long i = 0; i <= depth; i++) {
		left();
		right();
	}
}

static __frame void handler(int signal)
{
	leaf();
	keep(signal);
}

static __frame void raising(int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sigaction(SIGUSR1, &action, NULL);
	raise(SIGUSR1);
	keep(0);
}

static __frame void signalled(void)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	raising(0);
	raising(SA_ONSTACK | SA_SIGINFO);
	keep(0);
}

static __frame void in_vdso(void)
{
	struct timespec time;

	for (unsigned long i = 0; i <= turns / 32; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
}

static __frame void in_kernel(void)
{
	int fd = open("/dev/zero", O_RDONLY);
	char byte;

	for (unsigned long i = 0; i <= turns / 512; i++)
		keep(read(fd, &byte, 1));
	close(fd);
}

static __frame void *thread_main(void *unused)
{
	sorted();
	keep(0);
	return unused;
}

static __frame void threaded(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
}

static pthread_barrier_t start;

static __frame void *in_crowd(void *unused)
{
	pthread_barrier_wait(&start);
	leaf();
	keep(0);
	return unused;
}

/* For attaching: DEPTH threads are there when it says "ready", and work when its input ends. */
static void crowd(void)
{
	pthread_t thread;

	pthread_barrier_init(&start, NULL, depth + 1);
	for (unsigned long i = 0; i < depth; i++)
		pthread_create(&thread, NULL, in_crowd, NULL);
	puts("ready");
	fflush(stdout);
	getchar();
	pthread_barrier_wait(&start);
	pthread_exit(NULL);
}

static char *map_code(size_t nr_pages)
{
	return mmap(NULL, nr_pages * 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* As Node's, the first function has a frame pointer. As Python's, the second has none. */
static __frame void compiled(void)
{
	static const char code[2][16] = {
		"\x55\x48\x89\xe5\xff\xd6\x5d\xc3",	/* push bp; mov sp,bp; call *si; pop; ret */
		"\x48\x83\xec\x08\xff\xd7\x59\xc3",	/* sub $8,sp; call *di; pop; ret */
	};
	char *page = map_code(1), path[32];
	FILE *map;

	memcpy(page, code, sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx 10 framed\n%lx 10 bare\n", (long)page, (long)page + 16);
	fclose(map);
	((void (*)(void *, void *))page)(NULL, leaf);
	((void (*)(void *))(page + 16))(leaf);
	keep(0);
}

/* The frames above its own are sent before there is such code. It ends with its input. */
static __frame void compiled_late(void)
{
	/* sub $40,sp; call *di; add $40,sp; ret */
	static const char code[] = "\x48\x83\xec\x28\xff\xd7\x48\x83\xc4\x28\xc3";
	char room[4096], *page;

	leaf();
	page = map_code(1);
	memcpy(page, code, sizeof(code));
	((void (*)(void *))page)(leaf);
	getchar();
	keep(room);
}

/*
 * Compiled code with a frame pointer calls a loop that has none, on a distant page. The caller's
 * frame holds a second return address, and is far from the stack's top. It ends with its input.
 */
static __frame void compiled_loop(void)
{
	/* push bp; mov sp,bp; push 8(bp); push ax; call *si; leave; ret */
	static const char framed[] = "\x55\x48\x89\xe5\xff\x75\x08\x50\xff\xd6\xc9\xc3";
	/* sub $512,sp; 1: dec di; jnz 1b; add $512,sp; ret */
	static const char loop[] =
		"\x48\x81\xec\0\2\0\0\x48\xff\xcf\x75\xfb\x48\x81\xc4\0\2\0\0\xc3";
	char *pages = map_code(10);

	memcpy(pages, framed, sizeof(framed));
	memcpy(pages + 8 * 4096, loop, sizeof(loop));
	((void (*)(long, void *))pages)(turns, pages + 8 * 4096);
	getchar();
	keep(pages);
}

/* It works on the CPU that DEPTH names. */
static __frame void moved(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(depth, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	leaf();
	keep(0);
}

#ifdef __x86_64__
/* Neither has a table or a frame. The first saves two registers; the second cannot be followed. */
__asm__(".pushsection .text\n"
	"saving: push %rbx; push %r12\n"
	"1: dec %rdi; jnz 1b\n"
	"pop %r12; pop %rbx; ret\n"
	"winding: mov %rsp, %rax; push $0; push $0\n"
	"1: dec %rdi; jnz 1b\n"
	"mov %rax, %rsp; ret\n"
	".popsection");

#define call(name)	__asm__ volatile("mov %0, %%rdi; call " name : : "m"(turns) : "rax", "rdi")
#else
#define call(name)	keep(name)
#endif

/* Its frame pointer leads from those straight to its caller. */
static __frame void by_hand(void)
{
	char *room = alloca(depth + 1);

	call("saving");
	call("winding");
	leaf();
	keep(room);
}

/* For a debugger to follow, from one trap to the next. */
static __frame void stepped(void)
{
	__asm__ volatile("int3");
	sorted();
	by_turns();
	signalled();
	in_vdso();
	in_kernel();
	__asm__ volatile("int3");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} jobs[] = {
		{ "sorted", sorted }, { "deep", deep }, { "by_turns", by_turns },
		{ "signalled", signalled }, { "in_vdso", in_vdso }, { "in_kernel", in_kernel },
		{ "threaded", threaded }, { "compiled", compiled }, { "stepped", stepped },
		{ "crowd", crowd }, { "by_hand", by_hand }, { "moved", moved },
		{ "compiled_late", compiled_late }, { "sawtooth", sawtooth },
		{ "compiled_loop", compiled_loop },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(jobs) / sizeof(*jobs); i++) {
		if (strcmp(argv[1], jobs[i].name))
			continue;
		turns = atol(argv[2]);
		depth = argc > 3 ? atol(argv[3]) : 0;
		jobs[i].run();
		return 0;
	}
	fputs("Usage: callee JOB TURNS [DEPTH]\n", stderr);
	return 2;
}
