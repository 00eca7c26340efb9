"""The bqemu command, which here also reads Parquet."""

import os
import signal
import sys

from bqemu import _native


def main() -> int:
    # Python's own handlers would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN if "serve" in sys.argv[1:2] else signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
