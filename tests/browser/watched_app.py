"""Starts the app with a thread that writes how many tables are alive to the file that its first argument names."""

import gc
import sys
import threading
import time
import weakref
from pathlib import Path

from streamlit.web import cli

from mlecore.ui import own_table, table_store

if __name__ == "__main__":
    frames, read, report = [], own_table.read, Path(sys.argv[1])

    def watched_read(*arguments):
        reading = read(*arguments)
        frames.append(weakref.ref(reading.frame))
        return reading

    def watch():
        while True:
            time.sleep(0.2)
            gc.collect()
            report.write_text(f"{sum(frame() is not None for frame in frames)} of {len(frames)}")

    own_table.read, table_store.KEPT_SECONDS, table_store._SWEEP_SECONDS = watched_read, 6, 0.2
    threading.Thread(target=watch, daemon=True).start()
    cli.main(["run", "app.py", *sys.argv[2:]])
