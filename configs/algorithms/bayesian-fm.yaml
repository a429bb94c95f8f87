display_name: Bayesian FM
description: Bayesian factorisation machine (myFM)
category: RecSysModels
adapter: myfm
params: {rank: 10, n_iter: 200, bins: 10}
cost: 12
