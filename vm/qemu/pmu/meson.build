# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'amd.c',
  'count.c',
  'cpus.c',
  'events.c',
  'insns.c',
  'intel.c',
  'intel_cpuid.c',
  'intel_models.c',
  'overflow.c',
  'state.c',
  'translate.c',
))
