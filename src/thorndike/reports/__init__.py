"""Results as figures and as one offline HTML page."""
