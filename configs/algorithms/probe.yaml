display_name: Probe
description: Bayesian factors with priors from features, made for asking about them (ours)
category: RecSysModels
adapter: probe
cost: 0.15
for_interactions: {adapter: ranking-probe, cost: 0.8}
