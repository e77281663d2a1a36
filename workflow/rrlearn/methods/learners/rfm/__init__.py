"""The recursive feature machine: regularized least squares under a metric that it learns."""
