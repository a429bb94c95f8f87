display_name: ALS
description: Biased matrix factorisation by ALS (LensKit)
category: RecSysMF
class: lenskit.als.BiasedMFScorer
params: {embedding_size: 100, epochs: 20, user_embeddings: prefer}
cost: 5
for_interactions: null
