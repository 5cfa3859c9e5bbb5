/* SPDX-License-Identifier: GPL-2.0 */
void c_spin(void);
void c_call_back(void);
