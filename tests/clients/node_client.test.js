// @google-cloud/bigquery against the server at $BQEMU_URL.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {beforeEach, test} = require('node:test');
const {BigQuery} = require('@google-cloud/bigquery');
const {PassThroughClient} = require('google-auth-library');

const url = process.env.BQEMU_URL;
// With this, the client looks for no credentials.
const authClient = new PassThroughClient();
const bigquery = new BigQuery({projectId: 'test-project', apiEndpoint: url, authClient});
const reset = () => fetch(`${url}/bqemu/reset`, {method: 'POST'});
const rowsOf = async options => (await bigquery.query(options))[0];

beforeEach(reset);

test('the articles run', async () => {
  for (const scripts of JSON.parse(fs.readFileSync(process.env.BQEMU_STORIES))) {
    await reset();
    for (const query of scripts) assert.ok(Array.isArray(await rowsOf(query)));
  }
});

test('parameters and values', async () => {
  const params = {n: 1, x: 0.5, s: 'é', ids: [], o: {a: [true]}, none: null};
  const moment = new Date('2024-06-15T01:02:03.456Z');
  const [{ts, day, ...rest}] = await rowsOf({
    query: 'SELECT @n n, @x x, @s s, b"\\xff" b, @ids ids, @o o, @none none, @moment ts, @day day',
    params: {...params, moment, day: BigQuery.date('2024-06-15')},
    types: {ids: ['INT64'], none: 'STRING'},
  });
  assert.deepEqual(rest, {...params, b: Buffer.from([255])});
  assert.deepEqual([new Date(ts.value), day.value], [moment, '2024-06-15']);
});

test('timestamps keep their microseconds', async () => {
  const query = "SELECT [TIMESTAMP '2024-06-15 01:02:03.456789', '2024-06-15 01:02:03'] AS read";
  const [{read}] = await rowsOf(query);
  assert.match(read[0].value, /^2024-06-15T01:02:03\.4567890*Z$/);
  assert.equal(read[1].value, '2024-06-15T01:02:03.000Z');
});

test('jobs, pages and streams', async () => {
  const query = 'SELECT n FROM UNNEST(GENERATE_ARRAY(1, 5)) AS n ORDER BY n';
  const [job] = await bigquery.createQueryJob(query);
  const [first, next] = await job.getQueryResults({maxResults: 3, autoPaginate: false});
  const [second] = await job.getQueryResults(next);
  assert.deepEqual([...first, ...second].map(row => row.n), [1, 2, 3, 4, 5]);
  assert.equal((await bigquery.createQueryStream(query).toArray()).length, 5);
  const [dry] = await bigquery.createQueryJob({query, dryRun: true});
  assert.equal(dry.metadata.statistics.totalBytesProcessed, '0');
});

test('tables, inserts, loads and copies', async () => {
  const [dataset] = await bigquery.createDataset('e');
  const [table] = await dataset.createTable('t', {schema: 'id:integer, at:timestamp'});
  await table.insert([{id: 1, at: new Date(0)}]);
  await assert.rejects(table.insert([{other: 1}]), {name: 'PartialFailureError'});
  const file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'bqemu')), 'rows.json');
  fs.writeFileSync(file, '{"id": 2}\n');
  await table.load(file);
  fs.rmSync(path.dirname(file), {recursive: true});
  await table.setMetadata({description: 'two rows'});
  await table.copy(dataset.table('u'));
  const [rows] = await dataset.table('u').getRows();
  assert.deepEqual(rows.map(row => [row.id, row.at && Date.parse(row.at.value)]), [[1, 0], [2, null]]);
  assert.equal((await table.getMetadata())[0].description, 'two rows');
  assert.deepEqual(await dataset.table('none').exists(), [false]);
  await dataset.delete({force: true});
});

test('errors', async () => {
  await assert.rejects(rowsOf('SELEC'), {code: 400, message: /Syntax error/});
  await assert.rejects(bigquery.createDataset('d'), {code: 409});
});
