# yaml-language-server: $schema=featquant.schema.json
description: Does merging books by their text and sampling users make collaborative filtering cheaper at little loss?
data: book-crossing-subset
split: {folds: 10}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  age: {type: number, column: age}
  genre: {type: labels, column: genres, max_levels: 100}
  text: {type: text, column: [genres, description], otherwise: [title, author], max_terms: 20000}

feature_sets:
  side: [user-id, item-id, age, genre, text]

baseline_algorithm: user-knn
algorithms:
  - mean
  - user-knn
  - name: cluster-reduced-cf
    sweep: {sample_rate: [0.1, 0.25, 0.5, 1]}
