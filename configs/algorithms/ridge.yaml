display_name: Ridge
description: Ridge regression with a column for each id (scikit-learn)
category: ML
class: sklearn.linear_model.Ridge
ids: one-hot
params: {alpha: 5}
cost: 1
