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
  showCommands(byId('commands'), first);
  document.title = [first.title, node, 'Seawall'].filter(Boolean).join(' · ');

  showList(byId('findings'), 'finding', others, (item, finding) => {
    item.dataset.level = finding.level.toLowerCase();
    item.querySelector('use').setAttribute('href', `#icon-${item.dataset.level}`);
    setText(item.querySelector('strong'), `${finding.title}.`);
    setText(item.querySelector('span'), finding.detail);
    showCommands(item.querySelector('.commands'), finding);
  });
}

function showCommands(list, { commands = [] }) {
  showList(list, 'command', commands, setText);
}

function showTiles({ time, rates, redis, loads, gate, findings }) {
  const reads = readsOf(rates);
  const found = kind => findings.some(finding => finding.kind === kind);
  showTile('reads', {
    figure: rate(reads),
    unit: 'reads/s',
    note: reads > 0 ? `${percent(cachedShareOf(rates))} answered by the cache` : 'No reads just now',
  });
  showTile('database', {
    figure: rate(rates.loads),
    unit: 'loads/s',
    note: loadsNote(rates, loads),
    level: (loads.overdue > 0 || found('LOADS_FAIL')) && 'warning',
  });
  showTile('redis', redisTile(redis, time, found('REDIS_LATE')));
  showTile('gate', {
    ...(rates.shed > 0 ? { figure: 'Shedding', level: 'critical' }
      : gate.queued > 0 ? { figure: 'Queueing', level: 'warning' }
      : { figure: 'Clear', level: 'good' }),
    note: `${count(gate.running)} running, limit\u00a0${count(gate.limit)} · ${count(gate.queued)}\u00a0queued`,
  });
}

/** A load that has not ended has no time yet, and is no part of the mean. */
function loadsNote({ loadMillis }, { overdue, oldestMillis }) {
  if (overdue === 0 && loadMillis != null) return `A load takes ${duration(loadMillis)}`;
  return oldestMillis > 0 ? `A load has been running for ${duration(oldestMillis)}` : 'No loads just now';
}

function redisTile(redis, time, isLate) {
  if (redis.local && redis.inUse && !redis.refusing) return { figure: 'None', note: 'This node is local' };
  if (!redis.inUse) {
    const note = `For ${duration(Math.round((time - redis.since) / 1000) * 1000)} · ${plural(redis.undeliveredInvalidations, 'write')} to replay`;
    return { figure: 'Outage', note, level: 'warning' };
  }
  const trouble = redis.full ? 'Full' : redis.refusing ? 'Not storing' : isLate && 'Slow';
  return {
    figure: trouble || 'Connected',
    note: `${plural(redis.liveNodes, 'node')} · heard ${duration(redis.heartbeatAgeMillis)} ago`,
    level: trouble ? 'warning' : 'good',
  };
}

function showTile(id, { figure, unit, note, level }) {
  const tile = byId(id);
  if (level) tile.dataset.level = level;
  else delete tile.dataset.level;
  if (unit) tile.querySelector('.figure').dataset.unit = unit;
  setText(tile.querySelector('.figure'), figure);
  setText(tile.querySelector('.note'), note);
}

function showCharts(history, seconds) {
  CHARTS.forEach(chart => chart.show(history, seconds));
}
