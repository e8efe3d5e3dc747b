// SPDX-License-Identifier: GPL-2.0
// Appended to an exported page by page.sh. Uses the page as a person would, and writes down what it saw.
"use strict";

(() => {
	const get = id => document.getElementById(id);
	const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
	const type = (id, text) => {
		get(id).value = text;
		get(id).dispatchEvent(new Event("input"));
	};
	const point = (node, name, more = {}) => {
		const box = node.getBoundingClientRect();

		node.dispatchEvent(new PointerEvent(name, {
			bubbles: true, clientX: box.left + box.width / 2, clientY: box.top + box.height / 2, ...more,
		}));
	};
	const click = node => ["pointerdown", "pointerup"].forEach(name => point(node, name));
	// How many pixels of a canvas have one of the page's colours.
	const pixels = (id, colour) => {
		const canvas = get(id), pen = canvas.getContext("2d");
		const words = new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);

		pen.fillStyle = getComputedStyle(document.documentElement).getPropertyValue("--" + colour);
		const [r, g, b] = pen.fillStyle.match(/\w\w/g).map(hex => parseInt(hex, 16));

		return words.filter(word => word === (0xff000000 | b << 16 | g << 8 | r) >>> 0).length;
	};
	const rows = () => texts("#tree .name");
	const seen = {};

	draw();
	Object.assign(seen, {
		title: document.title, command: get("command").textContent, causes: texts("#causes .label"),
		facts: texts("#facts dd"), warnings: texts(".warning"), rows: rows(), files: texts("#file-list .name"),
		pixels: { disk: pixels("timeline", "disk"), path: pixels("timeline", "path"), net: pixels("timeline", "net"),
			  overview: pixels("overview", "oncpu") },
		path_ns: path.times[path.length], wall_ns: data.wall_ns,
	});

	get("tree").scrollTop = 1e9;
	get("tree").dispatchEvent(new Event("scroll"));
	seen.last_row = rows().at(-1);
	click([...document.querySelectorAll("#tree .name")].at(-1));
	seen.details = get("details").hidden ? null : get("details-command").textContent;
	seen.detail_files = texts("#details-files .name");

	type("search", location.hash.slice(1));
	seen.found = rows();
	type("search", "");
	get("tree").scrollTop = 0;
	get("only-path").click();
	seen.on_path = get("matches").textContent;
	get("only-path").click();
	click(document.querySelector("#tree .fold"));
	seen.folded = rows();
	click(document.querySelector("#tree .fold"));

	point(get("overview"), "pointermove");
	seen.tip = get("tip").hidden ? null : get("tip").textContent;
	get("zoom-in").click();
	seen.zoomed = [view.from / wall, view.to / wall];
	point(get("overview"), "pointerdown");
	point(get("overview"), "pointermove", { buttons: 1, clientX: 1e6 });
	point(get("overview"), "pointerup");
	seen.dragged = [view.from / wall, view.to / wall];
	get("zoom-all").click();

	type("file-search", "PART7.h");
	seen.found_files = texts("#file-list .name");
	seen.elements = document.querySelectorAll("*").length;
	seen.foreign = document.querySelectorAll("img, [src], [href], [onerror]").length;
	seen.scripts = document.scripts.length;

	// A frame of scrolling and zooming, with its layout and pixels forced, for the benchmark.
	if (location.search === "?frames") {
		const costs = [];

		for (let i = 0; i < 100; i++) {
			const start = performance.now();

			get("tree").scrollTop = i * 997;
			tree.render();
			zoom(i % 20 < 10 ? 0.7 : 1 / 0.7);
			draw();
			get("timeline").getContext("2d").getImageData(0, 0, 1, 1);
			costs.push(performance.now() - start);
		}
		costs.sort((a, b) => a - b);
		seen.frame_ms = { median: costs[50], worst: costs[99] };
	}
	document.body.replaceChildren("SEEN:" + btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen)))));
})();
