# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
LIB_MAJOR	:= 1
LIB_VERSION	:= $(LIB_MAJOR).2.0
