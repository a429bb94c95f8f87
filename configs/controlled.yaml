# yaml-language-server: $schema=featquant.schema.json
description: The paper's six feature sets on the same rows, with out-of-fold statistics, ids as categories and clipping
extends: paper
published: null
importance: null

rows: {require: [mean_income]}
statistics: out-of-fold
clip: true
placebos: true

feature_sets:
  stripped-no-stats: &ids [user-id, item-id]
  basic-no-stats: &basic [*ids, genre, release-date, timestamp, age, occupation, gender]
  feature-expansion-no-stats: &expansion
    [*ids, genre, release-date, timestamp, age-group, occupation, gender, zip-region, income, population]
  stripped-with-stats:
    - *ids
    - &statistics [user-mean, user-median, user-mode, user-min, user-max, user-std, user-kurtosis, user-skew, user-count,
                   item-mean, item-median, item-mode, item-min, item-max, item-std, item-kurtosis, item-skew, item-count]
  basic-with-stats: [*basic, *statistics]
  feature-expansion-with-stats: [*expansion, *statistics]
baseline_set: stripped-no-stats

algorithms:
  - mean
  - ridge
  - lightgbm
  - name: flaml
    ids: categories
    seconds: 8
    # The budget's starting point is for ids as numbers. This one is the lightgbm entry's.
    params:
      custom_hp:
        {lgbm: {max_cat_threshold: {domain: 16}, min_data_per_group: {domain: 10}, cat_smooth: {domain: 1}}}
      starting_points: {lgbm: {n_estimators: 300, num_leaves: 15, learning_rate: 0.1, colsample_bytree: 1, reg_lambda: 300}}
  - svd
  - item-item
  - {name: bayesian-fm, params: {n_iter: 120}}
  - probe
