# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'block.c',
  'core.c',
  'kernel.c',
  'memory.c',
  'spaces.c',
  'stacks.c',
  'syscalls.c',
))
