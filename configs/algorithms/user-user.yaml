display_name: User-user
description: User neighbours (LensKit)
category: RecSysMF
class: lenskit.knn.UserKNNScorer
params: {max_nbrs: 20}
cost: 3
for_interactions: null
