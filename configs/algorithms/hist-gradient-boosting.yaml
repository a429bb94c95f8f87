display_name: Histogram boosting
description: Histogram gradient boosting (scikit-learn)
category: ML
class: sklearn.ensemble.HistGradientBoostingRegressor
params:
  {max_iter: 500, learning_rate: 0.1, max_leaf_nodes: 63, min_samples_leaf: 20, l2_regularization: 10,
   early_stopping: false}
tune:
  method: random
  space:
    learning_rate: {float: [0.02, 0.3], log: true}
    max_leaf_nodes: {int: [15, 127], log: true}
    min_samples_leaf: {int: [5, 100], log: true}
    l2_regularization: {float: [0.1, 100], log: true}
cost: 2.5
