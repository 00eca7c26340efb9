"""Times the test runner, mock, the server and the Python package."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import Connection, measure_command, peak_memory, resolved, serve

import bqemu

SCHEMA = """CREATE TABLE shop.orders (
  id INT64, weight FLOAT64, price NUMERIC, note STRING, day DATE, placed TIMESTAMP, paid BOOL)
PARTITION BY day"""
DEDUPLICATE = """MERGE shop.orders
USING (SELECT DISTINCT * FROM shop.orders WHERE day = CURRENT_DATE()) ON FALSE
WHEN NOT MATCHED BY SOURCE AND day = CURRENT_DATE() THEN DELETE
WHEN NOT MATCHED THEN INSERT ROW"""
TEST = """
  - name: keeps one copy of row NUMBER
    now: 2024-06-15 12:00:00+00
    given:
      shop.orders:
        rows: [{day: 2024-06-15, id: NUMBER}, {day: 2024-06-15, id: NUMBER}]
    run: deduplicate.sql
    expect:
      max_bytes_processed: 32
      tables:
        shop.orders:
          rows: [{day: 2024-06-15, id: NUMBER}]"""
QUERY = "SELECT note, SUM(price) AS total FROM shop.orders WHERE id > 1 GROUP BY note"


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def median_ms(work: Callable[[], object], times: int) -> str:
    timings = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        timings.append(time.perf_counter() - start)
    millis = statistics.median(timings) * 1e3
    return f"{millis:.0f} ms" if millis >= 100 else f"{millis:.3g} ms"


def time_commands(binary: str) -> None:
    select = [binary, "run", "-e", "SELECT 1"]
    report("`bqemu run -e 'SELECT 1'`", median_ms(lambda: subprocess.check_output(select), 100))
    Path("deduplicate.sql").write_text(DEDUPLICATE)
    for count in (1000, 10_000):
        Path(f"{count}").mkdir()
        tests = "".join(TEST.replace("NUMBER", str(n)) for n in range(1000))
        for file in range(count // 1000):
            text = "setup: [../schema.sql]\ntests:" + tests.replace("run: ", "run: ../")
            Path(f"{count}/{file}_test.yaml").write_text(text)
        seconds, peak = measure_command(binary, "test", "--dataset=shop", f"{count}")
        report(f"`bqemu test`, {count:,} tests of a MERGE", f"{seconds:.2f} s, {peak:.0f} MB")
    mock = (binary, "mock", "--dataset=shop", "--setup=schema.sql", "--table=orders")
    for rows in (10**7, 10**8):
        seconds, peak = measure_command(*mock, f"--rows={rows}")
        figure = f"{rows / seconds / 1e6:.1f} million a second, {peak:.0f} MB"
        report(f"`bqemu mock`, {rows:,} rows of seven types as CSV", figure)


def time_server(binary: str) -> None:
    arguments = ("--dataset=shop", "schema.sql")

    def start() -> None:
        with serve(binary, *arguments):
            pass

    report("`bqemu serve`, from start to listening to exit", median_ms(start, 20))
    insert = "INSERT shop.orders (id, note, price) VALUES (1, 'a', 1), (2, 'b', 2), (3, 'b', 3)"
    with serve(binary, *arguments) as (pid, port):
        connection = Connection(port)
        connection.query(insert)
        for done, count in ((10_000, 10_000), (90_000, 80_000), (100_000, 10_000)):
            median = median_ms(lambda: connection.query(QUERY), count)
            figure = f"{median}, {peak_memory(pid):.0f} MB"
            if count == 10_000:
                report(f"a small query over HTTP, up to number {done:,}", figure)

        def work(_: int) -> None:
            own = Connection(port)
            for turn in range(300):
                own.query(QUERY if turn % 3 else insert)

        with ThreadPoolExecutor(32) as pool:
            report(
                "32 clients, 100 INSERTs and 200 queries each",
                median_ms(lambda: list(pool.map(work, range(32))), 1),
            )
        report("a reset", median_ms(lambda: connection.post("/bqemu/reset"), 100))


def time_package() -> None:
    database = bqemu.Database(dataset="shop", threads=2)
    database.run(SCHEMA)
    report("Python: a small query", median_ms(lambda: database.run(QUERY).rows, 2000))
    report("Python: the database fixture", median_ms(database.fork, 2000))
    report("Python: the client fixture", median_ms(lambda: database.fork().client(), 500))
    database.run("""INSERT orders
        SELECT n, n / 7, n, CONCAT('note ', n), CURRENT_DATE(), CURRENT_TIMESTAMP(), n > 9
        FROM UNNEST(GENERATE_ARRAY(1, 1000000)) AS n""")
    report(
        "Python: a million rows of seven types, selected and to Arrow",
        median_ms(lambda: database.run("FROM orders").to_arrow(), 9),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bqemu", required=True, type=resolved)
    binary = parser.parse_args().bqemu
    print("\n| what | takes |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("schema.sql").write_text(SCHEMA)
        time_package()
        time_server(binary)
        time_commands(binary)


if __name__ == "__main__":
    main()
