display_name: DIN
description: Deep Interest Network (ours, in PyTorch)
category: RecSysModels
adapter: din
params: {embedding_size: 16, epochs: 10, learning_rate: 0.01, penalty: 1e-3, dropout: 0.1, layers: [64, 32]}
tune:
  method: smac
  space:
    embedding_size: {int: [8, 48], log: true}
    learning_rate: {float: [0.003, 0.03], log: true}
    penalty: {float: [2e-4, 4e-3], log: true}
    dropout: {float: [0, 0.4]}
cost: 2.2
