// A chart of the node's history, which has a sample for each second.

const MARGIN = { top: 18, right: 2, bottom: 20, left: 42 };

/** Returns the next round number whose half is round too. */
function ceilingOf(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 10)));
  return [1, 1.6, 2, 3, 4, 6, 8, 10].map(step => step * power).find(ceiling => ceiling >= peak);
}

/** Cuts the samples at each gap, so that nothing is drawn across a time of which nothing is known. */
function stretchesOf(samples) {
  const stretches = [];
  samples.forEach((sample, index) => {
    if (index === 0 || sample.afterGap) stretches.push([]);
    stretches.at(-1).push(sample);
  });
  return stretches;
}

/** Returns the first and last sample of each unbroken run that passes the test. */
function runsOf(samples, test) {
  const runs = [];
  samples.forEach((sample, index) => {
    if (!test(sample)) return;
    if (index === 0 || sample.afterGap || !test(samples[index - 1])) runs.push({ first: sample });
    runs.at(-1).last = sample;
  });
  return runs;
}

class Chart {
  #plot;
  #legend;
  #series;
  #namesOutages;
  #samples = [];
  #spanMillis = 0;

  /** The time that the pointer or the arrow keys have picked, or null for the latest. */
  #picked = null;

  /** Each series is {id, name, of(sample), line}. Those that are no lines are stacked, the first on top. */
  constructor(panel, series, { namesOutages = false } = {}) {
    panel.append(copyOf('chart'));
    this.#plot = panel.querySelector('.plot');
    this.#legend = panel.querySelector('.legend');
    this.#series = series;
    this.#namesOutages = namesOutages;

    this.#plot.ariaLabel = `Chart of ${series.map(each => each.name).join(', ')}. The arrow keys pick a second for the legend.`;
    this.#plot.addEventListener('pointermove', event => this.#pick(this.#timeAt(event.clientX)));
    this.#plot.addEventListener('pointerleave', () => this.#pick(null));
    this.#plot.addEventListener('blur', () => this.#pick(null));
    this.#plot.addEventListener('keydown', event => this.#step(event));
    new ResizeObserver(() => this.#draw()).observe(this.#plot);
  }

  show(history, spanSeconds) {
    this.#spanMillis = spanSeconds * 1000;
    this.#samples = history.filter(sample => sample.time >= history.at(-1).time - this.#spanMillis);
    this.#draw();
  }

  get #end() {
    return this.#samples.at(-1)?.time ?? 0;
  }

  get #current() {
    const distance = sample => Math.abs(sample.time - (this.#picked ?? this.#end));
    return this.#samples.reduce((best, sample) => (distance(sample) < distance(best) ? sample : best));
  }

  #timeAt(clientX) {
    const box = this.#plot.getBoundingClientRect();
    return this.#end - this.#spanMillis * (box.right - MARGIN.right - clientX) / (box.width - MARGIN.left - MARGIN.right);
  }

  #step(event) {
    const seconds = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (seconds && this.#samples.length > 0) {
      event.preventDefault();
      this.#pick((this.#samples[this.#samples.indexOf(this.#current) + seconds] ?? this.#current).time);
    } else if (event.key === 'Escape') {
      this.#pick(null);
    }
  }

  #pick(time) {
    this.#picked = time;
    this.#draw();
  }

  #draw() {
    if (this.#samples.length === 0) return;
    const { width, height } = this.#plot.getBoundingClientRect();
    const box = { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: height - MARGIN.bottom };
    if (box.right <= box.left) return;

    const stacked = this.#series.filter(series => !series.line);
    const lines = this.#series.filter(series => series.line && this.#samples.some(series.of));
    const heightOf = layers => sample => layers.reduce((sum, series) => sum + series.of(sample), 0);
    const ceiling = ceilingOf(Math.max(...[heightOf(stacked), ...lines.map(line => line.of)].flatMap(of => this.#samples.map(of))));

    const x = time => box.right - (box.right - box.left) * (this.#end - time) / this.#spanMillis;
    const y = value => box.bottom - (box.bottom - box.top) * value / ceiling;
    const stretches = stretchesOf(this.#samples);
    const points = (stretch, of) => stretch.map(sample => `${x(sample.time).toFixed(1)},${y(of(sample)).toFixed(1)}`);

    this.#plot.replaceChildren(
      ...this.#outages(box, x),
      ...this.#gaps(stretches, box, x),
      ...[0, ceiling / 2, ceiling].flatMap(value => [
        shape('line', { class: 'grid', x1: box.left, x2: box.right, y1: y(value), y2: y(value) }),
        shape('text', { x: box.left - 7, y: y(value) + 4, 'text-anchor': 'end' }, COMPACT.format(value)),
      ]),
      ...stretches.flatMap(stretch => [
        ...stacked.map((series, index) => shape('polygon', {
          class: 'area',
          'data-series': series.id,
          points: [...points(stretch, heightOf(stacked.slice(index))), ...points(stretch, heightOf(stacked.slice(index + 1))).reverse()].join(' '),
        })),
        ...lines.map(series => shape('polyline', { class: 'line', 'data-series': series.id, points: points(stretch, series.of).join(' ') })),
      ]),
      ...(this.#picked === null ? this.#times(box, x) : this.#cursor(box, x)));

    showList(this.#legend, 'legend-entry', this.#series, (entry, series) => {
      entry.dataset.series = series.id;
      setText(entry.querySelector('.name'), series.name);
      setText(entry.querySelector('dd'), rate(series.of(this.#current)));
    });
  }

  #outages(box, x) {
    const labelWidth = 85;
    return runsOf(this.#samples, sample => !sample.usingRedis).flatMap(({ first, last }, index, runs) => {
      const left = Math.max(box.left, x(first.time - 1000));
      const band = shape('rect', { class: 'outage', x: left, y: 0, width: x(last.time) - left, height: box.bottom });
      const label = shape('text', { class: 'outage-label', x: Math.min(left + 5, box.right - labelWidth), y: 12 }, 'Redis outage');
      return this.#namesOutages && index === runs.length - 1 ? [band, label] : [band];
    });
  }

  #gaps(stretches, box, x) {
    const labelWidth = 64;
    return stretches.slice(1).flatMap((after, index) => {
      const left = x(stretches[index].at(-1).time);
      const width = Math.max(0, x(after[0].time) - left);
      const band = shape('rect', { class: 'gap', x: left, y: box.top, width, height: box.bottom - box.top });
      const label = shape('text', { x: left + width / 2, y: box.top + 16, 'text-anchor': 'middle' }, 'No figures');
      return width > labelWidth ? [band, label] : [band];
    });
  }

  #times(box, x) {
    const parts = box.right - box.left > 480 ? 4 : box.right - box.left > 240 ? 2 : 1;
    return Array.from({ length: parts + 1 }, (_, part) => {
      const time = this.#end - this.#spanMillis * part / parts;
      const anchor = part === 0 ? 'end' : part === parts ? 'start' : 'middle';
      return shape('text', { x: x(time), y: box.bottom + 16, 'text-anchor': anchor }, clock(time));
    });
  }

  #cursor(box, x) {
    const { time } = this.#current;
    const anchor = x(time) > (box.left + box.right) / 2 ? 'end' : 'start';
    return [
      shape('line', { class: 'cursor', x1: x(time), x2: x(time), y1: box.top, y2: box.bottom }),
      shape('text', { class: 'cursor-label', x: x(time), y: box.bottom + 16, 'text-anchor': anchor }, clock(time)),
    ];
  }
}
