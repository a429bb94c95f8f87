display_name: Stacked FM
description: Bayesian factorisation machine with boosted trees on its out-of-fold errors (ours)
category: RecSysModels
adapter: stacked-fm
cost: 30
