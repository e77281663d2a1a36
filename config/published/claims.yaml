# The `family` is F for Fürnkranz's claims, R for Rifkin and Klautau's, and Q for the questions that
# Fürnkranz leaves open. With `prefers_holdout`, a claim counts each data set once, by its hold-out
# split if it has one.
#
# A question's `measure` says what its ratios are. With `equal_will_do`, an equivalent method earns a yes.
# Each figure of a claim is a row of
# tables/claims.csv.
#   what         its name there
#   label, says  for a question, its name in the report, and the sentence that states it. The word
#                in braces becomes the size, as in "18 % fewer".
#   rule         how a claim is judged; see docs/statistics.md
#   ratio        two terms, each method[/decoder][@quantity]. The quantity is the error by default.
#                A list of patterns stands for the best method that matches.
#   relative_to  a second ratio, which divides the first
#   against      a second ratio, to correlate with the first
#   printed      the paper's figure, for all 17 sets. On fewer it is computed from the error rates.
#
# In place of `checks`, a question may have `methods` and `decoders`. Each decoder is then
# set against each method's own, with a correction for the number of decoders.

F1:
  family: F
  text: Learning each pair of classes lowers the errors of if-then rules
  checks:
    - {what: double round robin / ordered, rule: lower, printed: 0.747,
       ratio: &ripper_gain [&r3 ripper.double_round_robin.none, &ordered ripper.ordered.none]}
    - {what: double round robin / one against all, rule: lower, printed: 0.787,
       ratio: &ripper_to_ova [*r3, ripper.one_vs_all.none]}
F2:
  family: F
  text: Round robin is often significantly better, and never significantly worse
  prefers_holdout: true
  checks:
    - {what: sets where it beats ordered RIPPER at p < 0.01, rule: often_better, ratio: *ripper_gain}
    - {what: sets where it loses at p < 0.01, rule: never_worse, ratio: *ripper_gain}
F3:
  family: F
  text: Round robin helps a tree learner too, but less
  checks:
    - {what: "C4.5: round robin / native", rule: lower, printed: 0.909,
       ratio: &c45_gain [&c45_rr c45.round_robin.none, &c45 c45.native.none]}
    - {what: C4.5's ratio / RIPPER's ratio, rule: higher, ratio: *c45_gain, relative_to: *ripper_gain}
F4:
  family: F
  text: Boosting helps more, and round robin adds nothing to it
  checks:
    - {what: "C4.5: boosting / native", rule: lower, printed: 0.735,
       ratio: &boosting_gain [&boosted c45.native.boosting, *c45]}
    - {what: "C4.5: both / native", rule: lower, printed: 0.757, ratio: [&both c45.round_robin.boosting, *c45]}
    - {what: "C4.5: boosting / round robin", rule: lower, ratio: [*boosted, *c45_rr]}
    - {what: "C4.5: both / boosting", rule: adds_nothing, ratio: [*both, *boosted]}
F5:
  family: F
  text: The gains of round robin and of boosting are only weakly related
  checks:
    - {what: r² of C4.5's two ratios, rule: weakly_related, printed: 0.276,
       ratio: *c45_gain, against: *boosting_gain}
    - {what: "r², with the denominators from different repeats", rule: weakly_related_apart,
       ratio: *c45_gain, against: *boosting_gain}
    - {what: "r² with RIPPER's ratio, the author's earlier measure", rule: weakly_related, printed: 0.618,
       ratio: *ripper_gain, against: *boosting_gain}
F6:
  family: F
  text: Round robin with bagging beats each alone, except for boosted C5.0
  checks:
    - {what: "RIPPER: both / neither", rule: lower, printed: 0.685,
       ratio: [&bagged_r3 ripper.double_round_robin.bagging, *ordered]}
    - {what: "RIPPER: round robin / neither", rule: lower, printed: 0.747, ratio: *ripper_gain}
    - {what: "RIPPER: bagging / neither", rule: lower, printed: 0.811, ratio: [ripper.ordered.bagging, *ordered]}
    - {what: "RIPPER: both / round robin", rule: lower, ratio: [*bagged_r3, *r3]}
    - {what: "RIPPER: both / bagging", rule: lower, ratio: [*bagged_r3, ripper.ordered.bagging]}
    - {what: "C4.5: both / neither", rule: lower, printed: 0.838, ratio: [c45.round_robin.bagging, *c45]}
    - {what: "C4.5: round robin / neither", rule: lower, printed: 0.909, ratio: *c45_gain}
    - {what: "C4.5: bagging / neither", rule: lower, printed: 0.864, ratio: [c45.native.bagging, *c45]}
    - {what: "C4.5: both / round robin", rule: lower, ratio: [c45.round_robin.bagging, *c45_rr]}
    - {what: "C4.5: both / bagging", rule: lower, ratio: [c45.round_robin.bagging, c45.native.bagging]}
    - {what: "boosted C4.5: both / neither", rule: adds_nothing, printed: 1.019,
       ratio: [c45.round_robin.bagged_boosting, *boosted]}
    - {what: "boosted C4.5: round robin / neither", rule: adds_nothing, printed: 1.029, ratio: [*both, *boosted]}
    - {what: "boosted C4.5: bagging / neither", rule: adds_nothing, printed: 0.977,
       ratio: [c45.native.bagged_boosting, *boosted]}
F7:
  family: F
  text: Round robin lifts RIPPER above the tree learner, and bagged close to the best method
  checks:
    - {what: RIPPER's double round robin / C4.5, rule: lower, printed: 0.838, ratio: [*r3, *c45]}
    - {what: RIPPER / C4.5, rule: higher, printed: 1.122, ratio: [*ordered, *c45]}
    - {what: RIPPER's double round robin / C4.5's round robin, rule: lower, printed: 0.923, ratio: [*r3, *c45_rr]}
    - {what: bagged double round robin / RIPPER, rule: lower, printed: 0.685, ratio: [*bagged_r3, *ordered]}
    - {what: bagged boosted C4.5 / RIPPER, rule: lower, printed: 0.64, ratio: [c45.native.bagged_boosting, *ordered]}
F8:
  family: F
  text: A double round robin costs about twice as much to train as one against all
  checks:
    - {what: "training time: double round robin / one against all", rule: about_twice, printed: 2.02,
       ratio: [ripper.double_round_robin.none@training_s, ripper.one_vs_all.none@training_s]}
    - {what: "training time: double round robin / ordered", rule: higher, printed: 3.19,
       ratio: [ripper.double_round_robin.none@training_s, ripper.ordered.none@training_s]}
F9:
  family: F
  text: A single round robin is cheaper than one against all, the more so the costlier the learner
  checks:
    - {what: "SVM's time above 3 classes: round robin / one against all", rule: cheaper,
       ratio: &svm_gain [svm.round_robin.none, &svm svm.one_vs_all.none]}
    - {what: "the same for RIPPER, which should lie below 1 and above the SVM's", rule: cheaper,
       ratio: [ripper.round_robin.none, ripper.one_vs_all.none]}

R1:
  family: R
  text: With a well-tuned learner, one model for each class is as accurate as any other scheme
  checks:
    - {what: round robin / one against all, rule: as_good, ratio: *svm_gain}
    - {what: dense code / one against all, rule: as_good, ratio: [svm.dense_code.none, *svm]}
    - {what: sparse code / one against all, rule: as_good, ratio: [svm.sparse_code.none, *svm]}
    - {what: complete code / one against all, rule: as_good, ratio: [svm.complete_code.none, *svm]}
    - {what: single machine / one against all, rule: as_good, ratio: [svm.native.none, *svm]}
R2:
  family: R
  text: Regularized least squares is as accurate as an SVM
  checks:
    - {what: "one against all: RLSC / SVM", rule: as_good, ratio: [rlsc.one_vs_all.none, *svm]}
    - {what: "round robin: RLSC / SVM", rule: as_good, ratio: [rlsc.round_robin.none, svm.round_robin.none]}
    - {what: "dense code: RLSC / SVM", rule: as_good, ratio: [rlsc.dense_code.none, svm.dense_code.none]}
    - {what: "sparse code: RLSC / SVM", rule: as_good, ratio: [rlsc.sparse_code.none, svm.sparse_code.none]}
R3:
  family: R
  text: Elaborate combinations help weak learners, whose errors are partly independent
  checks:
    - {what: "RIPPER: double round robin / one against all", rule: lower, ratio: *ripper_to_ova}
    - {what: "C4.5: round robin / one against all", rule: lower, ratio: [*c45_rr, c45.one_vs_all.none]}
    - {what: "SVM at C = 0.01: round robin / one against all", rule: lower,
       ratio: [svm_stiff.round_robin.none, svm_stiff.one_vs_all.none]}
    - {what: RIPPER's ratio / the tuned SVM's ratio, rule: lower, ratio: *ripper_to_ova, relative_to: *svm_gain}
    - {what: "1 + the correlation of the pairs' errors: RIPPER / tuned SVM", rule: lower,
       ratio: [ripper.double_round_robin.none@one_plus_correlation, svm.round_robin.none@one_plus_correlation]}
R4:
  family: R
  text: Elaborate combinations of weak learners do not beat a simple one of strong learners
  checks:
    - {what: "best round robin of rules or trees / tuned SVM, one against all", rule: adds_nothing,
       ratio: [[ripper.*round_robin.*, slipper.*round_robin.*, c45.*round_robin.*], *svm]}
    - {what: "RIPPER's double round robin / tuned SVM, one against all", rule: adds_nothing, ratio: [*r3, *svm]}

Q1:
  family: Q
  text: Can the pairs' answers be combined better than by a plain vote?
  measure: a decoder's error over that of plain votes, in a round robin (for RIPPER the double one)
  methods: &round_robins {RIPPER: *r3, C4.5: c45.round_robin.none, tuned SVM: svm.round_robin.none}
  decoders:
    wu_lin_weng: Wu–Lin–Weng coupling
    hastie_tibshirani: Hastie–Tibshirani coupling
    price: Price's coupling
    calibrated: calibrated coupling
    weighted_vote: weighted votes
    accuracy_vote: votes by accuracy
    threshold_vote: votes above a threshold
    correcting: correcting classifiers
    dynamic: dynamic votes
    vote_confidence: ties by confidence
    vote_head_to_head: ties head to head
    sonneborn_berger: ties by Sonneborn–Berger
    vote_smaller: ties to the smaller class
Q2:
  family: Q
  text: Can a tournament, which asks far fewer pairs, predict as well?
  equal_will_do: true
  measure: a tournament's error over that of the full vote
  methods: *round_robins
  decoders: {dag: the decision DAG, knockout: the knock-out, swiss: the Swiss system,
    qweighted: QWeighted}
Q3:
  family: Q
  text: Do the votes rank the classes well?
  measure: the number of classes that RIPPER's votes rank above the true one, over that of another ranking
  checks:
    - {what: the comparison with class sizes,
       label: "classes above the true one: votes / class sizes",
       says: "RIPPER's votes rank {fewer} classes above the true one than a ranking by class size does",
       ratio: [ripper.double_round_robin.none@ranked_above, majority.native.none@ranked_above]}
    - {what: the comparison with one against all,
       label: "classes above the true one: votes / one against all",
       says: "RIPPER's votes rank {fewer} classes above the true one than one against all does",
       ratio: [ripper.double_round_robin.none@ranked_above, ripper.one_vs_all.none@ranked_above]}
Q4:
  family: Q
  text: Does round robin help small classes?
  measure: the error on small classes of RIPPER's double round robin, over that of another binarization
  checks:
    - {what: the comparison with one against all,
       label: "errors on small classes: round robin / one against all",
       says: "On small classes, RIPPER makes {fewer} errors with round robin than with one against all",
       ratio: [ripper.double_round_robin.none@small_class_error_pct, ripper.one_vs_all.none@small_class_error_pct]}
    - {what: the comparison with ordered binarization,
       label: "errors on small classes: round robin / ordered",
       says: "On small classes, RIPPER makes {fewer} errors with round robin than in its ordered mode",
       ratio: [ripper.double_round_robin.none@small_class_error_pct, ripper.ordered.none@small_class_error_pct]}
Q5:
  family: Q
  text: Does SLIPPER, a boosted rule learner, gain from round robin, and more than RIPPER does?
  measure: the error of SLIPPER's double round robin over its ordered mode's, alone or over the same ratio for RIPPER
  checks:
    - {what: a gain of its own,
       label: "SLIPPER's errors: round robin / ordered",
       says: "SLIPPER makes {fewer} errors with round robin than in its ordered mode",
       ratio: &slipper_gain [slipper.double_round_robin.none, slipper.ordered.none]}
    - {what: a larger gain than RIPPER's,
       label: "round robin's ratio: SLIPPER / RIPPER",
       says: "The share of the errors that round robin leaves is {lower} for SLIPPER than for RIPPER",
       ratio: *slipper_gain, relative_to: *ripper_gain}
Q6:
  family: Q
  text: Are the pairwise models simpler than those of one against all?
  measure: the size of RIPPER's double round robin over that of one against all
  checks:
    - {what: the conditions in a model,
       label: "conditions in a model: round robin / one against all",
       says: "A pairwise model has {fewer} conditions than a model of one against all",
       ratio: [ripper.double_round_robin.none@conditions_per_model, ripper.one_vs_all.none@conditions_per_model]}
    - {what: the rules in a model,
       label: "rules in a model: round robin / one against all",
       says: "A pairwise model has {fewer} rules than a model of one against all",
       ratio: [ripper.double_round_robin.none@rules_per_model, ripper.one_vs_all.none@rules_per_model]}
    - {what: the conditions in all models,
       label: "conditions in all models: round robin / one against all",
       says: "All pairwise models together have {fewer} conditions than those of one against all",
       ratio: [ripper.double_round_robin.none@conditions, ripper.one_vs_all.none@conditions]}
Q7:
  family: Q
  text: Do parallel pairs save time and memory?
  measure: the cost of RIPPER's double round robin over that of one against all, unless it names another
  checks:
    - {what: the time of two threads against one,
       label: "round robin's training time: two threads / one",
       says: "A round robin takes {less} time to train on two threads than on one",
       ratio: [ripper.double_round_robin.none@two_threads_s, ripper.double_round_robin.none@one_thread_s]}
    - {what: the time on two threads,
       label: "time on two threads: round robin / one against all",
       says: "On two threads, a round robin takes {less} time to train than one against all",
       ratio: [ripper.double_round_robin.none@two_threads_s, ripper.one_vs_all.none@two_threads_s]}
    - {what: the memory of the largest model,
       label: "memory of the largest model: round robin / one against all",
       says: "The largest pairwise model needs {less} memory to train than the largest of one against all",
       ratio: [ripper.double_round_robin.none@largest_model_kb, ripper.one_vs_all.none@largest_model_kb]}
    - {what: the memory of the whole fit,
       label: "memory of the whole fit: round robin / one against all",
       says: "A whole round robin needs {less} memory to train than one against all",
       ratio: [ripper.double_round_robin.none@whole_fit_kb, ripper.one_vs_all.none@whole_fit_kb]}
Q8:
  family: Q
  text: Does round robin gain more with flat boundaries (a linear SVM) than with curved ones?
  measure: round robin's error over that of one against all for the linear SVM, over the same for the RBF one
  checks:
    - {what: the tuned SVMs, relative_to: *svm_gain,
       label: "round robin's ratio: linear SVM / RBF SVM",
       says: "The share of the errors that round robin leaves is {lower} with flat boundaries",
       ratio: [linear_svm.round_robin.none, linear_svm.one_vs_all.none]}
