# Every cell of Tables 2 to 5 in Fürnkranz (2002). Needs the network, or a mirror.
format: 1
title: Does it help rules and trees to learn each pair of classes, as Fürnkranz (2002) found?
claims: [F]
probes: [training_cost, class_penalty]

datasets: [abalone, car, glass, image, spectrometer, optical, page-blocks, sat, flare-c, flare-m,
  soybean, thyroid-hyper, thyroid-hypo, thyroid-repl, vehicle, vowel, yeast]

methods:
  - ripper.one_vs_all.none
  - ripper.ordered.none
  - ripper.ordered_strict.none
  - ripper.double_round_robin.none
  - ripper.ordered.bagging
  - ripper.double_round_robin.bagging
  - c45.native.none
  - c45.round_robin.none
  - c45.native.boosting
  - c45.round_robin.boosting
  - c45.native.bagging
  - c45.round_robin.bagging
  - c45.native.bagged_boosting
  - c45.round_robin.bagged_boosting
  - xgboost.native.none

extra:
  - datasets: [abalone:holdout, covertype:holdout, letter:holdout, sat:holdout, shuttle:holdout,
      vowel:holdout]
    methods:
      - ripper.one_vs_all.none
      - ripper.ordered.none
      - ripper.ordered_strict.none
      - ripper.double_round_robin.none

comparisons:
  - [ripper.double_round_robin.none, ripper.ordered.none]
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
  - [ripper.double_round_robin.none, ripper.ordered_strict.none]
  - [c45.round_robin.none, c45.native.none]
  - [c45.round_robin.boosting, c45.native.boosting]
  - [ripper.double_round_robin.bagging, xgboost.native.none]
