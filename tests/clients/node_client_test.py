import os
import subprocess
from pathlib import Path


def test_the_node_client(url, articles_file):
    script = Path(__file__).with_name("node_client.test.js")
    environment = {**os.environ, "BQEMU_URL": url, "BQEMU_STORIES": str(articles_file)}
    done = subprocess.run(
        ["node", script], env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
