// SPDX-License-Identifier: GPL-2.0
/* Make the machine what the job asks for: its date, name and network. */
#include <net/if.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "init.h"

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
	struct timespec now = { settings->now_sec, settings->now_nsec };

	/* The RTC is up to a second behind, which make would notice. */
	if (clock_settime(CLOCK_REALTIME, &now) ||
	    sethostname(settings->hostname, strlen(settings->hostname)))
		die("cannot take the host's time and name");
	start_loopback();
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
