display_name: Mean
description: The mean of the training ratings
category: Baseline
class: sklearn.dummy.DummyRegressor
uses_features: false
cost: 0.02
