"""What `tools/dev bench` measures, its record, and the page and chart drawn from that."""
