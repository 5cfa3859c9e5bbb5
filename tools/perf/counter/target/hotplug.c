// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/netlink.h>
#include <sys/socket.h>

#include "target/hotplug.h"

#define KERNEL_UEVENTS	1

int hotplug_watch(void)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int watch = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			   NETLINK_KOBJECT_UEVENT);

	if (watch >= 0 && bind(watch, (const struct sockaddr *)&address, sizeof(address))) {
		close(watch);
		return -1;
	}
	return watch;
}

int hotplug_next(int watch)
{
	char message[64] = "";
	int cpu;

	while (recv(watch, message, sizeof(message) - 1, 0) >= 0 || errno == ENOBUFS)
		if (sscanf(message, "online@/devices/system/cpu/cpu%d", &cpu) == 1)
			return cpu;
	return -1;
}
