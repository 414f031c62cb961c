"""One graph for every formula: trace or parse it, differentiate it, and evaluate it in numpy or for the browser."""
