# SPDX-License-Identifier: GPL-2.0

# Counters, and where they live
obj-y += counter.o context.o members.o inherit.o access.o sysfs.o
# Running them
obj-y += group.o switch.o plan.o schedule.o overcommit.o cpu.o read.o control.o
# Events
obj-y += claim.o pmu.o interrupt.o software.o clock.o
obj-$(CONFIG_PERF_COUNTER_TRACEPOINTS) += tracepoint.o
# Output
obj-y += overflow.o sample.o track.o ring.o page.o mmap.o notify.o errand.o
