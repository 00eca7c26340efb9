import json

from support import EXAMPLES, CommandTest

STRATEGIES = EXAMPLES / "strategies"
NAMES = ("distinct", "group_by", "row_number", "array_agg", "merge", "transaction")
EVENTS = ("compare", "--dataset=shop", "--table=shop.events", "--runs=1")


class CompareTest(CommandTest):
    def test_one_partition_costs_a_twenty_first(self):
        files = [STRATEGIES / f"{name}.sql" for name in NAMES]
        setup = ("--setup", STRATEGIES / "events.sql", "--sweep=DAYS=2,21", "--key=day,id")
        report = json.loads(self.output(*EVENTS, *setup, "--format=json", *files))
        self.assertTrue(report["same_rows"])
        for comparison, days in zip(report["comparisons"], (2, 21), strict=True):
            distinct, *_, merge, _ = comparison["strategies"]
            self.assertEqual(distinct["bytes_processed"], days * merge["bytes_processed"])
            self.assertEqual(
                (distinct["partitions_read"], merge["partitions_rewritten"]), (days, 1)
            )
            self.assertAlmostEqual(merge["cost_usd"], merge["bytes_billed"] / 2**40 * 6.25)
            for strategy in comparison["strategies"]:
                self.assertEqual(
                    (strategy["rows_removed"], strategy["duplicates_left"]), (10000, 0)
                )

    def test_strategies_that_differ_fail_and_text_stays_text(self):
        self.write("setup.sql", "CREATE TABLE shop.events (id INT64, j JSON)")
        self.write("rules.yaml", "duplicates: 0.5")
        self.write("<b>.sql", "SELECT '</pre><script>'")
        self.write("one.sql", "DELETE shop.events WHERE id = 1")
        data = ("--setup=setup.sql", "--mock=10", "--rules=rules.yaml", "--key=id")
        out = self.failure(*EVENTS, *data, "--html=r.html", "<b>.sql", "one.sql")
        self.assertIn("one.sql differs", out)
        self.assertIn("not slot time", out)
        page = (self.folder / "r.html").read_text()
        self.assertIn("<svg", page)
        for markup in ("<b>", "<script", "http:", "https:"):
            self.assertNotIn(markup, page)

    def test_a_failing_strategy_shows_its_place(self):
        self.write("setup.sql", "CREATE TABLE shop.events (id INT64)")
        self.write("bad.sql", "SELECT idd FROM shop.events")
        self.assertIn("bad.sql:1:8", self.failure(*EVENTS, "--setup=setup.sql", "bad.sql"))

    def test_a_swap_rewrites_the_table_and_a_drop_is_named(self):
        self.write("setup.sql", "CREATE TABLE shop.events AS SELECT 1 AS id")
        self.write("drop.sql", "CREATE TABLE new_events COPY events; DROP TABLE events;")
        self.assertIn("drop.sql leaves no", self.failure(*EVENTS, "--setup=setup.sql", "drop.sql"))
        rename = "ALTER TABLE new_events RENAME TO events"
        self.write("swap.sql", (self.folder / "drop.sql").read_text() + rename)
        report = json.loads(self.output(*EVENTS, "--setup=setup.sql", "--format=json", "swap.sql"))
        self.assertEqual(report["comparisons"][0]["strategies"][0]["partitions_rewritten"], 1)
        self.failure(*EVENTS, "--setup=setup.sql", "--sweep=X=1,2", "swap.sql", status=2)
