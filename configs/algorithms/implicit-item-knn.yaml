display_name: Implicit item kNN
description: Item neighbours of interactions (LensKit)
category: Rankers
class: lenskit.knn.ItemKNNScorer
params: {feedback: implicit, max_nbrs: 50, save_nbrs: 200}
cost: 3
