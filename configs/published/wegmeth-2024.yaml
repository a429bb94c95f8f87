source: Wegmeth (AICS 2024); five-fold means of the values in ISG-Siegen/recsys-feature-quantity (MIT)
data: ml-100k
statistics: in-sample
split_seed: 7755720

# A drop holds if ours is within one percentage point of the paper's rounded figure, and above zero.
claims:
  - {test: drop, who: [ML], percent: 10, text: ML's RMSE is 10% lower with the most features than with the fewest}
  - {test: drop, who: [AutoML], percent: 4, text: AutoML's RMSE is 4% lower}
  - {test: drop, who: [RecSysModels], percent: 1, text: RecSysModels' RMSE is 1% lower}
  - {test: drop, who: [ML, AutoML, RecSysModels], percent: 6, text: RMSE is 6% lower over all algorithms that use features}
  - {test: beats, who: [AutoML], other: [RecSysMF], text: AutoML beats matrix factorisation on most feature sets}
  - {test: best, who: [bayesian-fm], text: The Bayesian factorisation machine is best on every feature set}
  - {test: not-monotonic, who: [AutoML, RecSysModels], text: More features do not always help AutoML and RecSysModels}

rmse:
  mean:
    basic-no-stats: 1.125685
  linear:
    stripped-no-stats: 1.105353
    basic-no-stats: 1.065020
    feature-expansion-no-stats: 1.061474
    stripped-with-stats: 0.956994
    basic-with-stats: 0.955899
    feature-expansion-with-stats: 0.953974
  knn:
    stripped-no-stats: 1.077979
    basic-no-stats: 1.031452
    feature-expansion-no-stats: 1.031724
    stripped-with-stats: 0.959211
    basic-with-stats: 0.959219
    feature-expansion-with-stats: 0.957587
  random-forest:
    stripped-no-stats: 1.038577
    basic-no-stats: 0.975135
    feature-expansion-no-stats: 0.961500
    stripped-with-stats: 0.947517
    basic-with-stats: 0.935775
    feature-expansion-with-stats: 0.934190
  hist-gradient-boosting:
    stripped-no-stats: 1.047773
    basic-no-stats: 0.962867
    feature-expansion-no-stats: 0.952997
    stripped-with-stats: 0.946280
    basic-with-stats: 0.939554
    feature-expansion-with-stats: 0.939503
  xgboost:
    stripped-no-stats: 0.975307
    basic-no-stats: 0.943122
    feature-expansion-no-stats: 0.937227
    stripped-with-stats: 0.946969
    basic-with-stats: 0.929891
    feature-expansion-with-stats: 0.926983
  knn-baseline:
    basic-no-stats: 0.930755
  svd:
    basic-no-stats: 0.936728
  svdpp:
    basic-no-stats: 0.920758
  item-item:
    basic-no-stats: 0.916815
  user-user:
    basic-no-stats: 0.940153
  als:
    basic-no-stats: 0.919641
  auto-sklearn:
    stripped-no-stats: 0.984069
    basic-no-stats: 0.932517
    feature-expansion-no-stats: 0.930604
    stripped-with-stats: 0.941283
    basic-with-stats: 0.926086
    feature-expansion-with-stats: 0.921816
  h2o:
    stripped-no-stats: 0.939939
    basic-no-stats: 0.916780
    feature-expansion-no-stats: 0.916288
    stripped-with-stats: 0.936736
    basic-with-stats: 0.918195
    feature-expansion-with-stats: 0.914622
  flaml:
    stripped-no-stats: 0.941079
    basic-no-stats: 0.909968
    feature-expansion-no-stats: 0.909575
    stripped-with-stats: 0.938145
    basic-with-stats: 0.915126
    feature-expansion-with-stats: 0.912912
  svdpp-adam:
    basic-no-stats: 0.913227
  wide-deep:
    stripped-no-stats: 0.919068
    basic-no-stats: 0.908988
    feature-expansion-no-stats: 0.909266
    stripped-with-stats: 0.914078
    basic-with-stats: 0.910338
    feature-expansion-with-stats: 0.912812
  din:
    stripped-no-stats: 0.934478
    basic-no-stats: 0.930291
    feature-expansion-no-stats: 0.922519
    stripped-with-stats: 0.932949
    basic-with-stats: 0.926618
    feature-expansion-with-stats: 0.925298
  bayesian-fm:
    stripped-no-stats: 0.898319
    basic-no-stats: 0.899486
    feature-expansion-no-stats: 0.887710
    stripped-with-stats: 0.901531
    basic-with-stats: 0.887362
    feature-expansion-with-stats: 0.884904
