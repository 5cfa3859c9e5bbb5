# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(zlib, files(
  'play.c',
  'request.c',
  'totals.c',
  'translate.c',
))
