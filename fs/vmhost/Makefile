# SPDX-License-Identifier: GPL-2.0

obj-y := cache.o device.o dir.o file.o inode.o loans.o locks.o names.o random.o shared.o
obj-y += stream.o super.o xattr.o
