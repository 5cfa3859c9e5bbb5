# SPDX-License-Identifier: GPL-2.0
LIB_MAJOR	:= 1
LIB_VERSION	:= $(LIB_MAJOR).2.0
