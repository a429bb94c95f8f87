# yaml-language-server: $schema=featquant.schema.json
description: MovieLens-100K's ratings of 4 or more as interactions, for known users, new users and new items
data: {extends: ml-100k, lookups: [], interactions: {liked_from: 4}}
splits: [k-fold, new-users, new-items]
top_n: {time: timestamp}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  timestamp: {type: number, column: timestamp}
  age: {type: number, column: age}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}
  zip-region: {type: category, column: zip, pad: 5, prefix: 1}
  release-date: {type: date, column: release_date}
  genre: {type: labels, column: genres}
feature_sets:
  ids: &ids [user-id, item-id]
  all: [*ids, timestamp, age, gender, occupation, zip-region, release-date, genre]
algorithms: [popular, ease, implicit-als, bpr, implicit-item-knn, probe, lightgbm-ranker]
