"""Two course files that carry no licence, and so are fetched when a learner asks instead of being bundled."""

import io
import time
from dataclasses import dataclass

import pandas as pd

from mlecore.errors import DataError
from mlecore.tables.reading import read_table

TIME_LIMIT = 10.0
SIZE_LIMIT = 2_000_000


@dataclass(frozen=True)
class CourseFile:
    title: str
    url: str


# The addresses name commits because later versions of the files hold other values.
COURSE_FILES = {
    "zombies": CourseFile(
        "Zombie survey (course file)",
        "https://raw.githubusercontent.com/difiore/ada-datasets/a7b240a792890e2f956e9906d79bed0ac057cda8/zombies.csv",
    ),
    "garden": CourseFile(
        "Garden counts (course file)",
        "https://raw.githubusercontent.com/aterui/biostats/f20bc4c347029e941df80e0afacb8f460aafec7f"
        "/data_raw/data_garden_count.csv",
    ),
}


def download(url: str, time_limit: float = TIME_LIMIT) -> pd.DataFrame:
    """The table at `url`, which must be one of ours and never an address that a visitor typed."""
    from concurrent.futures import ThreadPoolExecutor
    from http.client import HTTPException
    from urllib.error import HTTPError

    instead = "Try again later, or choose a bundled data set."
    # A socket's own time limit covers neither the name look-up nor a reply that trickles in.
    worker = ThreadPoolExecutor(1)
    try:
        content = worker.submit(_fetch, url, time_limit).result(time_limit)
    except HTTPError as error:
        raise DataError(f"The file's server answered with error {error.code}. {instead}") from None
    except TimeoutError:
        raise DataError(f"The download took more than {time_limit:g} seconds. {instead}") from None
    except (OSError, HTTPException):
        raise DataError(f"The file could not be downloaded; this computer may be offline. {instead}") from None
    finally:
        worker.shutdown(wait=False)
    return read_table(io.BytesIO(content))


def _fetch(url: str, time_limit: float) -> bytes:
    from urllib.request import urlopen

    deadline, content = time.monotonic() + time_limit, b""
    with urlopen(url, timeout=time_limit) as reply:
        while piece := reply.read1(65_536):
            content += piece
            if len(content) > SIZE_LIMIT:
                raise DataError("The download is far larger than the course file. Choose a bundled data set instead.")
            if time.monotonic() > deadline:
                raise TimeoutError
        if reply.length:
            raise ConnectionError("The reply was cut short.")
    return content
