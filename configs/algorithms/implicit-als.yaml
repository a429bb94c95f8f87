display_name: Implicit ALS
description: Matrix factorisation of interactions by ALS (LensKit)
category: Rankers
class: lenskit.als.ImplicitMFScorer
params: {embedding_size: 32, epochs: 10, weight: 5, regularization: 40, user_embeddings: prefer}
cost: 3
