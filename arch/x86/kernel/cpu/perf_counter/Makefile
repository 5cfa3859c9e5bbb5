# SPDX-License-Identifier: GPL-2.0

# Finding the PMU, and each vendor's registers and events
obj-y += init.o amd.o intel.o intel_models.o events.o
# Driving it
obj-y += interrupt.o registers.o
# What faces user mode, with a PMU or without
obj-y += compare.o goroutine.o process.o rdpmc.o user_clock.o user_stack.o
