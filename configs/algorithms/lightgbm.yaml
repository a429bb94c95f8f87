description: Boosted trees with ids as categories (LightGBM)
category: ML
class: lightgbm.LGBMRegressor
ids: categories
params:
  n_estimators: 200
  learning_rate: 0.1
  num_leaves: 63
  colsample_bytree: 0.5
  reg_lambda: 50
  # Without force_col_wise, LightGBM picks its method by a timing, and sums can differ between runs.
  kwargs: {max_bin: 2047, force_col_wise: true, verbose: -1}
cost: 2
