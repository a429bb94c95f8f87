display_name: Random forest
description: Random forest (scikit-learn)
category: ML
class: sklearn.ensemble.RandomForestRegressor
params: {n_estimators: 200, min_samples_leaf: 5, max_features: 0.4}
tune:
  method: random
  space:
    min_samples_leaf: {int: [2, 30], log: true}
    max_features: {float: [0.15, 0.7]}
cost: 2.5
