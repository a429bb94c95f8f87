display_name: EASE
description: A linear autoencoder of the items (LensKit)
category: Rankers
class: lenskit.knn.EASEScorer
params: {regularization: 250}
cost: 2
