/* SPDX-License-Identifier: GPL-2.0 */
DEF_HELPER_FLAGS_2(pmu_admit, TCG_CALL_NO_WG, void, env, cptr)
DEF_HELPER_FLAGS_1(pmu_poll, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_3(sim_play, TCG_CALL_NO_RWG, void, env, i64, i64)
DEF_HELPER_FLAGS_2(sim_syscall, TCG_CALL_NO_WG, void, env, i32)
DEF_HELPER_FLAGS_1(sim_return, TCG_CALL_NO_WG, void, env)
