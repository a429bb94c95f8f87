description: XGBoost with its defaults of 2022
category: ML
class: xgboost.XGBRegressor
# Today's default, 256 bins, cannot tell ids apart.
params: {tree_method: exact, base_score: 0.5}
cost: 7.5
