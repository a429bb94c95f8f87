display_name: Item-item
description: Item neighbours (LensKit)
category: RecSysMF
class: lenskit.knn.ItemKNNScorer
params: {max_nbrs: 20}
cost: 2
for_interactions: null
