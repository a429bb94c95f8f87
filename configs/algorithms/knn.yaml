display_name: kNN
description: Nearest neighbours on the most telling columns (scikit-learn)
category: ML
class: sklearn.neighbors.KNeighborsRegressor
steps:
  select: {class: featquant.algorithms.transformers.BestColumns}
params: {n_neighbors: 60, select__k: 4, select__weighted: true}
tune:
  method: smac
  space:
    n_neighbors: {int: [10, 300], log: true}
    select__k: {int: [1, 8]}
    select__weighted: {choice: [true, false]}
cost: 0.3
