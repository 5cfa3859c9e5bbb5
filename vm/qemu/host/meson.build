# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'attributes.c',
  'device.c',
  'files.c',
  'handles.c',
  'listings.c',
  'loans.c',
  'locks.c',
  'names.c',
  'requests.c',
  'streams.c',
  'xattrs.c',
))
