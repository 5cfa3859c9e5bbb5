# SPDX-License-Identifier: GPL-2.0
#
# A compiler that we have not tried may warn of more, so it takes WERROR=1 to make that fatal.

WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
