"""The ways a request can fail. Each message names the cause and what to try."""


class LikelihoodError(ValueError):
    """A failure that the user can mend. `topic` names its kind, so that the app can link to the lesson on it."""

    def __init__(self, message: str, topic: str | None = None) -> None:
        super().__init__(message)
        self.topic = topic


class DataError(LikelihoodError):
    """The input cannot be used as given."""


class NoMaximumError(LikelihoodError):
    """The likelihood has no highest point, or none could be verified."""


class SpikeError(NoMaximumError):
    """The likelihood grows without limit somewhere. It may still have a proper peak elsewhere."""


class NotIdentifiedError(LikelihoodError):
    """Many parameter values fit equally well, so the data cannot choose among them."""
