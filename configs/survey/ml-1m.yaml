data: ml-1m
split: {folds: 3}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  age: {type: number, column: age}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}
  zip-region: {type: category, column: zip, pad: 5, prefix: 1}
  year: {type: number, column: year}
  genre: {type: labels, column: genres}
feature_sets:
  all: [user-id, item-id, age, gender, occupation, zip-region, year, genre]
algorithms: [probe, ridge]
