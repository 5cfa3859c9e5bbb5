// SPDX-License-Identifier: GPL-2.0
use criterion::{black_box, criterion_group, criterion_main, Criterion};

#[inline(never)]
fn spin(laps: u64) -> u64 {
    (0..laps).fold(1, |hash: u64, i| hash.wrapping_mul(33) ^ i)
}

fn suite(c: &mut Criterion) {
    let laps = std::fs::read_to_string("laps").unwrap();
    let laps = laps.trim().parse().unwrap();

    c.bench_function("changing", |b| b.iter(|| spin(black_box(laps))));
    c.bench_function("steady", |b| b.iter(|| "x".repeat(black_box(200))));
}

criterion_group!(benches, suite);
criterion_main!(benches);
