"""`KeyedVectors.explore`: a map of the keys, as one HTML page."""
