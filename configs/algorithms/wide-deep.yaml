display_name: Wide & Deep
description: Wide & Deep (ours, in PyTorch)
category: RecSysModels
adapter: wide-deep
params: {embedding_size: 32, epochs: 15, learning_rate: 0.01, penalty: 1e-3, dropout: 0.2, layers: [256]}
tune:
  method: smac
  space:
    embedding_size: {int: [16, 64], log: true}
    learning_rate: {float: [0.003, 0.03], log: true}
    penalty: {float: [2e-4, 4e-3], log: true}
    dropout: {float: [0, 0.4]}
cost: 3.5
