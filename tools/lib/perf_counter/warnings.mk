# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# A compiler that we have not tried may warn of more, so it takes WERROR=1 to make that fatal.

WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)
