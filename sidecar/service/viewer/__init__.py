"""The parts of the viewer that go beyond the graph. `graph.feed` passes the page's questions to them."""
