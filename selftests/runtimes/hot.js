// SPDX-License-Identifier: GPL-2.0
// As hot.go.
let stock = 0;

function recount() {
	for (let n = 0; n < 1000000; n++)
		stock = Math.imul(stock, 31) ^ n;
}

for (const end = Date.now() + 3000; Date.now() < end;)
	recount();
