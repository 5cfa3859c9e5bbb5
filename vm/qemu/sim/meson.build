# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(zlib, files(
  'hurry.c',
  'kernel.c',
  'play.c',
  'regions.c',
  'request.c',
  'tally.c',
  'threads.c',
  'timeline.c',
  'totals.c',
  'translate.c',
  'turns.c',
))
