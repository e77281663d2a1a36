# The eight questions that Fürnkranz (2002) leaves open.
format: 1
title: Fürnkranz (2002) learnt a model for each pair of classes. What of the questions that he left
  open?
claims: [Q]
probes: [parallel_fits]

datasets: [abalone, car, glass, image, spectrometer, optical, page-blocks, sat, flare-c, flare-m,
  soybean, thyroid-hyper, thyroid-hypo, thyroid-repl, vehicle, vowel, yeast]

learners:
  # As in the rifkin study, so that the two share results.
  svm:
    label: tuned SVM
    tune:
      strategy: growing
      rows: 6000  # which no data set here exceeds
      search:
        relative_gamma: [0.25, 1, 4]
        C: [1, 4, 16, 64]
  linear_svm:
    label: tuned linear SVM
    tune:
      strategy: growing
      search:
        C: [0.0625, 0.25, 1, 4, 16, 64]

methods:
  - majority.native.none
  - ripper.one_vs_all.none
  - ripper.ordered.none
  - ripper.double_round_robin.none
  - c45.round_robin.none
  - slipper.ordered.none
  - slipper.double_round_robin.none
  - svm.one_vs_all.none
  - svm.round_robin.none
  - linear_svm.one_vs_all.none
  - linear_svm.round_robin.none

extra:
  - methods: [ripper.double_round_robin.none, c45.round_robin.none, svm.round_robin.none]
    decoders: [vote, vote_smaller, vote_confidence, vote_head_to_head, sonneborn_berger,
      weighted_vote, accuracy_vote, threshold_vote, correcting, dynamic, price, hastie_tibshirani,
      wu_lin_weng, calibrated, dag, knockout, swiss, qweighted]

comparisons:
  - [ripper.double_round_robin.none/weighted_vote, ripper.double_round_robin.none]
  - [ripper.double_round_robin.none/wu_lin_weng, ripper.double_round_robin.none]
  - [ripper.double_round_robin.none/dag, ripper.double_round_robin.none]
  - [slipper.double_round_robin.none, slipper.ordered.none]
  - [linear_svm.round_robin.none, linear_svm.one_vs_all.none]
  - [svm.round_robin.none, svm.one_vs_all.none]
