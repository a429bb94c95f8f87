# yaml-language-server: $schema=featquant.schema.json
description: The ratings-only end of the demographic hybrid, with and without re-ranking
data: filmtrust
top_n: {lengths: [10, 100]}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}

feature_sets:
  ids: [user-id, item-id]

baseline_algorithm: user-knn
algorithms:
  - user-knn
  - item-knn
  - demographic-hybrid
  - {name: demographic-hybrid-reranked, extends: demographic-hybrid, rerank: {keep: 0.8}}
