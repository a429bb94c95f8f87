display_name: LightGBM
description: Boosted trees with ids as categories (LightGBM)
category: ML
class: lightgbm.LGBMRegressor
ids: categories
# Otherwise the trees read from an out-of-fold mean how the held-out ratings deviate, which test rows do not repeat.
monotone: monotone_constraints
# It samples no columns. If it did, any further column would change the fit, and an ablation would credit that feature.
params:
  n_estimators: 300
  learning_rate: 0.1
  num_leaves: 15
  reg_lambda: 300
  kwargs:
    max_bin: 2047
    # A split moves only a few ids at a time, or the trees would learn the training rows by heart.
    max_cat_threshold: 16
    min_data_per_group: 10
    # LightGBM ignores every id with fewer ratings than this, which is 10 by default.
    cat_smooth: 1
    # Otherwise LightGBM picks its method by a timing, and sums can differ between runs.
    force_col_wise: true
    verbose: -1
cost: 1.5
