# yaml-language-server: $schema=featquant.schema.json
description: The whole pipeline on synthetic ratings. It downloads nothing, and its numbers say nothing of real data.
data: synthetic
split: {folds: 3, seed: 1}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  genre: {type: labels, column: genres}
  age: {type: number, column: age}
  occupation: {type: category, column: occupation}
  income: {type: number, column: income}
  user-mean: {type: statistic, of: user, statistic: mean}
  item-mean: {type: statistic, of: item, statistic: mean}

feature_sets:
  ids: &ids [user-id, item-id]
  side: &side [*ids, genre, age, occupation, income]
  all: [*side, user-mean, item-mean]

importance: {feature_set: all}

# An environment of its own must be downloaded, so auto-sklearn is left out and XGBoost is the installed one.
algorithms:
  - mean
  - linear
  - knn
  - random-forest
  - {name: xgboost, environment: null}
  - {name: flaml, seconds: 2}
  - svd
  - item-item
  - wide-deep
  - bayesian-fm
