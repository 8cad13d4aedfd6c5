// Floor plans with a time slider. Names reach the page only as textContent.
// A scene's lengths are in centimetres and its angles in degrees; report/plan.py describes it.
"use strict";

const WIDTH = 520;
const MARGIN = 26;
const MARK_SIZE = 6;
const WEDGE = "M0 0l32 -11v22z";

function add(parent, name, attributes = {}, text = "") {
  const space = name === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(space, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

class Plan {
  constructor(holder) {
    this.scene = JSON.parse(holder.dataset.scene);
    const [left, bottom, right, top] = this.scene.bounds;
    const scale = (WIDTH - 2 * MARGIN) / Math.max(right - left, top - bottom);
    const height = 2 * MARGIN + scale * (top - bottom);
    this.x = (cm) => WIDTH / 2 + scale * (cm - (left + right) / 2);
    this.y = (cm) => MARGIN + scale * (top - cm);

    const svg = add(holder, "svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img" });
    this.drawFloor(svg);
    this.marks = add(svg, "g", { class: "marks" });
    const controls = add(holder, "div", { class: "controls" });
    this.button = add(controls, "button", { type: "button" }, "Play");
    const last = this.scene.times.length - 1;
    this.slider = add(controls, "input", { type: "range", max: last, "aria-label": "Time" });
    this.clock = add(controls, "output");
    this.button.addEventListener("click", () => play(this));
    this.slider.addEventListener("input", () => stopAt(this.time));
  }

  get time() {
    return this.scene.times[this.slider.valueAsNumber];
  }

  drawFloor(svg) {
    const { bounds: [left, bottom, right, top], step, names } = this.scene;
    for (let x = left; x <= right; x += step) {
      add(svg, "path", { class: "rule", d: `M${this.x(x)} ${this.y(top)}V${this.y(bottom)}` });
      add(svg, "text", { x: this.x(x), y: this.y(bottom) + 15, "text-anchor": "middle" }, x / 100);
    }
    for (let y = bottom; y <= top; y += step) {
      add(svg, "path", { class: "rule", d: `M${this.x(left)} ${this.y(y)}H${this.x(right)}` });
      add(svg, "text", { x: this.x(left) - 5, y: this.y(y) + 4, "text-anchor": "end" }, y / 100);
    }
    for (const [name, x, y, pan] of this.scene.fixtures) {
      const fixture = add(svg, "g", { class: "fixture", transform: this.placed(x, y, pan) });
      if (pan !== null) add(fixture, "path", { d: WEDGE, opacity: 0.25 });
      add(fixture, "path", { d: "M-5 -5h10v10h-10z" });
      add(svg, "text", { x: this.x(x), y: this.y(y) - 13, "text-anchor": "middle" }, names[name]);
    }
  }

  placed(x, y, pan) {
    return `translate(${this.x(x)} ${this.y(y)}) rotate(${-(pan ?? 0)})`;
  }

  seek(seconds) {
    const { times, found, true: truth, names, colours } = this.scene;
    let index = 0;
    times.forEach((time, i) => {
      if (Math.abs(time - seconds) < Math.abs(times[index] - seconds)) index = i;
    });
    this.slider.value = index;
    this.clock.textContent = `${times[index].toFixed(2)} s`;
    this.marks.replaceChildren();
    const heads = marksOf(found[index]);
    const places = new Map([...this.scene.fixtures, ...heads].map(([n, x, y]) => [n, [x, y]]));
    for (const [name, x, y, pan, isWrong, target] of heads) {
      const colour = colours[name];
      const head = add(this.marks, "g", { class: "found", transform: this.placed(x, y, pan) });
      if (pan !== null) add(head, "path", { d: WEDGE, fill: colour, opacity: 0.3 });
      add(head, "circle", { r: 6.5, fill: colour });
      if (isWrong) add(head, "circle", { r: 14, class: "halo" });
      if (places.has(target)) {
        const [toX, toY] = places.get(target);
        const d = `M${this.x(x)} ${this.y(y)}L${this.x(toX)} ${this.y(toY)}`;
        add(this.marks, "path", { class: "look", d, stroke: colour });
      }
    }
    for (const [, x, y, pan, isWrong] of marksOf(truth[index])) {
      const kind = isWrong ? "true wrong" : "true";
      const head = add(this.marks, "g", { class: kind, transform: this.placed(x, y, pan) });
      add(head, "circle", { r: 9.5 });
      if (pan !== null) add(head, "path", { d: "M9.5 0H32" });
    }
    for (const [name, x, y] of [...heads, ...marksOf(truth[index]).filter((mark) => mark[4])]) {
      const place = { x: this.x(x), y: this.y(y) - 15, "text-anchor": "middle", class: "name" };
      add(this.marks, "text", place, names[name]);
    }
  }
}

function marksOf(flat = []) {
  const count = flat.length / MARK_SIZE;
  return Array.from({ length: count }, (_, i) => flat.slice(i * MARK_SIZE, (i + 1) * MARK_SIZE));
}

const plans = [...document.querySelectorAll(".plan")].map((holder) => new Plan(holder));
let timer = null;

function stopAt(seconds) {
  clearInterval(timer);
  timer = null;
  for (const plan of plans) {
    plan.button.textContent = "Play";
    plan.seek(seconds);
  }
}

// In real time, or faster where that would take over two minutes.
function play(leader) {
  if (timer !== null) return stopAt(leader.time);
  const [first, last] = [leader.scene.times[0], leader.scene.times.at(-1)];
  const start = leader.time < last ? leader.time : first;
  const speed = Math.max(1, (last - first) / 120);
  const started = performance.now();
  for (const plan of plans) plan.button.textContent = "Pause";
  timer = setInterval(() => {
    const seconds = start + (speed * (performance.now() - started)) / 1000;
    if (seconds >= last) stopAt(last);
    else for (const plan of plans) plan.seek(seconds);
  }, 33);
}

for (const button of document.querySelectorAll("[data-seek]")) {
  button.addEventListener("click", () => {
    stopAt(Number(button.dataset.seek));
    plans[0]?.marks.closest("figure").scrollIntoView({ block: "nearest" });
  });
}
if (plans.length) {
  const { times } = plans[0].scene;
  stopAt(times[times.length >> 1]);
}
