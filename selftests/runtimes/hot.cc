// SPDX-License-Identifier: GPL-2.0
// For profile and locks: one thread computes with a lock held, and two others want it.
#include <chrono>
#include <mutex>
#include <thread>

namespace shop {

using Clock = std::chrono::steady_clock;
static std::mutex stock_lock;

[[gnu::noinline]] static void recount()
{
	const std::lock_guard<std::mutex> held(stock_lock);

	for (auto end = Clock::now() + std::chrono::milliseconds(100); Clock::now() < end;)
		for (int i = 0; i < 200000; i++)
			__asm__ volatile("");
}

[[gnu::noinline]] static void peek()
{
	const std::lock_guard<std::mutex> held(stock_lock);
}

static void repeat(void (*work)(), Clock::time_point end)
{
	for (; Clock::now() < end; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
		work();
}

} // namespace shop

int main()
{
	const auto end = shop::Clock::now() + std::chrono::seconds(2);
	std::thread first(shop::repeat, shop::peek, end), second(shop::repeat, shop::peek, end);

	shop::repeat(shop::recount, end);
	first.join();
	second.join();
}
