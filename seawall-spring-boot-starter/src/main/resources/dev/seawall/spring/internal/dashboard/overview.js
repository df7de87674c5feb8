// The verdict, the tiles and the charts.

const rateSeries = (id, name, options) => ({ id, name, ...options, of: sample => sample.rates[id] });

const CHARTS = [
  new Chart(byId('answers-chart'), PLACES.map(place => rateSeries(place.id, place.name)), { namesOutages: true }),
  new Chart(byId('loads-chart'), [rateSeries('loads', 'Loads'), rateSeries('failures', 'Failed', { line: true })]),
  new Chart(byId('gate-chart'), [
    { id: 'queued', name: 'Queued', of: sample => sample.gate.queued },
    { id: 'running', name: 'Running', of: sample => sample.gate.running },
    { id: 'limit', name: 'Limit', line: true, of: sample => sample.gate.limit },
  ]),
];

/** The first finding is the gravest, and becomes the headline. */
function showFindings([first, ...others], node) {
  const level = first.level.toLowerCase();
  byId('verdict').dataset.level = level;
  byId('verdict-icon').setAttribute('href', `#icon-${level}`);
  setText(byId('headline'), first.title);
  setText(byId('advice'), first.detail);
  document.title = [first.title, node, 'Seawall'].filter(Boolean).join(' · ');

  showList(byId('findings'), 'finding', others, (item, finding) => {
    item.dataset.level = finding.level.toLowerCase();
    item.querySelector('use').setAttribute('href', `#icon-${item.dataset.level}`);
    setText(item.querySelector('strong'), `${finding.title}.`);
    setText(item.querySelector('span'), finding.detail);
  });
}

function showTiles({ time, rates, redis, gate }) {
  const reads = readsOf(rates);
  showTile('reads', {
    figure: rate(reads),
    unit: 'reads/s',
    note: reads > 0 ? `${percent(cachedShareOf(rates))} answered by the cache` : 'No reads just now',
  });
  showTile('database', {
    figure: rate(rates.loads),
    unit: 'loads/s',
    note: rates.loads > 0 ? `A load takes ${duration(rates.loadMillis)}` : 'No loads just now',
    level: mostLoadsFail(rates) && 'warning',
  });
  showTile('redis', redis.inUse
    ? {
      figure: 'Connected',
      note: `${plural(redis.liveNodes, 'node')} · heard ${duration(redis.heartbeatAgeMillis)} ago`,
      level: 'good',
    }
    : {
      figure: 'Outage',
      note: `For ${duration(Math.round((time - redis.since) / 1000) * 1000)} · ${plural(redis.undeliveredInvalidations, 'write')} to replay`,
      level: 'warning',
    });
  showTile('gate', {
    ...(rates.shed > 0 ? { figure: 'Shedding', level: 'critical' }
      : gate.queued > 0 ? { figure: 'Queueing', level: 'warning' }
      : { figure: 'Clear', level: 'good' }),
    note: `${count(gate.running)} of ${count(gate.limit)} running · ${count(gate.queued)}\u00a0queued`,
  });
}

function showTile(id, { figure, unit, note, level }) {
  const tile = byId(id);
  if (level) tile.dataset.level = level;
  else delete tile.dataset.level;
  if (unit) tile.querySelector('.figure').dataset.unit = unit;
  setText(tile.querySelector('.figure'), figure);
  setText(tile.querySelector('.note'), note);
}

function showCharts(history) {
  const seconds = Number(byId('span').querySelector('[aria-pressed="true"]').value);
  CHARTS.forEach(chart => chart.show(history, seconds));
}
