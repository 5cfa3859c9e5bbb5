/* SPDX-License-Identifier: GPL-2.0 */
/* Noticing a CPU that comes online, where the kernel's counters cannot await it. */
#ifndef TARGET_HOTPLUG_H
#define TARGET_HOTPLUG_H

/* A descriptor, or -1 if the kernel will not tell us. */
int hotplug_watch(void);

/* The next CPU that has come online since hotplug_watch(), or -1. */
int hotplug_next(int watch);

#endif /* TARGET_HOTPLUG_H */
