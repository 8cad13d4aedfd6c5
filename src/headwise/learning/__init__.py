"""General estimators that know nothing of heads."""
