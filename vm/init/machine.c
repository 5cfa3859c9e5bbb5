// SPDX-License-Identifier: GPL-2.0
/* Make the machine what the job asks for: its date, name and network. */
#include <cpuid.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "init.h"

/* In which the kernel ends its boot: it changes its clock source, for one. */
#define SETTLE_SECONDS	3

/* Tell the emulator, which may be making a snapshot. */
void machine_reach(enum snapshot_stage stage)
{
	unsigned int unused[4];

	__cpuid_count(SNAPSHOT_LEAF, stage, unused[0], unused[1], unused[2], unused[3]);
}

/* A kernel given with --kernel need not have TCP/IP. */
static void start_loopback(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0)
		return;
	if (ioctl(fd, SIOCSIFFLAGS, &loopback))
		die("cannot start the loopback interface");
	close(fd);
}

void machine_prepare(const struct job_settings *settings)
{
	if (sethostname(settings->hostname, strlen(settings->hostname)))
		die("cannot take the host's name");
	start_loopback();
}

/* However long the preparations took, the command then meets the same ticks and timers. */
static void await_whole_second(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now = (struct timespec){ .tv_sec = now.tv_sec + SETTLE_SECONDS };
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &now, NULL);
}

/* The RTC is up to a second behind, which make would notice. */
void machine_set_date(const struct job_settings *settings)
{
	if (settings->repeatable)
		await_whole_second();
	if (clock_settime(CLOCK_REALTIME,
			  &(struct timespec){ settings->now_sec, settings->now_nsec }))
		die("cannot set the date");
}

unsigned int machine_taint(void)
{
	FILE *file = fopen("/proc/sys/kernel/tainted", "re");
	unsigned int taint;

	if (!file || fscanf(file, "%u", &taint) != 1)
		die("cannot read /proc/sys/kernel/tainted");
	fclose(file);
	return taint;
}
