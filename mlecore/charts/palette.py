"""One colour means one thing everywhere.

The hues follow Okabe and Ito's palette for colour blindness, at a lightness that has 3:1 contrast in both themes.
"""

DATA = "#7c8594"
GUESS = "#d55e00"
MAXIMUM = "#2b83d3"
TRUTH = "#009e73"
RIVAL = "#c065a3"
EXTRA = "#a8841c"

INK = "currentColor"
"""The page's text colour, so that a chart follows the theme without the server knowing it."""

DASHED = [6, 4]
DOTTED = [2, 3]
