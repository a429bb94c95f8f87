display_name: BPR
description: Bayesian personalised ranking (LensKit)
category: Rankers
class: lenskit.flexmf.FlexMFImplicitScorer
params: {preset: bpr, embedding_size: 32, epochs: 15, batch_size: 4096, learning_rate: 0.03, reg_method: AdamW, regularization: 1}
cost: 4
