/* SPDX-License-Identifier: GPL-2.0 */
DEF_HELPER_FLAGS_0(spin, TCG_CALL_NO_RWG, void)
DEF_HELPER_2(bulk_movs, void, env, i32)
DEF_HELPER_2(bulk_stos, void, env, i32)
DEF_HELPER_FLAGS_1(to_double, TCG_CALL_NO_RWG, i64, s64)
DEF_HELPER_FLAGS_1(to_float, TCG_CALL_NO_RWG, i64, s64)
