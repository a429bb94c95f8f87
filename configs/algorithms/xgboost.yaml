display_name: XGBoost
description: XGBoost 1.6 with its defaults, in an environment of its own
category: ML
class: xgboost.XGBRegressor
# 1.6's defaults. Today's, with 256 bins, cannot tell ids apart.
params: {tree_method: exact, base_score: 0.5}
# Later releases round a split's gain differently, which moves one of the paper's 30 cells by 0.0017.
# `environment: null` uses the installed XGBoost instead.
environment:
  requirements:
    - xgboost==1.6.2
    - numpy==2.4.6
    - scikit-learn==1.9.1
    - scipy==1.17.1
    - setuptools==80.10.2
cost: 9
