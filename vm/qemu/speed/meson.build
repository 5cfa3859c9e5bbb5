# SPDX-License-Identifier: GPL-2.0
i386_softmmu_ss.add(files(
  'spin.c',
  'string.c',
))
