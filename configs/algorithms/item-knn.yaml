display_name: Item kNN
description: Item neighbours around a baseline (ours)
category: RecSysMF
adapter: neighbours
params: {of: item}
cost: 0.5
