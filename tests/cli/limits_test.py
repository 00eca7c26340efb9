"""The limits of a script: reached, just passed and far passed, under caps on the process."""

import os
import resource
import subprocess

from support import BQEMU, CommandTest

# Both leave room for a sanitizer.
MOST_SECONDS = 60
MOST_MEGABYTES = 1536


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(i=i, before=i - 1) for i in range(1, count + 1))


def nested(before, middle, after, depth):
    return before * depth + middle + after * depth


def days(first, count):
    return (
        f"SELECT DATE '1980-01-01' + {first} + n AS day FROM UNNEST(GENERATE_ARRAY(1, {count})) n"
    )


def partitions(count):
    steps = (f"INSERT t {days(at, min(4000, count - at))}" for at in range(0, count, 4000))
    return ";".join(["CREATE TABLE t (day DATE) PARTITION BY day", *steps])


def views(count):
    chain = listed("CREATE VIEW v{i} AS SELECT x FROM d.v{before}", count, ";")
    return f"CREATE TABLE v0 AS SELECT 1 AS x; {chain}; SELECT * FROM v{count}"


def calls(depth):
    return f"""CREATE PROCEDURE p(n INT64) BEGIN IF n > 1 THEN CALL d.p(n - 1); END IF; END;
        CALL d.p({depth})"""


def text(size):
    return f"""(SELECT STRING_AGG(REPEAT('x', LEAST(1000000, {size} - n)), '')
        FROM UNNEST(GENERATE_ARRAY(0, {size} - 1, 1000000)) AS n)"""


# The largest size that works, a far larger one, the script for a size, and the error past it.
LIMITS = {
    "text": (1 << 20, 1 << 24, lambda n: "SELECT 1".ljust(n), "The query is too large"),
    "result columns": (10_000, 300_000, lambda n: "SELECT " + listed("1", n), "Too many columns"),
    "table columns": (
        10_000,
        70_000,
        lambda n: f"CREATE TABLE t ({listed('c{i} INT64', n)})",
        "Too many fields",
    ),
    "column name": (
        300,
        900_000,
        lambda n: f"CREATE TABLE t ({'c' * n} INT64)",
        "Invalid field name",
    ),
    "STRUCTs": (
        15,
        100_000,
        lambda n: f"CREATE TABLE t (s {nested('STRUCT<a ', 'INT64', '>', n)})",
        "15 levels",
    ),
    "clustering": (
        4,
        10_000,
        lambda n: f"CREATE TABLE t ({listed('c{i} INT64', n)}) CLUSTER BY {listed('c{i}', n)}",
        "exceeding the limit of 4",
    ),
    "labels": (
        64,
        50_000,
        lambda n: "CREATE TABLE t (x INT64) OPTIONS (labels = [" + listed("('k{i}', '')", n) + "])",
        "at most 64 labels",
    ),
    "partitions": (10_000, 1_000_000, partitions, "exceeding limit 10000"),
    "partitions written": (
        4_000,
        1_000_000,
        lambda n: f"CREATE TABLE t PARTITION BY day AS {days(0, n)}",
        "Too many partitions",
    ),
    "views": (16, 10_000, views, "Too many nested views"),
    "iterations": (
        500,
        10**18,
        lambda n: (
            f"""WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n <= {n})
            SELECT COUNT(*) FROM r"""
        ),
        "number of iterations: 500",
    ),
    "CUBE": (
        12,
        1_000,
        lambda n: f"SELECT COUNT(*) FROM (SELECT 1 AS x) GROUP BY CUBE ({listed('x + {i}', n)})",
        "4096 grouping sets",
    ),
    "blocks": (50, 90_000, lambda n: nested("BEGIN ", "SELECT 1;", "END;", n), "limit of 50"),
    "calls": (50, 10**18, calls, "Out of stack space"),
    "variable": (
        (1 << 20) - 2,
        90 << 20,
        lambda n: f"DECLARE s STRING DEFAULT {text(n)}",
        "exceeded the size limit",
    ),
    "variables": (
        10,
        20_000,
        lambda n: listed("DECLARE v{i} DEFAULT REPEAT('x', 1000000)", n, ";"),
        "Variable quota exceeded",
    ),
    "array": (
        1_048_575,
        10**18,
        lambda n: f"SELECT ARRAY_LENGTH(GENERATE_ARRAY(1, {n}))",
        "too many elements",
    ),
    "value": (100 << 20, 10**12, lambda n: f"SELECT LENGTH({text(n)})", "max allowed output size"),
    "JSON": (
        500,
        1_000_000,
        lambda n: f"SELECT JSON_TYPE(PARSE_JSON(REPEAT('[', {n}) || REPEAT(']', {n})))",
        "maximum nesting depth is 500",
    ),
    "REPEAT": (
        1 << 20,
        10**18,
        lambda n: f"SELECT LENGTH(REPEAT('x', {n}))",
        "max allowed output size",
    ),
}


class LimitsTest(CommandTest):
    def run_capped(self, script):
        arguments = ["run", "--dataset=d", "--memory-limit=512MiB", self.write("a.sql", script)]
        with subprocess.Popen(
            [BQEMU, *arguments], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
            error = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.assertLess(usage.ru_maxrss // 1024, MOST_MEGABYTES)
        return process.returncode, error[:1000]

    def test_each_limit_is_where_the_manual_puts_it(self):
        for name, (largest, _, script, message) in LIMITS.items():
            with self.subTest(name):
                self.assertEqual(self.run_capped(script(largest)), (0, ""))
                status, error = self.run_capped(script(largest + 1))
                self.assertEqual(status, 1)
                self.assertIn(message, error)

    def test_input_far_past_a_limit_is_refused_within_the_caps(self):
        for name, (_, huge, script, message) in LIMITS.items():
            with self.subTest(name):
                status, error = self.run_capped(script(huge))
                self.assertEqual(status, 1)
                self.assertRegex(error, f"{message}|deeply nested|memory limit")
