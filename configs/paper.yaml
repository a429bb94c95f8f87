# yaml-language-server: $schema=featquant.schema.json
description: Wegmeth, "The Impact of Feature Quantity on Recommendation Algorithm Performance" (AICS 2024)
data: ml-100k
published: published/wegmeth-2024.yaml

# The paper's folds depend on the row order that pandas 1.x merges happened to give.
rows:
  order: [{sort: item}, {group: user}]
split: {folds: 5, seed: 7755720}

# In the paper a training row's statistics include its own rating. Test rows never contribute.
statistics: in-sample

# Only Surprise and LibRecommender clipped their predictions to the rating scale.
clip: [svd, svdpp, knn-baseline, svdpp-adam, wide-deep, din]

# The paper has no placebos, and they would nearly double its time.
placebos: false

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  timestamp: {type: number, column: timestamp}
  # Film 267 has no date. The paper's code turned that into the smallest 64-bit timestamp.
  release-date: {type: number, column: release_date, fill: -9223372036}
  genre: {type: labels, column: genres}
  age: {type: number, column: age}
  age-group: {type: category, column: age, bin_width: 18}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}
  zip-region: {type: category, column: zip, pad: 5, prefix: 1}
  income: {type: number, column: [median_income, mean_income], round: true}
  population: {type: number, column: population}
  user-mean: {type: statistic, of: user, statistic: mean}
  user-median: {type: statistic, of: user, statistic: median}
  user-mode: {type: statistic, of: user, statistic: mode}
  user-min: {type: statistic, of: user, statistic: min}
  user-max: {type: statistic, of: user, statistic: max}
  user-std: {type: statistic, of: user, statistic: std}
  user-kurtosis: {type: statistic, of: user, statistic: kurtosis}
  user-skew: {type: statistic, of: user, statistic: skew}
  user-count: {type: statistic, of: user, statistic: count}
  item-mean: {type: statistic, of: item, statistic: mean}
  item-median: {type: statistic, of: item, statistic: median}
  item-mode: {type: statistic, of: item, statistic: mode}
  item-min: {type: statistic, of: item, statistic: min}
  item-max: {type: statistic, of: item, statistic: max}
  item-std: {type: statistic, of: item, statistic: std}
  item-kurtosis: {type: statistic, of: item, statistic: kurtosis}
  item-skew: {type: statistic, of: item, statistic: skew}
  item-count: {type: statistic, of: item, statistic: count}

# The order of the features is the paper's. It decides ties between XGBoost's splits.
feature_sets:
  stripped-no-stats: &ids [user-id, item-id]
  basic-no-stats: &basic [item-id, genre, user-id, timestamp, age, occupation, gender, release-date]
  feature-expansion-no-stats:
    features: &expansion [item-id, genre, user-id, timestamp, income, population, occupation, gender,
                          age-group, zip-region, release-date]
    # Users without a census income are dropped (7.05% of the ratings), so these two sets have other folds.
    rows: &census-rows
      require: [mean_income]
      order: [{group: census_zip}]
  stripped-with-stats:
    - *ids
    - &statistics [user-mean, user-median, user-mode, user-min, user-max, user-std, user-kurtosis, user-skew, user-count,
                   item-mean, item-median, item-mode, item-min, item-max, item-std, item-kurtosis, item-skew, item-count]
  basic-with-stats: [*basic, *statistics]
  feature-expansion-with-stats:
    features: [*expansion, *statistics]
    rows: *census-rows

# Algorithms that use no features run once, listed under this set.
baseline_set: basic-no-stats

importance: {feature_set: feature-expansion-with-stats}

algorithms:
  - mean
  - linear
  - knn
  - random-forest
  - hist-gradient-boosting
  - xgboost
  - auto-sklearn
  - h2o
  - flaml
  - svd
  - svdpp
  - knn-baseline
  - user-user
  - item-item
  - als
  - svdpp-adam
  - wide-deep
  - din
  # The paper gives every value of a number a column of its own, timestamps too.
  - {name: bayesian-fm, params: {bins: null}}
