"""The `likelihood-lab` command: `streamlit run` on the installed app, with any of Streamlit's options."""

import sys

from streamlit.web import cli

from mlecore.paths import SITE


def main() -> None:
    # Streamlit finds the theme in .streamlit/ beside the script. An address given by the user wins over this one.
    cli.main(["run", str(SITE / "app.py"), "--server.address=127.0.0.1", *sys.argv[1:]], prog_name="likelihood-lab")
