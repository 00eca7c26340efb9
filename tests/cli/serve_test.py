"""The server's own behaviour. tests/clients has what Google's clients do with it."""

import gzip
import http.client
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import BQEMU, CommandTest

SEED = """
projects:
  - id: p
    datasets:
      - id: d
        tables:
          - id: t
            columns:
              - {name: id, type: integer, mode: required}
              - {name: at, type: TIMESTAMP}
              - {name: lines, type: RECORD, mode: repeated, fields: [{name: j, type: JSON}]}
            data:
              - {id: 1, at: '1970-01-01T00:00:01.5', lines: [{j: '{"a": 1}'}]}
          - {id: v, metadata: {view: {query: SELECT id FROM d.t}}}
        routines:
          - {id: two, metadata: {routineType: SCALAR_FUNCTION, definitionBody: '2'}}
"""


class ServeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.server = subprocess.Popen(
            [BQEMU, "serve", "--port=0", "--data-from-yaml", self.write("seed.yaml", SEED)],
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env={**os.environ, "BIGQUERY_EMULATOR_PROJECT": "p", "BIGQUERY_EMULATOR_DATASET": "d"},
            text=True,
        )
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        line = self.server.stdout.readline()
        self.assertRegex(line, r"^REST server listening at http://127\.0\.0\.1:\d+$")
        self.port = int(line.rsplit(":", 1)[1])

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        content = json.dumps(body) if isinstance(body, dict) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(
            method, path if path[0] == "/" else f"/bigquery/v2/projects/p/{path}", content, headers
        )
        response = connection.getresponse()
        answer = json.loads(response.read() or "{}")
        connection.close()
        return response.status, answer

    def query(self, sql, **more):
        return self.request("POST", "queries", {"query": sql, **more})

    def scalar(self, sql):
        return self.query(sql)[1]["rows"][0]["f"][0]["v"]

    def test_the_seed_file_and_each_spelling_of_a_timestamp(self):
        for flag, moment in (
            ("", "1.5"),
            ("?formatOptions.useInt64Timestamp=true", "1500000"),
            ("?formatOptions.timestampOutputFormat=ISO8601_STRING", "1970-01-01T00:00:01.500000Z"),
        ):
            rows = self.request("GET", f"/projects/p/datasets/d/tables/t/data{flag}")[1]["rows"]
            lines = [{"v": {"f": [{"v": '{"a":1}'}]}}]
            self.assertEqual(rows, [{"f": [{"v": "1"}, {"v": moment}, {"v": lines}]}])

    def test_the_seed_file_has_views_and_routines(self):
        self.assertEqual(self.scalar("SELECT id + d.two() FROM v"), "3")

    def test_a_request_that_is_sent_again_runs_once(self):
        for _ in range(2):
            self.query("INSERT t (id) VALUES (2)", requestId="abc")
        self.assertEqual(self.scalar("SELECT COUNT(*) FROM t"), "2")

    def test_reset_goes_back_to_the_start(self):
        job = self.query("DELETE t WHERE TRUE")[1]["jobReference"]["jobId"]
        self.assertEqual(self.request("POST", "/bqemu/reset")[0], 200)
        self.assertEqual(self.scalar("SELECT COUNT(*) FROM t"), "1")
        self.assertEqual(self.request("GET", f"jobs/{job}")[0], 404)

    def test_a_mistake_is_never_worth_retrying(self):
        for (status, answer), wanted in (
            (self.query("SELEC"), (400, "invalidQuery")),
            (self.query("FROM d.none"), (404, "notFound")),
            (self.query("CREATE TABLE t (a INT64)"), (409, "duplicate")),
            (self.query("SELECT ST_GEOGPOINT(1, 2)"), (400, "notImplemented")),
            (self.query("LOOP END LOOP", jobTimeoutMs=10), (400, "timeout")),
            (
                self.query("LOAD DATA INTO t FROM FILES (format='CSV', uris=['seed.yaml'])"),
                (403, "accessDenied"),
            ),
            (self.query([]), (400, "invalid")),
            (self.request("POST", "queries", "{"), (400, "invalid")),
            (self.request("POST", "queries", b'{"query": "\xff"}'), (400, "invalid")),
            (self.request("POST", "queries", "[" * 100000), (400, "invalid")),
            (self.request("GET", "datasets?maxResults=x"), (400, "invalid")),
            (self.request("GET", "nothing/%ff"), (404, "notFound")),
        ):
            self.assertEqual((status, answer["error"]["errors"][0]["reason"]), wanted, answer)

    def test_web_pages_are_refused(self):
        self.assertEqual(self.request("GET", "datasets", Host="localhost:1")[0], 200)
        for header in (
            {"Origin": "http://example.com"},
            {"Origin": "null"},
            {"Host": "example.com"},
        ):
            self.assertEqual(self.request("GET", "datasets", **header)[0], 403, header)

    def test_bodies_are_limited_after_gzip_too(self):
        small, large = (b'{"query": "SELECT 1"}' + b" " * size for size in (0, 17 << 20))
        for body, status in ((small, 200), (large, 413)):
            self.assertEqual(self.request("POST", "queries", body)[0], status)
            answer = self.request("POST", "queries", gzip.compress(body), Content_Encoding="gzip")
            self.assertEqual(answer[0], status)

    def test_a_method_override_and_a_name_that_stays_a_name(self):
        odd = "a`; DROP TABLE t; --"
        patch = {"description": odd, "resourceTags": {odd: odd}}
        table = self.request("POST", "datasets/d/tables/t", patch, X_HTTP_Method_Override="PATCH")[
            1
        ]
        self.assertEqual((table["description"], table["resourceTags"]), (odd, {odd: odd}))
        created = {"tableReference": {"tableId": odd}, "schema": table["schema"]}
        self.assertEqual(self.request("POST", "datasets/d/tables", created)[0], 400)
        self.assertEqual(self.scalar("SELECT id FROM t"), "1")

    def test_concurrent_writers_lose_nothing(self):
        def write(_):
            return [self.query("UPDATE t SET id = id + 1 WHERE TRUE")[0] for _ in range(10)]

        with ThreadPoolExecutor(32) as pool:
            self.assertEqual(list(pool.map(write, range(32))), [[200] * 10] * 32)
        self.assertEqual(self.scalar("SELECT id FROM t"), "321")

    def test_old_jobs_are_dropped(self):
        old = self.query("SELECT 1")[1]["jobReference"]["jobId"]
        script = "FOR i IN (FROM UNNEST(GENERATE_ARRAY(1, 1000))) DO SELECT 1; END FOR"
        newest = [self.query(script)[1]["jobReference"]["jobId"] for _ in range(6)][-1]
        self.assertEqual(
            [self.request("GET", f"jobs/{job}")[0] for job in (old, newest)], [404, 200]
        )

    def test_the_discovery_document_leads_to_the_calls(self):
        document = self.request("GET", "/$discovery/rest?version=v2")[1]
        path = document["resources"]["tables"]["methods"]["get"]["path"]
        url = "/" + document["servicePath"] + path.format(projectId="p", datasetId="d", tableId="t")
        self.assertEqual(self.request("GET", url)[1]["numRows"], "1")

    def test_a_signal_stops_it_even_while_a_job_runs(self):
        self.assertFalse(self.query("LOOP END LOOP", timeoutMs=10)[1]["jobComplete"])
        idle = http.client.HTTPConnection("127.0.0.1", self.port)
        idle.connect()
        self.addCleanup(idle.close)
        self.server.send_signal(signal.SIGTERM)
        self.assertEqual(self.server.wait(10), 0)
