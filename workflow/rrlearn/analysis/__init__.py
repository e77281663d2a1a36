"""From stored predictions to tables: metrics, tests, verdicts and a recommendation."""
