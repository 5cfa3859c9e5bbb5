# SPDX-License-Identifier: GPL-2.0

obj-y += init.o interrupt.o evsel.o intel.o amd.o
# What faces user mode, with a PMU or without
obj-y += rdpmc.o user_clock.o user_stack.o
