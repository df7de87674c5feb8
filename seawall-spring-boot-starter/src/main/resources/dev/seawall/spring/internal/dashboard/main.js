// Asks the page's own address for JSON, so the page works under any path, port or proxy.

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 3000;

/** The last report that arrived, and when, by this browser's clock. */
let last = null;
let paused = false;

/** The period of the charts and the caches, and which caches to list. */
const query = { seconds: 60, sort: 'loads', search: '', page: 0 };

/** Counts requests, so that a late answer cannot replace a newer one. */
let requests = 0;

class NoReport extends Error {
  constructor(title, detail) {
    super(detail);
    this.title = title;
  }
}

async function fetchReport() {
  const silence = () => {
    throw new NoReport('The service is not answering', 'It may be down, stalled or out of reach. This page keeps trying.');
  };
  const parameters = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...query });
  // The origin is spelt out because fetch refuses an address that has a password in it.
  const response = await fetch(`${location.origin}${location.pathname}?${parameters}`, {
    headers: { Accept: 'application/json' },
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch(silence);
  if (response.type === 'opaqueredirect' || [401, 403].includes(response.status)) {
    throw new NoReport('The service refuses this page', 'Your session may have ended. Reload to sign in again.');
  }
  if (!response.ok) {
    throw new NoReport('The service is not answering', `Its address gives HTTP ${response.status}. This page keeps trying.`);
  }
  return response.json().catch(silence);
}

function showReport(report) {
  setText(byId('node'), [report.application, report.process].filter(Boolean).join(' · '));
  showFindings(report.findings, report.application);
  byId('figures').hidden = !report.redis;
  if (report.redis) {
    showTiles(report);
    showCharts(report.history, query.seconds);
    showCaches(report);
    showHotKeys(byId('hot-keys'), report.hotKeys);
    showTables(byId('tables'), report.tables);
  }
}

function showPulse(level, text) {
  byId('pulse').dataset.level = level;
  setText(byId('pulse'), text);
}

/** Takes the verdict down too: an old "protected" would be worse than none. */
function showOutdated(level, title, detail) {
  const age = last ? ` The figures below are from ${clock(last.at)}.` : '';
  showFindings([{ level, title, detail: detail + age }], last?.report.application);
}

async function refresh() {
  const request = ++requests;
  try {
    const report = await fetchReport();
    if (paused || request !== requests) return;
    showReport(report);
    last = { report, at: Date.now() };
    showPulse('good', `Live ${clock(last.at)}`);
    byId('figures').classList.remove('outdated');
  } catch (failure) {
    if (paused || request !== requests) return;
    showOutdated('critical', failure.title ?? "This page cannot read the service's answer", failure.message);
    showPulse('critical', 'No answer');
    byId('figures').classList.add('outdated');
  }
}

async function poll() {
  const due = performance.now() + POLL_MILLIS;
  if (!paused) await refresh();
  setTimeout(poll, due - performance.now());
}

function setPaused(wanted) {
  paused = wanted;
  setText(byId('pause'), paused ? 'Resume' : 'Pause');
  if (paused) {
    showPulse('unknown', 'Paused');
    showOutdated('unknown', 'Paused', 'This page is not following the service.');
  }
}

/** Only the node can answer another query, so a paused page resumes. */
function ask(changes) {
  Object.assign(query, { page: 0 }, changes);
  setPaused(false);
  refresh();
}

byId('pause').addEventListener('click', () => setPaused(!paused));

for (const button of byId('span').children) {
  button.addEventListener('click', () => {
    for (const each of byId('span').children) each.setAttribute('aria-pressed', each === button);
    const seconds = Number(button.value);
    if (last) showCharts(last.report.history, seconds);
    // The charts of a paused page have all five minutes, and are what it was paused for.
    if (paused) query.seconds = seconds;
    else ask({ seconds });
  });
}

for (const column of byId('columns').querySelectorAll('[data-sort]')) {
  column.querySelector('button').addEventListener('click', () => {
    byId('columns').querySelector('[aria-sort]').removeAttribute('aria-sort');
    column.setAttribute('aria-sort', column.dataset.order);
    ask({ sort: column.dataset.sort });
  });
}

for (const [id, step] of [['previous', -1], ['next', 1]]) {
  byId(id).addEventListener('click', () => {
    const { offset, pageSize } = last.report.listing;
    ask({ page: offset / pageSize + step });
  });
}

byId('search').addEventListener('input', () => ask({ search: byId('search').value }));

byId('caches').addEventListener('click', ({ target }) => {
  if (!target.matches('.open')) return;
  if (!opened.delete(target.textContent)) opened.add(target.textContent);
  showCaches(last.report);
});

setText(byId('advice'), 'Asking the service.');
poll();
