/* SPDX-License-Identifier: GPL-2.0 */
DEF_HELPER_FLAGS_3(lines_insn, TCG_CALL_NO_RWG, void, env, i64, i32)
DEF_HELPER_FLAGS_4(lines_access, TCG_CALL_NO_RWG, void, env, i64, i32, i32)
