# yaml-language-server: $schema=featquant.schema.json
description: Do user attributes and re-ranking give user kNN more diversity at no loss? After Lavanya and Bharathi
data: ml-100k
top_n: {lengths: [10, 100]}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  age: {type: number, column: age}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}

feature_sets:
  demographics: [user-id, item-id, age, gender, occupation]

baseline_algorithm: user-knn
algorithms:
  - user-knn
  - item-knn
  - name: demographic-hybrid
    tune: &weight {trials: 5, validation_share: 0.2, space: {ratings_weight: {choice: [0.8, 0.9, 0.95, 0.98, 1]}}}
    sweep: {ratings_weight: {from: 0, to: 1, step: 0.1}}
  - name: demographic-hybrid-reranked
    extends: demographic-hybrid
    tune: *weight
    rerank: {keep: 0.8}
    sweep: {rerank.keep: [0.2, 0.4, 0.6, 0.8, 1]}
  - demographic-classifiers
