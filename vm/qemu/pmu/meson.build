# SPDX-License-Identifier: GPL-2.0
i386_softmmu_ss.add(files(
  'amd.c',
  'count.c',
  'cpus.c',
  'insns.c',
  'intel.c',
  'translate.c',
))
