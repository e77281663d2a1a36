format: 1
tables: [{file: table.csv, target: species}]
folds: 3
learners:
  c45: {tune: {search: {confidence: [0.1, 0.3]}}}
methods: [c45.round_robin.boosting]
