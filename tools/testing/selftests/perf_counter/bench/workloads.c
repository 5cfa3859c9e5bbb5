// SPDX-License-Identifier: GPL-2.0
/* Usage: workloads queue|deep. Programs to measure that have frame pointers, as Debian's do not. */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

#define WORKERS		4
#define ITEMS		12000
#define ITEM_TURNS	500
#define DEPTH		60
#define DESCENTS	10000

static sem_t asked, answered;

static __attribute__((__noipa__)) unsigned int scramble(unsigned int x, int turns)
{
	while (turns--)
		x = x * x + turns;
	return x;
}

static void *work(void *unused)
{
	while (!sem_wait(&asked)) {
		scramble(1, ITEM_TURNS);
		sem_post(&answered);
	}
	return unused;
}

/* It waits for each answer, so the switches are as many whatever they cost. */
static void queue(void)
{
	pthread_t thread;

	sem_init(&asked, 0, 0);
	sem_init(&answered, 0, 0);
	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&thread, NULL, work, NULL))
			errx(1, "cannot start a thread");
	for (int i = 0; i < ITEMS; i++) {
		scramble(i, ITEM_TURNS);
		sem_post(&asked);
		sem_wait(&answered);
	}
}

/* Each descent rewrites every frame, so no two samples find the same stack. */
static __attribute__((__noipa__)) unsigned int descend(unsigned int x, int depth)
{
	volatile unsigned int locals[16];

	locals[depth % 16] = x;
	x = depth ? descend(x + 1, depth - 1) : scramble(x, 10 * ITEM_TURNS);
	return x + locals[depth % 16];
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "queue"))
		queue();
	else if (argc == 2 && !strcmp(argv[1], "deep"))
		for (int i = 0; i < DESCENTS; i++)
			descend(i, DEPTH);
	else
		errx(2, "which workload: queue or deep?");
	return 0;
}
