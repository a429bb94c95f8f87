display_name: Linear regression
description: Linear regression (scikit-learn)
category: ML
class: sklearn.linear_model.LinearRegression
# Unscaled, one timestamp makes the solver drop every other column as a small singular value.
steps:
  scale: {class: featquant.algorithms.scaler.BatchedScaler, params: {copy: false}}
cost: 0.2
