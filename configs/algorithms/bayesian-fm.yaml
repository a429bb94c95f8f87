description: Bayesian factorisation machine (myFM)
category: RecSysModels
adapter: myfm
params: {rank: 10, n_iter: 200}
cost: 12
