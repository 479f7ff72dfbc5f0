"""What `tools/dev bench` measures, and the page and chart that it writes."""
