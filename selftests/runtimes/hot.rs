// SPDX-License-Identifier: GPL-2.0
// As hot.cc.
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

static STOCK_LOCK: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn recount() {
    let mut stock = STOCK_LOCK.lock().unwrap();
    let end = Instant::now() + Duration::from_millis(100);

    while Instant::now() < end {
        for n in 0..200_000 {
            *stock = stock.wrapping_mul(31) ^ n;
        }
    }
    drop(stock);
    thread::sleep(Duration::from_millis(10));
}

#[inline(never)]
fn peek() {
    drop(STOCK_LOCK.lock());
    thread::sleep(Duration::from_millis(10));
    thread::yield_now();
}

fn repeat(work: fn(), end: Instant) {
    while Instant::now() < end {
        work();
    }
}

fn main() {
    let end = Instant::now() + Duration::from_secs(2);
    let others = [0, 1].map(|_| thread::spawn(move || repeat(peek, end)));

    repeat(recount, end);
    for other in others {
        other.join().unwrap();
    }
}
