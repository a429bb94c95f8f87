display_name: SVD++ (Adam)
description: SVD++ trained by Adam (ours, in PyTorch)
category: RecSysMF
adapter: svdpp-adam
params: {embedding_size: 10, epochs: 20, batch_size: 1024, learning_rate: 0.01, penalty: 3e-4}
cost: 5
