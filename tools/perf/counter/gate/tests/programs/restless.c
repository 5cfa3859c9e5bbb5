// SPDX-License-Identifier: GPL-2.0
/* Work that depends on a race between threads, and on all else that a run can differ in. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define THREADS	3

static unsigned long digest;

static void mix(const void *data, size_t size)
{
	for (const unsigned char *byte = data; size--; byte++)
		__atomic_store_n(&digest, __atomic_load_n(&digest, __ATOMIC_RELAXED) * 31 + *byte,
				 __ATOMIC_RELAXED);
}

static void mix_text(const char *text)
{
	while (*text)
		mix(text++, 1);
}

static void *race(void *number)
{
	struct timespec now;

	for (int i = 0; i < 2000; i++) {
		for (int j = 0; j < 30; j++)
			mix(&number, sizeof(number));
		clock_gettime(CLOCK_REALTIME, &now);
		mix(&now, sizeof(now));
	}
	return NULL;
}

static void mix_files(void)
{
	DIR *dir = opendir(".");
	char path[PATH_MAX];
	struct dirent *entry;
	struct stat st;

	mix_text(getcwd(path, sizeof(path)));
	while ((entry = readdir(dir))) {
		mix_text(entry->d_name);
		if (entry->d_name[0] != '.' && !stat(entry->d_name, &st))
			mix(&st.st_ino, sizeof(st.st_ino));
	}
	closedir(dir);
}

int main(int argc, char **argv, char **environment)
{
	pthread_t threads[THREADS];
	char random[16];

	if (getrandom(random, 8, 0) != 8 ||
	    read(open("/dev/urandom", O_RDONLY), random + 8, 8) != 8)
		return 1;
	mix(random, sizeof(random));
	for (char **variable = environment; *variable; variable++)
		mix_text(*variable);
	mix_files();

	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, race, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	printf("%lx\n", digest);
	for (unsigned long left = digest % 10000; left; left--)
		asm volatile("");
	return 0;
}
