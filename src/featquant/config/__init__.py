"""Studies, data sets, algorithms and budgets as validated YAML."""
