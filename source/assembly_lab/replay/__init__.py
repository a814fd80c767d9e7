"""Show one episode of a result, from its recorded states: in a browser, or as a video."""
