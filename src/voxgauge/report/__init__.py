"""Shows results to people: in words, and as pages. Only `page` needs the `report` extra."""
