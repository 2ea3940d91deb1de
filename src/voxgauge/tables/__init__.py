"""Results as rows, the formats that they are written in, and reading tables back."""
