// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: file_sharing ROLE FILE [NUMBER]...
 *
 * One of several processes, on the host or in a guest, that use a file at the same time.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	4096

/* The start of a file that several work on. */
struct shared {
	uint64_t arrived, by_atomics, by_ranges, by_flock;
	pthread_mutex_t mutex;
	uint64_t by_mutex;
};

static const char *path;
static int fd;
static long numbers[2];

static void check(int failed, const char *what)
{
	if (failed)
		err(1, "%s", what);
}

static void *map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	check(memory == MAP_FAILED, "mmap");
	return memory;
}

static int lock_byte(int command, int type, off_t at)
{
	return fcntl(fd, command, &(struct flock){ .l_type = type, .l_start = at, .l_len = 1 });
}

static void add_by_calls(off_t at)
{
	uint64_t count;

	check(pread(fd, &count, sizeof(count), at) != sizeof(count), "pread");
	count++;
	check(pwrite(fd, &count, sizeof(count), at) != sizeof(count), "pwrite");
}

static void meet(struct shared *shared, uint64_t times)
{
	__atomic_fetch_add(&shared->arrived, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&shared->arrived, __ATOMIC_SEQ_CST) < times * numbers[0])
		usleep(100);
}

/* PROCESSES ROUNDS: add to three counts, and append each round to FILE.log. */
static void count(void)
{
	struct shared *shared = map(sizeof(*shared));
	char name[100];
	int log;

	snprintf(name, sizeof(name), "%s.log", path);
	meet(shared, 1);
	log = open(name, O_WRONLY | O_CREAT | O_APPEND, 0666);
	for (long i = 0; i < numbers[1]; i++) {
		check(dprintf(log, "%ld\n", i) < 0, name);
		check(lock_byte(F_SETLKW, F_WRLCK, 0), "fcntl");
		add_by_calls(__builtin_offsetof(struct shared, by_ranges));
		check(lock_byte(F_SETLK, F_UNLCK, 0) || flock(fd, LOCK_EX), "lock");
		add_by_calls(__builtin_offsetof(struct shared, by_flock));
		check(flock(fd, LOCK_UN), "flock");
	}
	meet(shared, 2);
	for (long i = 0; i < numbers[1] * 10000; i++)
		__atomic_fetch_add(&shared->by_atomics, 1, __ATOMIC_RELAXED);
}

/* Two processes wait for each other's mutex, which takes a futex. */
static void take_turns(void)
{
	struct shared *shared = map(sizeof(*shared));
	pthread_mutexattr_t attributes;
	pid_t child;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->mutex, &attributes);
	child = fork();
	shared = map(sizeof(*shared));
	for (int i = 0; i < 20; i++) {
		uint64_t before;

		pthread_mutex_lock(&shared->mutex);
		before = shared->by_mutex;
		usleep(1000);
		shared->by_mutex = before + 1;
		pthread_mutex_unlock(&shared->mutex);
	}
	if (child && wait(NULL) == child)
		printf("%ju\n", (uintmax_t)shared->by_mutex);
}

/* Each of two processes waits for the byte that the other has. One must be told. */
static void deadlock(void)
{
	struct shared *shared = map(sizeof(*shared));
	pid_t child = fork();

	numbers[0] = 2;
	check(lock_byte(F_SETLK, F_WRLCK, !child), "fcntl");
	meet(shared, 1);
	if (lock_byte(F_SETLKW, F_WRLCK, !!child))
		puts(strerrorname_np(errno));
	close(fd);
	wait(NULL);
}

/* PAGES: write its number into each, twice over, and never unmap them. */
static void number_pages(void)
{
	char *pages;

	check(ftruncate(fd, numbers[0] * PAGE), "ftruncate");
	pages = map(numbers[0] * PAGE);
	for (int round = 0; round < 2; round++)
		for (long i = 0; i < numbers[0]; i++)
			*(uint32_t *)(pages + i * PAGE) += i;
}

/* OFFSET: store an "x" there, say so, and store another once a line has come. */
static void poke(void)
{
	volatile char *bytes = map(numbers[0] + 2);

	bytes[numbers[0]] = 'x';
	dprintf(STDOUT_FILENO, "stored\n");
	if (getchar() != EOF)
		bytes[numbers[0] + 1] = 'x';
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} roles[] = {
		{ "count", count }, { "take-turns", take_turns }, { "deadlock", deadlock },
		{ "number-pages", number_pages }, { "poke", poke },
	};

	for (size_t i = 0; argc >= 3 && argc <= 5 && i < sizeof(roles) / sizeof(*roles); i++) {
		if (strcmp(argv[1], roles[i].name))
			continue;
		for (int n = 3; n < argc; n++)
			numbers[n - 3] = atol(argv[n]);
		path = argv[2];
		fd = open(path, O_RDWR);
		check(fd < 0, path);
		roles[i].play();
		return 0;
	}
	errx(2, "usage: file_sharing ROLE FILE [NUMBER]...");
}
