display_name: FLAML
description: FLAML
category: AutoML
adapter: flaml
# Left to FLAML, these would depend on the number of columns and on what happens to be installed.
params:
  eval_method: holdout
  estimator_list: [lgbm, rf, xgboost, extra_tree, xgb_limitdepth]
