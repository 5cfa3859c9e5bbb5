# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(zlib, files(
  'kernel.c',
  'play.c',
  'request.c',
  'totals.c',
  'translate.c',
  'turns.c',
))
