data: {extends: ml-100k, lookups: []}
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
  all: [user-id, item-id, timestamp, age, gender, occupation, zip-region, release-date, genre]
algorithms: [probe, ridge]
