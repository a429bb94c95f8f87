display_name: User kNN
description: User neighbours around a baseline (ours)
category: RecSysMF
adapter: neighbours
params: {of: user}
cost: 0.5
