# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'amd.c',
  'count.c',
  'cpus.c',
  'insns.c',
  'intel.c',
  'translate.c',
))
