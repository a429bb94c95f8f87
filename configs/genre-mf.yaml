# yaml-language-server: $schema=featquant.schema.json
description: Does fixing some of a film's factors to its genres help matrix factorisation? After Breen
data: ml-100k

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  genre: {type: labels, column: genres}

# On `ids` both entries have 30 free factors. On `genres`, 19 of the 30 are fixed, or 19 are added.
feature_sets:
  ids: [user-id, item-id]
  genres: [user-id, item-id, genre]

algorithms:
  - mean
  - &model
    name: genre-mf
    extends: genre-mf
    tune: {trials: 12, space: {penalty: {choice: [1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 50, 100]}}}
    sweep:
      penalty: {from: 1, to: 6000, count: 40, log: true}
      epochs: [1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50]
  - {<<: *model, name: genre-mf-added, params: {labels: added}}
