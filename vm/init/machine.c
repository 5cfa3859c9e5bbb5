// SPDX-License-Identifier: GPL-2.0
/* Make the machine what the job asks for: its date, name, network and random numbers. */
#include <cpuid.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timex.h>
#include <time.h>
#include <unistd.h>
#include <linux/random.h>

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

void machine_mount_devices(void)
{
	mkdir("/dev", 0755);
	if (mount("devtmpfs", "/dev", "devtmpfs", 0, NULL))
		die("cannot mount devtmpfs");
}

/*
 * The guest has no source of its own. Until it is seeded getrandom() waits or
 * fails, and a program that falls back on something else has another count.
 * A kernel that counted as seeded before a snapshot would not use the seed unasked.
 */
static void seed_kernel(const uint8_t *seed)
{
	struct {
		int bits, bytes;
		uint8_t data[SEED_BYTES];
	} entropy = { .bits = 8 * SEED_BYTES, .bytes = SEED_BYTES };
	int fd = open("/dev/urandom", O_WRONLY);

	memcpy(entropy.data, seed, SEED_BYTES);
	if (ioctl(fd, RNDADDENTROPY, &entropy) || ioctl(fd, RNDRESEEDCRNG))
		die("cannot seed /dev/urandom");
	close(fd);
}

void machine_prepare(const struct job_settings *settings)
{
	if (sethostname(settings->hostname, strlen(settings->hostname)))
		die("cannot take the host's name");
	start_loopback();
	seed_kernel(settings->seed);
}

/* However long the preparations took, the command then meets the same ticks and timers. */
static void await_whole_second(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now = (struct timespec){ .tv_sec = now.tv_sec + SETTLE_SECONDS };
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &now, NULL);
}

/*
 * The host dates the files, and make warns of one that is later than our clock. So
 * ours is read first, and ends up ahead by the time between the two readings.
 */
static int catch_up_with_host(void)
{
	struct timex step = { .modes = ADJ_SETOFFSET | ADJ_NANO };
	struct vmhost_time host;
	struct timespec ours;
	bool borrows;

	clock_gettime(CLOCK_REALTIME, &ours);
	host = host_date();
	borrows = host.nsec < ours.tv_nsec;
	step.time.tv_sec = host.sec - ours.tv_sec - borrows;
	step.time.tv_usec = host.nsec - ours.tv_nsec + borrows * 1000000000L;
	return adjtimex(&step) < 0;
}

void machine_set_date(const struct job_settings *settings)
{
	bool failed;

	if (settings->repeatable) {
		await_whole_second();
		failed = clock_settime(CLOCK_REALTIME,
				       &(struct timespec){ settings->fixed_date, 0 });
	} else {
		/* The first time is slow, since the emulator has yet to translate it. */
		catch_up_with_host();
		failed = catch_up_with_host();
	}
	if (failed)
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
