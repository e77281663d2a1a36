# When is each side right? Four experiments, each of which changes one thing within a data set.
# docs/statistics.md gives the protocol. Needs the network, or a mirror.
format: 1
title: When does it pay to learn each pair of classes, and not each class against the rest?
notes:
  - This study was planned knowing the results of the suite, which has the same data sets. Its file
    was fixed before it ran, with two predictions. Round robin's gain grows with the number of
    classes, as Fürnkranz expects. It shrinks as the same learner gets stronger, as Rifkin and
    Klautau expect.
  - A draw takes classes with fewer than five rows only if the others are too few.
folds: 5
sample_rows: 2000

learners:
  svm:  # as in the suite
    label: tuned SVM
    tune:
      strategy: growing
      search:
        relative_gamma: [0.25, 1, 4]
        C: [1, 4, 16, 64]

ensembles:
  rounds_1: {base: boosting, size: 1, label: 1-round}
  rounds_3: {base: boosting, size: 3, label: 3-round}
  rounds_10: {base: boosting, size: 10, label: 10-round}
  rounds_30: {base: boosting, size: 30, label: 30-round}

# The classes, on the data sets that have 20 or more.
datasets: [audiology, "bach-chorales:groups", collins, flavia, howells, isolet, keystroke, leaf,
  micro-mass, music-origin, orl-faces, plants-margin, primary-tumor, usda-foods]
sweep: {classes: [3, 5, 10, 20], draws: 3}
methods: &methods
  - ripper.double_round_robin.none
  - ripper.one_vs_all.none
  - c45.round_robin.none
  - c45.one_vs_all.none
  - c45.round_robin.boosting
  - c45.one_vs_all.boosting
  - svm.round_robin.none
  - svm.one_vs_all.none

extra:
  # The rows and the noise, on the data sets that have over 4,000 rows.
  - datasets: &large ["anuran:groups", avila, "bach-chorales:groups", dry-bean, fars,
      "japanese-vowels:groups", kr-vs-k, pendigits, texture, theorem-proving, usda-foods,
      wall-robot, wine-quality-white]
    sweep: {rows: [250, 1000, 4000]}
    methods: *methods
  - datasets: *large
    sweep: {rows: [1000], noise: [0, 0.1, 0.3]}
    methods: *methods
  # The strength, on the benchmark's 56 main data sets: 500 rows of the larger ones, and then the
  # smaller ones whole.
  - datasets: [anneal, "anuran:groups", "authorship:groups", "bach-chorales:groups", beps,
      "cardiotocography:groups", "catsup:groups", chile, cnae-9, collins, contraceptive, date-fruit,
      dry-bean, "eucalyptus:groups", fbis, fishing, flavia, hall-of-fame, hawks,
      "hillenbrand:groups", howells, "japanese-vowels:groups", kr-vs-k, mfeat-fourier,
      "mice-protein:groups", music-origin, olive, plants-margin, school-track, steel-plates,
      theorem-proving, urban-land-cover, wine-quality-white]
    sweep: {rows: [500]}
    methods: &boosted
      - c45.round_robin.rounds_1
      - c45.one_vs_all.rounds_1
      - c45.round_robin.rounds_3
      - c45.one_vs_all.rounds_3
      - c45.round_robin.rounds_10
      - c45.one_vs_all.rounds_10
      - c45.round_robin.rounds_30
      - c45.one_vs_all.rounds_30
  - datasets: [ais, arrhythmia, audiology, car-origin, cleveland, dermatology, ecoli, flags,
      hepatic-injury, horse-colic, iris, leaf, new-thyroid, orl-faces, penguins, primary-tumor,
      robot-failures, seeds, skulls, user-knowledge, vertebral-column, wine, yale-faces]
    methods: *boosted

strength:
  unit: boosting rounds
  pairs:
    1: [c45.round_robin.rounds_1, c45.one_vs_all.rounds_1]
    3: [c45.round_robin.rounds_3, c45.one_vs_all.rounds_3]
    10: [c45.round_robin.rounds_10, c45.one_vs_all.rounds_10]
    30: [c45.round_robin.rounds_30, c45.one_vs_all.rounds_30]

primary_factors: [classes, strength]
