# yaml-language-server: $schema=featquant.schema.json
description: Do clustering the items and filling in ratings make kNN better and faster?
data: ml-100k
top_n: {lengths: [50, 100, 200, 500, 1000]}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}

feature_sets:
  ids: [user-id, item-id]

baseline_algorithm: item-knn
algorithms:
  - item-knn
  - user-knn
  - name: imputed-knn
    sweep:
      share: [0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1]
      neighbours: [5, 10, 20, 30, 40, 50, 70, 90]
      clusters: {from: 1, to: 10, step: 1}
