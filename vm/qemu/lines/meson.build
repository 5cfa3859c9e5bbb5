# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'meter.c',
  'translate.c',
))
