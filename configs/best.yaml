# yaml-language-server: $schema=featquant.schema.json
description: The lowest RMSE that featquant reaches on MovieLens-100K, on the paper's folds
data: ml-100k
rows:
  order: [{sort: item}, {group: user}]
split: {folds: 5, seed: 7755720}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  items-rated: {type: history, of: user}
  rated-by: {type: history, of: item}
  age-group: {type: category, column: age, bin_width: 5}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}
  zip-region: {type: category, column: zip, pad: 5, prefix: 1}
  genre: {type: labels, column: genres}
  release-year: {type: date, column: release_date, part: year}
  day: {type: period, column: timestamp, seconds: 86400}
  timestamp: {type: number, column: timestamp}
  same-ten-minutes: {type: sitting, column: timestamp, seconds: 600}
  same-minute: {type: sitting, column: timestamp, seconds: 60}
  same-second: {type: sitting, column: timestamp, seconds: 1}

# The trees find the sittings from the timestamp. Giving them to the machine too was no better on validation rows.
feature_sets:
  best: [user-id, item-id, items-rated, rated-by, age-group, gender, occupation, zip-region, genre, release-year,
         day, timestamp]

algorithms:
  - name: best
    extends: stacked-fm
    params: {rank: 16, iterations: 600, parts: 10, trees: 800}
    cost: 40
