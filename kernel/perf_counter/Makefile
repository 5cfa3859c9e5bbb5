# SPDX-License-Identifier: GPL-2.0
#
# The layers, top first. A file includes and calls only what is in its own layer
# or a lower one, and never in a circle. hw/ and buffer/ lie side by side.

ccflags-y += -I$(src)

# A switch, a sample or a read passes through few functions, which then touch the fewest lines.
ccflags-y += -falign-functions=64

# What programs call: checks of input, access rules, read, ioctl, mmap, sysfs
obj-y += abi/access.o abi/event.o abi/file.o abi/ioctl.o abi/mmap.o abi/prctl.o
obj-y += abi/read.o abi/sysfs.o abi/sysfs_pmu.o

# What comes and goes: counters, threads, programs and cgroups
obj-y += task/attach.o task/close.o task/copy.o task/exec.o task/exit.o task/flush.o
obj-y += task/fork.o task/open.o task/pin.o task/retire.o task/signal.o
obj-y += task/user_work.o task/walk.o
obj-$(CONFIG_CGROUPS) += task/cgroup.o task/cpu_copies.o task/shared.o

# Where events come from
obj-y += source/clock.o source/pmu.o source/software.o source/source.o
obj-y += source/tick.o
obj-$(CONFIG_EVENT_TRACING) += source/tracepoint.o

# Which groups count, on which registers; the context switch, and CPU hotplug
obj-y += sched/advance.o sched/assign.o sched/call.o sched/dormant.o sched/fit.o
obj-y += sched/group.o sched/hotplug.o sched/members.o sched/overcommit.o sched/share.o
obj-y += sched/switch.o sched/toggle.o sched/totals.o sched/turns.o sched/visit.o
obj-y += sched/guest.o sched/wait.o
obj-$(CONFIG_CGROUPS) += sched/cgroup.o

# From an overflow to a record and a wake-up
obj-y += sample/frequency.o sample/init.o sample/notify.o sample/output.o sample/overflow.o
obj-y += sample/period.o sample/record.o sample/remote.o sample/request.o sample/stack.o
obj-y += sample/stack_cache.o sample/stack_image.o sample/stack_range.o sample/throttle.o
obj-y += sample/track.o sample/wait.o

# The registers and the timer of this CPU, and the time off it
obj-y += hw/claim.o hw/clock.o hw/count.o hw/hand_over.o hw/irq.o hw/regs.o hw/share.o
obj-y += hw/wait.o

# The memory that a program maps
obj-y += buffer/memory.o buffer/page.o buffer/ring.o

# The objects, and their references
obj-y += core/budget.o core/context.o core/counter.o core/cpu.o core/pmu.o core/time.o
