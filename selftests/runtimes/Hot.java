// SPDX-License-Identifier: GPL-2.0
// As hot.cc, with a monitor.
public class Hot {
	static final Object stockLock = new Object();
	static long stock;

	static void count() {
		for (int n = 0; n < 20000; n++)
			stock = stock * 31 ^ n;
	}

	static void recount() {
		synchronized (stockLock) {
			for (long end = System.nanoTime() + 100_000_000; System.nanoTime() < end;)
				count();
		}
	}

	static void peek() {
		synchronized (stockLock) {
			stock++;
		}
	}

	static void repeat(boolean counts, long end) {
		try {
			for (; System.nanoTime() < end; Thread.sleep(10)) {
				if (counts)
					recount();
				else
					peek();
			}
		} catch (InterruptedException stopped) {
			throw new IllegalStateException(stopped);
		}
	}

	public static void main(String[] arguments) {
		long end = System.nanoTime() + 6_000_000_000L;

		new Thread(() -> repeat(false, end), "peeker-1").start();
		new Thread(() -> repeat(false, end), "peeker-2").start();
		new Thread(() -> repeat(true, end), "counter").start();
	}
}
